package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
)

// cachedProfile spares parsing the profile again while it has not changed.
type cachedProfile struct {
	revision string
	profile  *profile.Profile
}

// RenameError refuses a profile that would change the bot's name.
type RenameError struct{ From, To string }

func (e *RenameError) Error() string {
	return fmt.Sprintf("this store belongs to %s, and the profile names %s: use another store, or `starter profile apply --rename`", e.From, e.To)
}

func (t *Tx) setting(name string) (value string) {
	t.row(`SELECT value FROM settings WHERE name = ?`, name)(&value)
	return value
}

func (t *Tx) setSetting(name, value string) {
	t.exec(`INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
}

// lockSettings makes changes to the profile and to schedules take turns, so that
// none brings back what another has just cancelled or opted out.
func (t *Tx) lockSettings() {
	t.row(`SELECT value FROM settings WHERE name = 'id' FOR UPDATE`)(new(string))
}

func maxAge(p profile.Profile) string {
	return strconv.FormatInt(p.Offers.MaxAge.Std().Milliseconds(), 10)
}

func defaultMaxAge() string { return maxAge(profile.Default()) }

// Profile returns the profile in force. It is the same pointer until another
// is applied, and must not be changed.
func (s *Store) Profile(ctx context.Context) (p *profile.Profile, err error) {
	err = s.read(ctx, func(t *Tx) { p = t.profile() })
	return p, err
}

func (t *Tx) profile() *profile.Profile {
	revision := t.setting("profile_revision")
	if cached := t.store.profile.Load(); cached != nil && cached.revision == revision {
		return cached.profile
	}
	p, err := profile.Parse([]byte(t.setting("profile")))
	if err != nil && t.err == nil {
		t.err = fmt.Errorf("the profile in force: %w", err)
	}
	if t.err == nil {
		t.store.profile.Store(&cachedProfile{revision, &p})
	}
	return &p
}

// workerSilence is how long a worker may go without MarkWorker and still count.
const workerSilence = 6 * time.Second

// MarkWorker records that a long-running worker is alive, or that it has left.
func (s *Store) MarkWorker(ctx context.Context, id string, alive bool) error {
	return s.write(ctx, func(t *Tx) {
		var seen time.Time
		if alive {
			seen = t.Now()
		}
		t.exec(`DELETE FROM workers WHERE id = ? OR seen_at < ?`, id, t.Now().Add(-workerSilence))
		t.exec(`INSERT INTO workers (id, seen_at) VALUES (?, ?)`, id, seen)
	})
}

// Workers returns how many long-running workers are alive, and whether this
// store has ever had one.
func (s *Store) Workers(ctx context.Context) (alive int, ever bool, err error) {
	err = s.read(ctx, func(t *Tx) {
		t.row(`SELECT count(*) FILTER (WHERE seen_at >= ?), count(*) > 0 FROM workers`, t.Now().Add(-workerSilence))(&alive, &ever)
	})
	return alive, ever, err
}
