package gate

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
)

// explainTLS names a missing intermediate certificate. Browsers fetch or remember
// it, so the site's owner sees nothing wrong.
func explainTLS(err error) error {
	failed, _ := errors.AsType[*tls.CertificateVerificationError](err)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); !unknown || failed == nil || len(failed.UnverifiedCertificates) == 0 {
		return err
	}
	sent := failed.UnverifiedCertificates
	if slices.ContainsFunc(sent, func(c *x509.Certificate) bool { return bytes.Equal(c.RawSubject, sent[0].RawIssuer) }) {
		return err
	}
	return fmt.Errorf("the site does not send the intermediate certificate of its issuer, %.80q, or that is a private authority: %w", sent[0].Issuer.CommonName, err)
}
