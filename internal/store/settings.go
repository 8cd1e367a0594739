package store

import (
	"context"
	"fmt"
	"strconv"

	"github.com/galateo-crawler/galateo/internal/profile"
)

// Settings holds the profile in force.
type Settings struct{ *core }

// cachedProfile spares parsing the profile again while it has not changed.
type cachedProfile struct {
	revision string
	profile  *profile.Profile
}

func setting(t *tx, name string) (value string) {
	t.row(`SELECT value FROM settings WHERE name = ?`, name)(&value)
	return value
}

func setSetting(t *tx, name, value string) {
	t.exec(`INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
}

// lockSettings makes changes to the profile and to schedules take turns, so that
// none brings back what another has just cancelled or opted out.
func lockSettings(t *tx) {
	t.row(`SELECT value FROM settings WHERE name = 'id' FOR UPDATE`)(new(string))
}

func maxAge(p profile.Profile) string {
	return strconv.FormatInt(p.Offers.MaxAge.Std().Milliseconds(), 10)
}

func defaultMaxAge() string { return maxAge(profile.Default()) }

// Profile returns the profile in force. It is the same pointer until another
// is applied, and must not be changed.
func (s Settings) Profile(ctx context.Context) (p *profile.Profile, err error) {
	err = s.read(ctx, func(t *tx) { p = profileInForce(t) })
	return p, err
}

func profileInForce(t *tx) *profile.Profile {
	revision := setting(t, "profile_revision")
	if cached := t.core.profile.Load(); cached != nil && cached.revision == revision {
		return cached.profile
	}
	p, err := profile.Parse([]byte(setting(t, "profile")))
	if err != nil && t.err == nil {
		t.err = fmt.Errorf("the profile in force: %w", err)
	}
	if t.err == nil {
		p.Freeze()
		t.core.profile.Store(&cachedProfile{revision, &p})
	}
	return &p
}
