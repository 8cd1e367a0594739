// Package home finds an installation's data folder, store and keys from the
// environment.
package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"github.com/galateo-crawler/galateo/internal/store"
)

// Home is where an installation keeps things.
type Home struct {
	// Dir is never the current folder by default: a cd must not lose the opt-outs.
	Dir         string
	DatabaseURL string
	KeyFile     string
	// OutsideTemporal says that the SDK's variables name a Temporal to use in
	// place of the embedded one.
	OutsideTemporal bool
}

// FromEnvironment returns the home that the environment variables describe.
func FromEnvironment() Home {
	h := In(cmp.Or(os.Getenv("GALATEO_DATA_DIR"), filepath.Join(xdg.DataHome, "galateo")))
	h.DatabaseURL, h.KeyFile = os.Getenv("GALATEO_DATABASE_URL"), cmp.Or(os.Getenv("GALATEO_KEY_FILE"), h.KeyFile)
	h.OutsideTemporal = os.Getenv("TEMPORAL_ADDRESS") != "" || os.Getenv("TEMPORAL_PROFILE") != ""
	return h
}

// In returns a home that keeps everything in one folder.
func In(dir string) Home { return Home{Dir: dir, KeyFile: filepath.Join(dir, "keys.json")} }

// Open opens the store. Unless create is set, a missing one is store.ErrNoStore.
func (h Home) Open(ctx context.Context, create bool) (*store.Store, error) {
	if h.DatabaseURL != "" {
		return store.OpenPostgres(ctx, h.DatabaseURL, create)
	}
	path, err := filepath.Abs(filepath.Join(h.Dir, "galateo.db"))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !create {
		return nil, fmt.Errorf("store %s: %w", path, store.ErrNoStore)
	}
	if err := os.MkdirAll(h.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}
	return store.OpenSQLite(ctx, path)
}
