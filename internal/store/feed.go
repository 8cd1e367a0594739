package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Feed holds what was added, changed and withdrawn.
type Feed struct{ *core }

// Change is one entry of the feed. Offers appear only as far as verified. The
// values of a withdrawn page are absent, in earlier entries too.
type Change struct {
	Cursor  int64            `json:"cursor"`
	At      time.Time        `json:"at"`
	Kind    facts.ChangeKind `json:"change"`
	Subject string           `json:"subject"`
	ID      string           `json:"id"`
	Types   []string         `json:"type"`
	URL     string           `json:"url"`
	Reason  reason.Reason    `json:"reason,omitempty"`
	Old     json.RawMessage  `json:"old,omitempty"`
	New     json.RawMessage  `json:"new,omitempty"`
}

// After streams the feed after a cursor, in order. No entry ever appears later
// below a cursor that was streamed.
func (s Feed) After(ctx context.Context, cursor int64, filter Filter, yield func(Change) error) error {
	return s.read(ctx, func(t *tx) {
		requireUnbroken(t, cursor)
		defer requireUnbroken(t, cursor) // entries may have been deleted between that and the query
		var w where
		w.add(true, `id > ?`, cursor)
		w.add(filter.Host != "", `host = ?`, filter.Host)
		w.add(!filter.Since.IsZero(), `at >= ?`, filter.Since)
		// In chunks, since PostgreSQL sends all rows of a query that is left early.
		for n := feedChunk; n == feedChunk && t.err == nil; {
			n = 0
			for scan := range t.rows(`SELECT id, at, kind, subject, item, types, url, reason, old_value, new_value FROM shown_changes`+
				w.String()+`ORDER BY id`+limit(feedChunk), slices.Clone(w.args)...) {
				var c Change
				var types string
				scan(&c.Cursor, &c.At, &c.Kind, &c.Subject, &c.ID, &types, &c.URL, &c.Reason, &c.Old, &c.New)
				if n, w.args[0], c.Types = n+1, c.Cursor, strings.Fields(types); t.err != nil || !filter.admitsTypes(types) {
					continue
				}
				if !filter.Window.take(Place{Position: c.Cursor}) {
					return
				}
				t.fail(yield(c))
			}
		}
	})
}

const feedChunk = 1024
