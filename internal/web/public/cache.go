package public

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/profile"
)

const (
	cacheTime   = time.Second
	loadTimeout = 3 * time.Second
)

// snapshot is the profile and the keys at one moment. It is never changed.
type snapshot struct {
	profile      profile.Profile
	keys         *botauth.Keyring
	directory    botauth.Document
	directoryErr error
}

// cache keeps a flood of requests away from the database and the keys.
type cache struct {
	load    func(context.Context) (profile.Profile, error)
	keyFile string

	mu      sync.Mutex
	expires time.Time
	current *snapshot
}

// get returns nil until a profile has been loaded. After that the last profile
// outlives a database outage, lest verifiers lose the keys over it.
func (c *cache) get(ctx context.Context) *snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().Before(c.expires) {
		return c.current
	}
	// Others share the result, so one client that hangs up must not spoil it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
	defer cancel()
	if p, err := c.load(ctx); err == nil {
		c.current = newSnapshot(p, c.keyFile)
	} else {
		slog.Warn("public pages: cannot read the profile", "error", err)
		if c.current != nil {
			c.current = newSnapshot(c.current.profile, c.keyFile)
		}
	}
	c.expires = time.Now().Add(cacheTime)
	return c.current
}

func newSnapshot(p profile.Profile, keyFile string) *snapshot {
	s := &snapshot{profile: p, directoryErr: errNotSetUp}
	if p.Signing.AgentURL != "" {
		if s.directoryErr = s.readKeys(keyFile); s.directoryErr != nil {
			slog.Warn("public pages: cannot serve the key directory", "error", s.directoryErr)
		}
	}
	return s
}

func (s *snapshot) readKeys(keyFile string) (err error) {
	if s.keys, err = botauth.Load(keyFile); err != nil {
		return err
	}
	signer, err := botauth.NewSigner(s.keys, s.profile.Signing)
	if err != nil {
		return err
	}
	s.directory, err = signer.Directory(time.Now())
	return err
}
