package gate

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestAMissingIntermediateCertificateIsNamed(t *testing.T) {
	public, key, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: "Site"}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	failure := func(issuer *x509.Certificate) string {
		der, err := x509.CreateCertificate(rand.Reader, leaf, issuer, public, key)
		require.NoError(t, err)
		server := httptest.NewUnstartedServer(nil)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
		server.StartTLS()
		defer server.Close()
		_, err = connect(t.Context(), nil, weburl.MustParse(server.URL), profile.Network{}, guard{allowPrivate: true})
		require.Error(t, err)
		return err.Error()
	}
	require.Contains(t, failure(&x509.Certificate{Subject: pkix.Name{CommonName: "Issuing CA"}}), `intermediate certificate of its issuer, "Issuing CA"`)
	require.NotContains(t, failure(leaf), "intermediate")
}
