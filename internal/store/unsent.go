package store

import "context"

// Unsent counts how many of a host's last n log entries are of requests whose
// permit ran out.
func (s *Store) Unsent(ctx context.Context, host string, n int) (unsent int, err error) {
	err = s.read(ctx, func(t *Tx) {
		t.row(`SELECT count(*) FROM (SELECT outcome FROM log WHERE host = ? ORDER BY at DESC`+limit(n)+`) latest WHERE outcome = 'not_sent'`, host)(&unsent)
	})
	return unsent, err
}
