package botauth

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/dunglas/httpsfv"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/shareddata"
)

type published struct {
	Keys []struct {
		JWK        jwk
		PKCS8      string `json:"pkcs8_base64"`
		Thumbprint string
	}
	Vectors []vector
}

type vector struct {
	Name, Method, URL, Label, Signature, Body string
	Headers                                   map[string]string
	Base                                      string `json:"signature_base"`
	Input                                     string `json:"signature_input"`
}

func readPublished(t *testing.T, name string) published {
	text, err := os.ReadFile(shareddata.Path(t, "protocols", "testdata", "webbotauth-"+name+".json"))
	require.NoError(t, err)
	var file published
	require.NoError(t, json.Unmarshal(text, &file))
	return file
}

// vectorSigner has the key of the vectors, which Load would refuse.
func vectorSigner(t *testing.T, form profile.SignatureForm) *Signer {
	j := readPublished(t, "keys").Keys[0].JWK
	j.State = Active
	k, err := j.key()
	require.NoError(t, err)
	signer, err := NewSigner(&Keyring{[]key{k}}, profile.Signing{AgentURL: "https://signature-agent.test", Form: form})
	require.NoError(t, err)
	return signer
}

func dictionaryMember(t *testing.T, text, name string) httpsfv.Member {
	dictionary, err := httpsfv.UnmarshalDictionary([]string{text})
	require.NoError(t, err)
	member, ok := dictionary.Get(name)
	require.True(t, ok)
	return member
}

// reproduce signs the components that a vector lists, with its parameters.
func reproduce(t *testing.T, v vector, k *key, value func(httpsfv.Item) string) {
	input := dictionaryMember(t, v.Input, v.Label).(httpsfv.InnerList)
	s := signature{label: v.Label, key: k, params: input.Params}
	for _, id := range input.Items {
		s.covered = append(s.covered, component{id, value(id)})
	}
	base, err := s.base()
	require.NoError(t, err)
	require.Equal(t, v.Base, base)
	header := http.Header{}
	require.NoError(t, setSignatures(header, s))
	require.Equal(t, http.Header{"Signature-Input": {v.Input}, "Signature": {v.Signature}}, header)
}

func TestRequestVectors(t *testing.T) {
	signer := vectorSigner(t, profile.CloudflareForm)
	vectors := readPublished(t, "requests").Vectors
	require.Len(t, vectors, 6)
	require.Equal(t, vectors[0].Headers["Signature-Agent"], signer.agentHeader)
	for _, v := range vectors {
		t.Run(v.Name, func(t *testing.T) {
			req, err := http.NewRequest(v.Method, v.URL, nil)
			require.NoError(t, err)
			for name, value := range v.Headers {
				req.Header.Set(name, value)
			}
			derived, err := requestComponents(req)
			require.NoError(t, err)
			reproduce(t, v, signer.keys.active(), func(id httpsfv.Item) string {
				for _, c := range derived {
					if c.id.Value == id.Value {
						return c.value
					}
				}
				value := req.Header.Get(id.Value.(string))
				if name, ok := id.Params.Get("key"); ok {
					value, err = httpsfv.Marshal(dictionaryMember(t, value, name.(string)))
					require.NoError(t, err)
				}
				return value
			})
		})
	}
}

func TestDirectoryVector(t *testing.T) {
	signer := vectorSigner(t, profile.CloudflareForm)
	v := readPublished(t, "directory").Vectors[0]
	directory, err := signer.Directory(time.Now())
	require.NoError(t, err)
	require.Equal(t, v.Body, string(directory.Body))
	for name, value := range v.Headers {
		require.Equal(t, value, directory.Header.Get(name))
	}
	values := map[any]string{"@authority": signer.origin.Host, "content-digest": directory.Header.Get("Content-Digest")}
	reproduce(t, v, signer.keys.active(), func(id httpsfv.Item) string { return values[id.Value] })
}

// Cloudflare's verifier cannot read this form, so its base is spelled out here.
func TestWorkingGroupForm(t *testing.T) {
	signer := vectorSigner(t, profile.WorkingGroupForm)
	req, err := http.NewRequest(http.MethodGet, "http://Example.COM:80/a%20b?x=1", nil)
	require.NoError(t, err)
	require.NoError(t, signer.Sign(req, time.Unix(1735689600, 0)))

	const agent = `"https://signature-agent.test/.well-known/http-message-signatures-directory"`
	require.Equal(t, "sig1="+agent, req.Header.Get("Signature-Agent"))
	input := req.Header.Get("Signature-Input")
	require.Regexp(t, `^sig1=\("@authority" "@method" "@path" "@query" "signature-agent";key="sig1"\);created=1735689595;expires=1735689660;`+
		`keyid="poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U";alg="ed25519";tag="web-bot-auth";nonce="[A-Za-z0-9+/]{86}=="$`, input)
	base := `"@authority": example.com
"@method": GET
"@path": /a%20b
"@query": ?x=1
"signature-agent";key="sig1": ` + agent + `
"@signature-params": ` + input[len("sig1="):]
	signed := dictionaryMember(t, req.Header.Get("Signature"), "sig1").(httpsfv.Item).Value.([]byte)
	require.True(t, ed25519.Verify(signer.keys.active().public, []byte(base), signed))
}

func TestPublishedKeysAreRefused(t *testing.T) {
	keys := readPublished(t, "keys").Keys
	for _, k := range keys {
		public, err := base64URL.DecodeString(k.JWK.Public)
		require.NoError(t, err)
		require.Equal(t, k.Thumbprint, thumbprint(public))
		require.Contains(t, testKeys, k.Thumbprint)
	}
	asJWK, err := json.Marshal(keys[0].JWK)
	require.NoError(t, err)
	der, err := base64.StdEncoding.DecodeString(keys[0].PKCS8)
	require.NoError(t, err)
	for _, text := range [][]byte{asJWK, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})} {
		_, err := Load(writeKeyFile(t, string(text)))
		require.ErrorContains(t, err, "test key of RFC 9421")
	}
}
