package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// meansWait is how long a host waits before the key or the network is tried again.
const meansWait = 3 * time.Second

// FailedHost is a host whose last crawl went wrong.
type FailedHost struct{ Host, Why string }

// noteTrouble keeps with the host how a finished share went, since shares are
// pruned. A check or a guest's visit says too little about the host.
func (t *Tx) noteTrouble(share Share) {
	// What AwaitMeans noted is over, on a guest too.
	t.exec(`UPDATE hosts SET trouble = '' WHERE host = ? AND trouble = ?`, share.Host, reason.CannotSend.Explain())
	var gaveUp reason.Reason
	var read int
	if share.Scope.Guest || !t.row(`SELECT s.gave_up, s.was_read FROM shares s JOIN crawls c ON c.id = s.crawl
		WHERE s.id = ? AND s.done AND c.state <> 'probing'`, share.ID)(&gaveUp, &read) {
		return
	}
	var trouble string
	if gaveUp != "" {
		trouble = "it was given up: " + gaveUp.Explain()
	} else if read == 0 {
		for _, outcome := range column[string](t, `SELECT outcome FROM frontier WHERE share = ? AND (kind <> 'sitemap' OR trail LIKE ?)
			GROUP BY outcome ORDER BY count(*), outcome`, share.ID, `%"seed":true%`) {
			if why := reason.Reason(outcome); isFault(why) {
				trouble = "nothing was read: " + why.Explain()
			}
		}
	}
	t.exec(`UPDATE hosts SET trouble = ? WHERE host = ? AND trouble <> ?`, trouble, share.Host, trouble)
}

// isFault reports whether an outcome is neither the site's wish nor the operator's.
func isFault(outcome reason.Reason) bool {
	switch outcome {
	case reason.Redirected, reason.DelayTooLong, reason.Paused, reason.Excluded, reason.OverBudget, reason.HasInterface:
		return false
	}
	return !outcome.Read() && !outcome.Forbids()
}

// AwaitMeans makes a host wait a moment for a key, source address or proxy that
// cannot be used, so that whoever looks at the host or its crawl sees the cause.
func (s *Store) AwaitMeans(ctx context.Context, host, crawl string, cause error) error {
	trouble, detail := reason.CannotSend.Explain(), excerpt.Of(cause.Error(), 200)
	return s.write(ctx, func(t *Tx) {
		until := t.Now().Add(meansWait)
		t.exec(`UPDATE hosts SET next_at = ?, next_why = ? WHERE host = ? AND next_at < ?`, until, "the means to send: "+detail, host, until)
		if t.row(`UPDATE hosts SET trouble = ? WHERE host = ? AND trouble <> ? RETURNING host`, trouble, host, trouble)(new(string)) {
			t.Log(Decision{Host: host, Crawl: crawl, Reason: reason.CannotSend, Detail: detail})
		}
	})
}
