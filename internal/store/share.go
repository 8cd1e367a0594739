package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Scope is how far a crawl goes on one host.
type Scope struct {
	Site     string            `json:"site,omitempty"`
	Depth    int               `json:"depth"`
	MaxPages int               `json:"max_pages"`
	Pace     *profile.Duration `json:"pace,omitempty"`
	Include  []string          `json:"include,omitempty"`
	Exclude  []string          `json:"exclude,omitempty"`
	// AllowPrivate is set for the hosts of seeds only.
	AllowPrivate bool `json:"allow_private,omitempty"`
	// Guest marks a host that the crawl was merely sent to: no links are followed.
	Guest bool `json:"guest,omitempty"`
}

// name tells a host's shares in one crawl apart.
func (s Scope) name() string {
	if s.Guest {
		return "guest:" + s.Site
	}
	return "site:" + s.Site
}

// Stage is how far a share has come with the pages known from earlier crawls.
type Stage int

// The stages, in order.
const (
	Fresh Stage = iota
	OwnPagesQueued
	AllPagesQueued
)

// Share is one host's part in one crawl.
type Share struct {
	ID     int64
	Crawl  string
	Host   string
	Scope  Scope
	Stage  Stage
	GaveUp reason.Reason
	// Over says that the budget has turned a page away.
	Over bool
}

// Work is what a host has to do next.
type Work struct {
	Profile *profile.Profile
	Host    Host
	OptOuts OptOuts
	Now     time.Time
	// Share is the one whose turn it is, with a zero ID if there is none.
	Share Share
	Crawl Crawl
	// Rivals counts the other shares that wait for their turn.
	Rivals int
	// Probed says that a probe is at the host, which crawls stand back for.
	Probed bool
}

// isProbed is an SQL condition on a host and the time.
const isProbed = `EXISTS (SELECT 1 FROM shares ps JOIN crawls pc ON pc.id = ps.crawl
	WHERE ps.host = ? AND NOT ps.done AND pc.state = 'probing' AND pc.held_until > ?)`

// Work returns a host's next work: of any running crawl or, given its ID, of a
// probe. Crawls take turns.
func (s *Store) Work(ctx context.Context, host, probe string) (work Work, err error) {
	err = s.read(ctx, func(t *Tx) {
		// The version is read first, so that whatever changes later makes it stale.
		work.Host, _ = t.loadHost(host, "")
		work.Now, work.Profile, work.OptOuts = t.Now(), t.profile(), t.optOuts(host)
		var w where
		w.add(true, `s.host = ? AND NOT s.done AND c.held_until > ?`, host, t.Now())
		w.add(probe == "", `c.state = 'running'`)
		w.add(probe != "", `c.id = ?`, probe)
		share, crawl := &work.Share, &work.Crawl
		t.row(`SELECT s.id, s.scope, s.stage, s.gave_up, c.id, c.key, c.started_at, count(*) OVER () - 1 FROM shares s JOIN crawls c ON c.id = s.crawl`+
			w.String()+`ORDER BY s.turn_at, s.id LIMIT 1`, w.args...)(
			&share.ID, asJSON{&share.Scope}, &share.Stage, &share.GaveUp, &crawl.ID, &crawl.Key, &crawl.StartedAt, &work.Rivals)
		share.Host, share.Crawl = host, crawl.ID
		if probe == "" && share.ID != 0 {
			t.row(`SELECT `+isProbed, host, t.Now())(&work.Probed)
		}
	})
	return work, err
}

// OpenHosts returns the hosts that still have work in a crawl.
func (s *Store) OpenHosts(ctx context.Context, crawl string) (hosts []string, err error) {
	err = s.read(ctx, func(t *Tx) {
		hosts = column[string](t, `SELECT DISTINCT host FROM shares WHERE crawl = ? AND NOT done ORDER BY host`, crawl)
	})
	return hosts, err
}

// StopHost ends the work of a host that an opt-out covers. It is for hosts
// that became known after the opt-out was applied.
func (s *Store) StopHost(ctx context.Context, host string, target weburl.Target) error {
	return s.write(ctx, func(t *Tx) { t.stopHost(host, target) })
}

