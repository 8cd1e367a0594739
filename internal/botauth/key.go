// Package botauth lets sites verify the bot: it keeps the signing keys, signs
// requests by Web Bot Auth (RFC 9421, Ed25519), and writes the key directory
// and the address list.
package botauth

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"
)

// State is a key's place in a rotation.
type State string

// A key is published, then active, then published again, and at last retired.
const (
	// Active is the one key that signs requests. It is in the directory.
	Active State = "active"
	// Published keys are in the directory, but sign no requests.
	Published State = "published"
	// Retired keys have left the directory and lost their private part.
	Retired State = "retired"
)

// KeyInfo is what may be shown of a key.
type KeyInfo struct {
	Thumbprint string `json:"thumbprint"`
	State      State  `json:"state"`
	// Created is zero for a key that was made elsewhere.
	Created time.Time `json:"created,omitzero"`
}

// testKeys names, by thumbprint, the keys whose private part anyone can read.
var testKeys = map[string]string{
	"poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U": "RFC 9421",
	"kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k": "RFC 8037",
}

var base64URL = base64.RawURLEncoding

type key struct {
	KeyInfo
	public  ed25519.PublicKey
	private ed25519.PrivateKey // nil once retired
}

func keyFrom(private ed25519.PrivateKey, state State, created time.Time) key {
	public := private.Public().(ed25519.PublicKey)
	return key{KeyInfo{thumbprint(public), state, created}, public, private}
}

// thumbprint follows RFC 7638, which fixes the members and their order.
func thumbprint(public ed25519.PublicKey) string {
	sum := sha256.Sum256([]byte(`{"crv":"Ed25519","kty":"OKP","x":"` + base64URL.EncodeToString(public) + `"}`))
	return base64URL.EncodeToString(sum[:])
}

// jwk is a key as JSON (RFC 8037). Only the key file has the last three members.
type jwk struct {
	Type    string    `json:"kty"`
	Curve   string    `json:"crv"`
	ID      string    `json:"kid"`
	Public  string    `json:"x"`
	Use     string    `json:"use"`
	Private string    `json:"d,omitempty"`
	State   State     `json:"state,omitempty"`
	Created time.Time `json:"created,omitzero"`
}

type jwkSet struct {
	Keys []jwk `json:"keys"`
}

func (k key) publicJWK() jwk {
	return jwk{Type: "OKP", Curve: "Ed25519", ID: k.Thumbprint, Public: base64URL.EncodeToString(k.public), Use: "sig"}
}

func (k key) privateJWK() jwk {
	j := k.publicJWK()
	j.State, j.Created = k.State, k.Created
	if k.private != nil {
		j.Private = base64URL.EncodeToString(k.private.Seed())
	}
	return j
}

// key quotes no member in its errors: in a damaged file, any may hold a secret.
func (j jwk) key() (key, error) {
	if j.Type != "OKP" || j.Curve != "Ed25519" {
		return key{}, errNotEd25519
	}
	if !slices.Contains([]State{Active, Published, Retired}, j.State) {
		return key{}, fmt.Errorf(`"state" must be %q, %q or %q`, Active, Published, Retired)
	}
	public, err := base64URL.DecodeString(j.Public)
	if err != nil || len(public) != ed25519.PublicKeySize {
		return key{}, errors.New(`the public part "x" must be 32 bytes in base64url`)
	}
	if j.State == Retired {
		return key{KeyInfo{thumbprint(public), Retired, j.Created}, public, nil}, nil
	}
	seed, err := base64URL.DecodeString(j.Private)
	if err != nil || len(seed) != ed25519.SeedSize {
		return key{}, errors.New(`the private part "d" must be 32 bytes in base64url`)
	}
	k := keyFrom(ed25519.NewKeyFromSeed(seed), j.State, j.Created)
	if !bytes.Equal(k.public, public) {
		return key{}, errors.New("the public and the private part do not belong together")
	}
	return k, nil
}
