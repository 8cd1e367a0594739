package botauth

import (
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// NewKey adds a key, creating the file and its folder if need be. The first
// key is active. A later one is only published, so that verifiers can learn it
// before Use lets it sign.
func NewKey(path string, now time.Time) (KeyInfo, error) {
	created, err := generate(now)
	if err != nil {
		return KeyInfo{}, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return KeyInfo{}, fmt.Errorf("key file %s: %w", path, err)
	}
	err = update(path, func(ring *Keyring) error {
		if ring.active() == nil {
			created.State = Active
		}
		ring.keys = append(ring.keys, created)
		return nil
	})
	if err != nil {
		return KeyInfo{}, err
	}
	return created.KeyInfo, nil
}

func generate(now time.Time) (key, error) {
	for {
		_, private, err := ed25519.GenerateKey(nil)
		if err != nil {
			return key{}, fmt.Errorf("generate key: %w", err)
		}
		// On a command line, a thumbprint that starts with a hyphen would pass for a flag.
		if k := keyFrom(private, Published, now.UTC().Truncate(time.Second)); k.Thumbprint[0] != '-' {
			return k, nil
		}
	}
}

// Use makes a key the active one. The key that was active stays published. A
// unique prefix may stand for the thumbprint.
func Use(path, thumbprint string) error {
	return updateKey(path, thumbprint, func(ring *Keyring, k *key) error {
		if k.State == Retired {
			return fmt.Errorf("key %s is retired and can no longer sign", k.Thumbprint)
		}
		ring.active().State = Published
		k.State = Active
		return nil
	})
}

// Retire takes a key out of the directory and erases its private part. It
// refuses the active key. A unique prefix may stand for the thumbprint.
func Retire(path, thumbprint string) error {
	return updateKey(path, thumbprint, func(_ *Keyring, k *key) error {
		if k.State == Active {
			return fmt.Errorf("key %s is active: first let another sign, with `starter keys use`", k.Thumbprint)
		}
		k.State, k.private = Retired, nil
		return nil
	})
}

func updateKey(path, thumbprint string, change func(*Keyring, *key) error) error {
	// A mistyped path should be named as such, and leave no lock file behind.
	if _, err := Load(path); err != nil {
		return err
	}
	return update(path, func(ring *Keyring) error {
		k, err := ring.find(thumbprint)
		if err != nil {
			return err
		}
		return change(ring, k)
	})
}
