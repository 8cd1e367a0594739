package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Frontier holds each host's crawls, and their URLs.
type Frontier struct{ *core }

// Work is what a host has to do next.
type Work struct {
	Profile *profile.Profile
	Host    politeness.Host
	OptOuts politeness.OptOuts
	Now     time.Time
	// HostCrawl is the one whose turn it is, with a zero ID if there is none.
	HostCrawl frontier.HostCrawl
	Crawl     Crawl
	// Rivals counts the others that wait for their turn.
	Rivals int
	// Backlog says that a withdrawal or an import is unfinished, which goes first.
	Backlog bool
}

// Work returns a host's next work. Running crawls take turns.
func (s Frontier) Work(ctx context.Context, host string) (work Work, err error) {
	err = s.read(ctx, func(t *tx) {
		// The version is read first, so that whatever changes later makes it stale.
		askHost(t, host, "", &work.Host)
		askOptOuts(t, host, &work.OptOuts)
		work.Profile, work.Now, work.Host.Name = profileInForce(t), t.now(), host
		h, crawl := &work.HostCrawl, &work.Crawl
		t.row(`SELECT s.id, s.scope, s.stage, s.gave_up, s.over_budget, s.discovered, s.linked, s.spent, s.too_deep, s.yields,
			c.id, c.key, c.started_at, count(*) OVER () - 1,
			EXISTS (SELECT 1 FROM hidden WHERE host = s.host) OR EXISTS (SELECT 1 FROM import_steps WHERE host = s.host)
			OR EXISTS (SELECT 1 FROM rule_files WHERE host = s.host AND unapplied)
			FROM host_crawls s JOIN crawls c ON c.id = s.crawl WHERE s.host = ? AND NOT s.done AND c.alive_until > ? AND c.state = 'running'
			ORDER BY s.turn_at, s.id LIMIT 1`, host, t.now())(
			&h.ID, asJSON{&h.Scope}, &h.Stage, &h.GaveUp, &h.Over, &h.Discovered, &h.Linked, &h.Spent, &h.TooDeep, asJSON{&h.Yields},
			&crawl.ID, &crawl.Key, &crawl.StartedAt, &work.Rivals, &work.Backlog)
		h.Host, h.Crawl = host, crawl.ID
	})
	return work, err
}

// Next returns up to n waiting items of a host's crawl, in order, with their pages.
func (s Frontier) Next(ctx context.Context, h frontier.HostCrawl, n int) (visits []facts.Visit, err error) {
	err = s.read(ctx, func(t *tx) {
		var keys []string
		places := map[string]int{}
		for scan := range t.rows(`SELECT key, url, kind, depth, trail, attempts, place, budgeted FROM frontier WHERE host_crawl = ? AND outcome = '' ORDER BY place`+limit(n), h.ID) {
			var key string
			var item frontier.Item
			var place int64
			scan(&key, &item.URL, &item.Kind, &item.Depth, asJSON{&item.Trail}, &item.Attempts, &place, &item.Budgeted)
			item.Priority = frontier.PriorityAt(place)
			places[key], keys, visits = len(visits), append(keys, key), append(visits, facts.Visit{Item: item})
		}
		if len(keys) == 0 {
			return
		}
		askPages(t, func(page facts.Page) { visits[places[page.Key]].Page = page }, `key IN (?)`, keys)
		askPages(t, func(mover facts.Page) {
			if visit := &visits[places[mover.MovedTo]]; mover.Key != mover.MovedTo {
				visit.Movers = append(visit.Movers, mover)
			}
		}, `moved_to IN (?) AND moved_to <> ''`, keys)
	})
	return visits, err
}

func loadHostCrawl(t *tx, condition string, args ...any) (h frontier.HostCrawl) {
	t.row(`SELECT id, crawl, host, scope, over_budget, discovered, yields FROM host_crawls WHERE `+condition+` ORDER BY name DESC LIMIT 1`, args...)(
		&h.ID, &h.Crawl, &h.Host, asJSON{&h.Scope}, &h.Over, &h.Discovered, asJSON{&h.Yields})
	return h
}

// HostCrawl returns the host's crawl with an ID.
func (s Frontier) HostCrawl(ctx context.Context, id int64) (h frontier.HostCrawl, err error) {
	err = s.read(ctx, func(t *tx) { h = loadHostCrawl(t, `id = ?`, id) })
	return h, err
}

// AllowsPrivate reports whether a crawl may reach a host at a private address.
func (s Frontier) AllowsPrivate(ctx context.Context, crawl, host string) (allowed bool, err error) {
	err = s.read(ctx, func(t *tx) { allowed = loadHostCrawl(t, `crawl = ? AND host = ?`, crawl, host).Scope.AllowPrivate })
	return allowed, err
}

// Entry returns how a URL stands in a crawl, and whether the crawl has met it.
func (s Frontier) Entry(ctx context.Context, crawl string, u weburl.URL) (e frontier.Entry, found bool, err error) {
	err = s.read(ctx, func(t *tx) {
		found = t.row(`SELECT trail, outcome FROM frontier WHERE key = ? AND host_crawl IN (SELECT id FROM host_crawls WHERE crawl = ? AND host = ?)
			ORDER BY outcome`, frontier.Key(u), crawl, u.Host())(asJSON{&e.Trail}, &e.Outcome)
	})
	return e, found, err
}

// QueuedBy returns which of the keys the crawl of another site entry has queued,
// in the same crawl and on the same host.
func (s Frontier) QueuedBy(ctx context.Context, h frontier.HostCrawl, site string, keys []string) (queued []string, err error) {
	err = s.read(ctx, func(t *tx) {
		queued = column[string](t, `SELECT f.key FROM host_crawls s JOIN frontier f ON f.host_crawl = s.id
			WHERE s.crawl = ? AND s.host = ? AND s.name = ? AND f.key IN (?)`, h.Crawl, h.Host, frontier.Scope{Site: site}.Name(), keys)
	})
	return queued, err
}

// Drain ends every crawl of a host that is opted out, and logs what they had left.
func (s Frontier) Drain(ctx context.Context, host string, target weburl.Target) error {
	for left := true; left; {
		err := s.write(ctx, func(t *tx) {
			lockHost(t, host)
			t.exec(`UPDATE hosts SET version = version + 1, opted_out = TRUE WHERE host = ?`, host)
			h := loadHostCrawl(t, `host = ? AND NOT done`, host)
			if left = h.ID != 0; !left {
				wake(t, host)
				return
			}
			keys := column[string](t, `SELECT key FROM frontier WHERE host_crawl = ? AND outcome = '' ORDER BY place`+limit(sweepRows), h.ID)
			t.exec(`INSERT INTO log (at, host, crawl, kind, url, requested, outcome, detail)
				SELECT ?, ?, ?, kind, url, FALSE, ?, ? FROM frontier WHERE host_crawl = ? AND key IN (?) ORDER BY place`,
				t.now(), host, h.Crawl, reason.OptedOut, target.String(), h.ID, keys)
			t.exec(`UPDATE frontier SET outcome = ? WHERE host_crawl = ? AND key IN (?)`, reason.OptedOut, h.ID, keys)
			t.exec(`UPDATE host_crawls SET settled = settled + ?, done = ?, unreported = TRUE WHERE id = ?`, len(keys), len(keys) < sweepRows, h.ID)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
