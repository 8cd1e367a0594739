package store

import (
	"context"
	"time"
)

// EndLogin ends a console login on every worker, ahead of its expiry.
func (s Settings) EndLogin(ctx context.Context, id string, expiry time.Time) error {
	return s.write(ctx, func(t *tx) {
		// The day allows for workers whose clocks are behind.
		t.exec(`DELETE FROM ended_logins WHERE expires_at < ?`, t.now().AddDate(0, 0, -1))
		t.exec(`INSERT INTO ended_logins (id, expires_at) VALUES (?, ?) ON CONFLICT DO NOTHING`, id, expiry)
	})
}

// LoginEnded reports whether EndLogin was called for a login.
func (s Settings) LoginEnded(ctx context.Context, id string) (ended bool, err error) {
	err = s.read(ctx, func(t *tx) { ended = t.row(`SELECT 1 FROM ended_logins WHERE id = ?`, id)(new(int)) })
	return ended, err
}
