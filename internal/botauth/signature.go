package botauth

import (
	"crypto/ed25519"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
)

// clockSkew backdates signatures: verifiers reject one created in their future.
const clockSkew = 5 * time.Second

// component is a part of a message that a signature covers (RFC 9421, 2).
type component struct {
	id    httpsfv.Item
	value string
}

func cover(name, value string) component { return component{httpsfv.NewItem(name), value} }

func (c component) with(param string, value any) component {
	c.id.Params.Add(param, value)
	return c
}

// signature is one signature before it is computed.
type signature struct {
	label   string
	key     *key
	covered []component
	params  *httpsfv.Params
}

func signatureParams(k *key, tag string, now time.Time, lifetime time.Duration) *httpsfv.Params {
	params := httpsfv.NewParams()
	params.Add("created", now.Add(-clockSkew).Unix())
	params.Add("expires", now.Add(lifetime).Unix())
	params.Add("keyid", k.Thumbprint)
	params.Add("alg", "ed25519")
	params.Add("tag", tag)
	return params
}

// input returns the signature's member of Signature-Input.
func (s signature) input() httpsfv.InnerList {
	input := httpsfv.InnerList{Params: s.params}
	for _, c := range s.covered {
		input.Items = append(input.Items, c.id)
	}
	return input
}

// base returns the text that is signed (RFC 9421, 2.5).
func (s signature) base() (string, error) {
	var base strings.Builder
	for _, c := range s.covered {
		id, err := httpsfv.Marshal(c.id)
		if err != nil {
			return "", err
		}
		if strings.ContainsFunc(c.value, func(r rune) bool { return r < ' ' || r > '~' }) {
			return "", fmt.Errorf("%s is not printable ASCII", id)
		}
		base.WriteString(id + ": " + c.value + "\n")
	}
	input, err := httpsfv.Marshal(httpsfv.List{s.input()})
	return base.String() + `"@signature-params": ` + input, err
}

// setSignatures replaces the Signature-Input and Signature headers.
func setSignatures(header http.Header, signatures ...signature) error {
	inputs, values := httpsfv.NewDictionary(), httpsfv.NewDictionary()
	for _, s := range signatures {
		base, err := s.base()
		if err != nil {
			return err
		}
		inputs.Add(s.label, s.input())
		values.Add(s.label, httpsfv.NewItem(ed25519.Sign(s.key.private, []byte(base))))
	}
	for name, dictionary := range map[string]*httpsfv.Dictionary{"Signature-Input": inputs, "Signature": values} {
		text, err := httpsfv.Marshal(dictionary)
		if err != nil {
			return err
		}
		header.Set(name, text)
	}
	return nil
}
