package botauth

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/moby/sys/atomicwriter"
)

const (
	maxKeyFileSize = 1 << 20
	lockTimeout    = 10 * time.Second
)

// Load reads a key file: one written by NewKey, or a single Ed25519 key as a
// JWK or as PKCS #8 in PEM. It refuses published test keys, and a file that is
// open to other users unless it lies on a read-only mount. Errors hold no key
// material; that of a missing file wraps fs.ErrNotExist.
func Load(path string) (*Keyring, error) {
	ring, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("key file %s: %w", path, err)
	}
	return ring, nil
}

func read(path string) (*Keyring, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w: `starter keys new` creates it", fs.ErrNotExist)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxKeyFileSize:
		return nil, errors.New("larger than 1 MiB")
	case exposed(path, info.Mode()):
		return nil, fmt.Errorf("mode %04o opens it to other users: run chmod 600 on it, or mount it read-only", info.Mode().Perm())
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseKeyring(text)
}

// update applies change to the key file, or to an empty keyring if there is no
// file. Readers need no lock, since the file is replaced in one step.
func update(path string, change func(*Keyring) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("key file %s: %w", path, err)
		}
	}()
	// Replacing a link would leave a retired key's private part in its target.
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	lock := flock.New(target + ".lock")
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock it for a change: %w", err)
	}
	defer lock.Close()

	ring, err := read(target)
	if errors.Is(err, fs.ErrNotExist) {
		ring, err = &Keyring{}, nil
	}
	if err != nil {
		return err
	}
	if err := change(ring); err != nil {
		return err
	}
	text, err := ring.marshal()
	if err != nil {
		return err
	}
	if err := atomicwriter.WriteFile(target, text, 0o600); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(target))
}

// syncFolder makes a rename survive a power cut. Windows has no such call.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