// openShare returns the host's share for a scope, new if need be. A new one
// counts as done until something is queued.
func (t *Tx) openShare(crawl, host string, scope Scope) Share {
	t.exec(`INSERT INTO hosts (host) VALUES (?) ON CONFLICT DO NOTHING`, host)
	t.exec(`INSERT INTO shares (crawl, host, name, scope, done) VALUES (?, ?, ?, ?, TRUE) ON CONFLICT DO NOTHING`, crawl, host, scope.name(), asJSON{scope})
	return t.share(`crawl = ? AND host = ? AND name = ?`, crawl, host, scope.name())
}

func (t *Tx) share(condition string, args ...any) (s Share) {
	t.row(`SELECT id, crawl, host, scope, over_budget FROM shares WHERE `+condition+` ORDER BY name DESC LIMIT 1`, args...)(&s.ID, &s.Crawl, &s.Host, asJSON{&s.Scope}, &s.Over)
	return s
}

// Share returns the share with an ID.
func (s *Store) Share(ctx context.Context, id int64) (share Share, err error) {
	err = s.read(ctx, func(t *Tx) { share = t.share(`id = ?`, id) })
	return share, err
}

// AllowsPrivate reports whether a crawl may reach a host at a private address.
func (s *Store) AllowsPrivate(ctx context.Context, crawl, host string) (allowed bool, err error) {
	err = s.read(ctx, func(t *Tx) { allowed = t.share(`crawl = ? AND host = ?`, crawl, host).Scope.AllowPrivate })
	return allowed, err
}

// IsOver reports whether the share's budget has turned a page away.
func (t *Tx) IsOver(share Share) (over bool) {
	t.row(`SELECT over_budget FROM shares WHERE id = ?`, share.ID)(&over)
	return over
}

// Sitemaps counts the sitemap files that a share has queued.
func (t *Tx) Sitemaps(share Share) (n int) {
	t.row(`SELECT count(*) FROM frontier WHERE share = ? AND kind = 'sitemap'`, share.ID)(&n)
	return n
}

// HandOver makes an item the work of its own host, which is not from's. The
// host is adopted with from's scope, or else is a guest unless the crawl is on
// it anyway. Its own site entry goes before from's. Private addresses stay
// closed to all but the hosts of seeds.
func (t *Tx) HandOver(from Share, item Item, adopt bool) {
	host, scope := item.URL.Host(), from.Scope
	existing := t.share(`crawl = ? AND host = ?`, from.Crawl, host)
	scope.AllowPrivate, scope.Guest = existing.Scope.AllowPrivate, !adopt
	if existing.ID == 0 || existing.Scope.Guest && adopt {
		if site := t.profile().IndexSites().For(item.URL); site.Name != "" && item.Kind == HTMLPage {
			scope.Site = site.Name
		}
		existing = t.openShare(from.Crawl, host, scope)
	}
	t.EnqueueAndWake(existing, []Item{item})
}

// SiteHas reports whether the share of another site entry, in the same crawl
// and on the same host, has queued a URL.
func (t *Tx) SiteHas(share Share, site string, u weburl.URL) bool {
	return t.row(`SELECT f.key FROM shares s JOIN frontier f ON f.share = s.id WHERE s.crawl = ? AND s.host = ? AND s.name = ? AND f.key = ?`,
		share.Crawl, share.Host, Scope{Site: site}.name(), PageKey(u))(new(string))
}

// EnqueueAndWake is Enqueue for a share that another host's reader fills.
func (t *Tx) EnqueueAndWake(share Share, items []Item) {
	if t.Enqueue(share, items) > 0 {
		t.wake(share.Host)
	}
}

// SetStage records how far the share has come.
func (t *Tx) SetStage(share Share, stage Stage) {
	t.exec(`UPDATE shares SET stage = ? WHERE id = ?`, stage, share.ID)
}

// EndTurn sends the share to the back of its host's line.
func (t *Tx) EndTurn(share Share) {
	t.exec(`UPDATE shares SET turn_at = ? WHERE id = ?`, t.Now(), share.ID)
}

// CloseShare marks the share done, unless something was queued meanwhile. A
// share that read pages and was not given up ends the doubling of cooldowns.
func (t *Tx) CloseShare(share Share) {
	t.exec(`UPDATE shares SET done = TRUE WHERE id = ? AND settled >= queued`, share.ID)
	t.noteTrouble(share)
	t.exec(`UPDATE hosts SET cooldowns = 0 WHERE host = ? AND cooldowns > 0
		AND EXISTS (SELECT 1 FROM shares WHERE id = ? AND gave_up = '' AND was_read > 0)`, share.Host, share.ID)
}
