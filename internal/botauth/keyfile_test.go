package botauth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func writeKeyFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "keys.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func addKey(t *testing.T, path string) KeyInfo {
	info, err := NewKey(path, time.Now())
	require.NoError(t, err)
	return info
}

func load(t *testing.T, path string) *Keyring {
	ring, err := Load(path)
	require.NoError(t, err)
	return ring
}

func states(t *testing.T, path string) (states []State) {
	for _, info := range load(t, path).List() {
		states = append(states, info.State)
	}
	return states
}

func freshKey(tb testing.TB) key {
	k, err := generate(time.Now())
	require.NoError(tb, err)
	k.State = Active
	return k
}

func asJSON(tb testing.TB, value any) string {
	text, err := json.Marshal(value)
	require.NoError(tb, err)
	return string(text)
}

func asPEM(tb testing.TB, private any) string {
	der, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(tb, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func TestRotation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "keys.json")
	_, err := Load(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorIs(t, Use(path, "x"), fs.ErrNotExist)

	old, next := addKey(t, path), addKey(t, path)
	require.Equal(t, []KeyInfo{old, next}, load(t, path).List())
	require.Equal(t, []State{Active, Published}, states(t, path))
	secret := load(t, path).keys[0].privateJWK().Private

	require.ErrorContains(t, Retire(path, old.Thumbprint), "is active")
	for range 2 {
		require.NoError(t, Use(path, next.Thumbprint[:10]))
		require.Equal(t, []State{Published, Active}, states(t, path))
	}
	require.NoError(t, Retire(path, old.Thumbprint))
	require.Equal(t, []State{Retired, Active}, states(t, path))
	require.ErrorContains(t, Use(path, old.Thumbprint), "is retired")

	files, err := filepath.Glob(filepath.Join(filepath.Dir(path), "*"))
	require.NoError(t, err)
	require.Equal(t, []string{path, path + ".lock"}, files)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NotContains(t, string(text), secret)
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, fs.FileMode(0o600), info.Mode())
}

func TestPrefixMustNameOneKey(t *testing.T) {
	ring := Keyring{[]key{{KeyInfo: KeyInfo{Thumbprint: "abc"}}, {KeyInfo: KeyInfo{Thumbprint: "abd"}}}}
	for prefix, fault := range map[string]string{"ab": "several", "": "no key", "ABC": "no key", "bc": "no key"} {
		_, err := ring.find(prefix)
		require.ErrorContains(t, err, fault)
	}
}

func TestConcurrentChangesLoseNoKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys.json")
	var group errgroup.Group
	for range 12 {
		group.Go(func() error {
			_, err := NewKey(path, time.Now())
			if err == nil {
				_, err = Load(path)
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	require.Len(t, states(t, path), 12)
}

func TestChangeFollowsLink(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "keys.json"), filepath.Join(t.TempDir(), "link")
	addKey(t, path)
	require.NoError(t, os.Symlink(path, link))
	addKey(t, link)
	require.Equal(t, []State{Active, Published}, states(t, path))
}

func TestModes(t *testing.T) {
	path := writeKeyFile(t, asPEM(t, freshKey(t).private))
	for mode, accepted := range map[fs.FileMode]bool{0o600: true, 0o400: true, 0o440: true, 0o640: true, 0o660: false, 0o644: false, 0o444: false, 0o602: false} {
		require.NoError(t, os.Chmod(path, mode))
		if _, err := Load(path); accepted {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, "chmod 600")
		}
	}
	_, err := Load(t.TempDir())
	require.ErrorContains(t, err, "not a regular file")
}

func TestSingleKeyCanBeRotated(t *testing.T) {
	k := freshKey(t)
	plain := k.publicJWK()
	plain.Private = k.privateJWK().Private
	for _, text := range []string{asPEM(t, k.private), asJSON(t, plain), asJSON(t, jwkSet{[]jwk{plain}})} {
		path := writeKeyFile(t, text)
		want := []KeyInfo{{Thumbprint: k.Thumbprint, State: Active}}
		require.Equal(t, want, load(t, path).List())
		want = append(want, addKey(t, path))
		require.Equal(t, want, load(t, path).List())
	}
}

func TestBadFilesAreNamedAndLeftAlone(t *testing.T) {
	k, other := freshKey(t), freshKey(t)
	good := asJSON(t, k.privateJWK())
	secret := k.privateJWK().Private
	curveKey, err := ecdsa.GenerateKey(elliptic.P256(), nil)
	require.NoError(t, err)
	for text, fault := range map[string]string{
		"":                                     "neither a JWK",
		secret:                                 "neither a JWK",
		good[:len(good)-9]:                     "neither a JWK",
		`{"created":"` + secret + `"}`:         "neither a JWK",
		`{"keys":[]}`:                          "0 keys are active",
		`{"keys":[` + good + `,` + good + `]}`: "listed twice",
		asJSON(t, jwkSet{[]jwk{k.privateJWK(), other.privateJWK()}}): "2 keys are active",
		asJSON(t, k.publicJWK()):                                     `private part "d"`,
		strings.Replace(good, secret, secret[1:], 1):                 `private part "d"`,
		strings.Replace(good, secret, other.privateJWK().Private, 1): "do not belong together",
		strings.Replace(good, `"active"`, `"`+secret+`"`, 1):         `"state" must be`,
		strings.Replace(good, "Ed25519", "X25519", 1):                "not an Ed25519 key",
		asPEM(t, curveKey): "not an Ed25519 key",
		asPEM(t, k.private) + asPEM(t, other.private): "one unencrypted",
		good + strings.Repeat(" ", maxKeyFileSize):    "larger than 1 MiB",
	} {
		path := writeKeyFile(t, text)
		_, err := Load(path)
		require.ErrorContains(t, err, fault)
		require.NotContains(t, err.Error(), secret[1:20])
		_, err = NewKey(path, time.Now())
		require.ErrorContains(t, err, fault)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, text, string(after))
	}
}

func TestPrintingShowsNoPrivatePart(t *testing.T) {
	signer := newSigner(t, &Keyring{[]key{freshKey(t)}})
	listed := fmt.Sprint(signer.keys.List())
	require.Equal(t, listed+" "+agentURL+" "+listed, fmt.Sprintf("%+v %s", signer.keys, signer))
}

func FuzzParseKeyring(f *testing.F) {
	f.Add([]byte(asJSON(f, jwkSet{[]jwk{freshKey(f).privateJWK()}})))
	f.Add([]byte(asPEM(f, freshKey(f).private)))
	f.Fuzz(func(t *testing.T, text []byte) {
		if ring, err := parseKeyring(text); err == nil {
			require.Equal(t, ring.active().public, ring.active().private.Public())
		}
	})
}
