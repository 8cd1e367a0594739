package botauth

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

var errNotEd25519 = errors.New("not an Ed25519 key")

// Keyring is the content of a key file. Exactly one of its keys is active.
type Keyring struct {
	keys []key
}

// List returns the keys in the order they were added, retired ones included.
func (r *Keyring) List() []KeyInfo {
	infos := make([]KeyInfo, len(r.keys))
	for i, k := range r.keys {
		infos[i] = k.KeyInfo
	}
	return infos
}

// String keeps the private parts out of a log line that prints the keyring.
func (r *Keyring) String() string { return fmt.Sprint(r.List()) }

// active returns nil only for a keyring that has no key yet.
func (r *Keyring) active() *key {
	if i := slices.IndexFunc(r.keys, func(k key) bool { return k.State == Active }); i >= 0 {
		return &r.keys[i]
	}
	return nil
}

// find returns the only key whose thumbprint starts with prefix.
func (r *Keyring) find(prefix string) (*key, error) {
	var found *key
	for i, k := range r.keys {
		if prefix == "" || !strings.HasPrefix(k.Thumbprint, prefix) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("several thumbprints start with %q: give more of it", prefix)
		}
		found = &r.keys[i]
	}
	if found == nil {
		return nil, fmt.Errorf("no key has the thumbprint %q", prefix)
	}
	return found, nil
}

func (r *Keyring) marshal() ([]byte, error) {
	var set jwkSet
	for _, k := range r.keys {
		set.Keys = append(set.Keys, k.privateJWK())
	}
	text, err := json.MarshalIndent(set, "", "  ")
	return append(text, '\n'), err
}

// parseKeyring drops the decoders' own errors, since they quote their input.
func parseKeyring(text []byte) (*Keyring, error) {
	parse := parseJWKs
	if bytes.Contains(text, []byte("-----BEGIN")) {
		parse = parsePEM
	}
	keys, err := parse(text)
	if err != nil {
		return nil, err
	}
	active, seen := 0, map[string]bool{}
	for _, k := range keys {
		if source, ok := testKeys[k.Thumbprint]; ok {
			return nil, fmt.Errorf("key %s is the test key of %s, with which anyone can sign: remove it, and run `starter keys new`", k.Thumbprint, source)
		}
		if seen[k.Thumbprint] {
			return nil, fmt.Errorf("key %s is listed twice", k.Thumbprint)
		}
		seen[k.Thumbprint] = true
		if k.State == Active {
			active++
		}
	}
	if active != 1 {
		return nil, fmt.Errorf("%d keys are active, and exactly one must be", active)
	}
	return &Keyring{keys}, nil
}

func parseJWKs(text []byte) ([]key, error) {
	var file struct {
		jwkSet
		jwk
	}
	if json.Unmarshal(text, &file) != nil {
		return nil, errors.New("neither a JWK, a JWK set nor a PKCS #8 key in PEM")
	}
	if file.Type != "" {
		file.Keys = []jwk{file.jwk}
	}
	if len(file.Keys) == 1 {
		file.Keys[0].State = cmp.Or(file.Keys[0].State, Active)
	}
	keys := make([]key, len(file.Keys))
	for i, j := range file.Keys {
		var err error
		if keys[i], err = j.key(); err != nil {
			return nil, fmt.Errorf("key %d: %w", i+1, err)
		}
	}
	return keys, nil
}

func parsePEM(text []byte) ([]key, error) {
	block, rest := pem.Decode(text)
	if next, _ := pem.Decode(rest); block == nil || next != nil || block.Type != "PRIVATE KEY" {
		return nil, errors.New(`PEM must hold one unencrypted "PRIVATE KEY" block and no other`)
	}
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	private, ok := parsed.(ed25519.PrivateKey)
	if err != nil || !ok {
		return nil, errNotEd25519
	}
	return []key{keyFrom(private, Active, time.Time{})}, nil
}
