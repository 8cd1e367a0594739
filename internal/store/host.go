package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Hosts holds what all crawls and workers share about each host.
type Hosts struct{ *core }

const hostColumns = `host, version, facts_version, lease, last_end, next_at, next_why, crawl_delay, throttles, failures, refusals,
	cooldowns, cooldown_until, cooldown_why, blocked, paused, opted_out, check_until`

func hostFields(h *politeness.Host, more ...any) []any {
	return append([]any{&h.Name, &h.Version, &h.FactsVersion, &h.Lease, &h.LastEnd, &h.NextAt, &h.NextWhy, &h.CrawlDelay, &h.Throttles,
		&h.Failures, &h.Refusals, &h.Cooldowns, &h.CooldownUntil, &h.CooldownWhy, &h.Blocked, &h.Paused, &h.OptedOut, &h.CheckUntil}, more...)
}

// askHost loads a host with the next flush, and the clock with it. An unknown one
// leaves into as it is.
func askHost(t *tx, name, locking string, into *politeness.Host) {
	t.later(func(scan scanner) {
		var now time.Time
		scan(hostFields(into, &now)...)
		t.setNow(now)
	}, `SELECT `+hostColumns+`, {now} FROM hosts WHERE host = ?`+locking, name)
}

func loadHost(t *tx, name, locking string) (h politeness.Host, found bool) {
	askHost(t, name, locking, &h)
	t.flush()
	found, h.Name = h.Name != "", name
	return h, found
}

// lockHost returns the host, new if need be. Every write about a host's pages
// holds this lock.
func lockHost(t *tx, name string) politeness.Host {
	h, found := loadHost(t, name, " FOR UPDATE")
	if !found {
		t.exec(`INSERT INTO hosts (host) VALUES (?) ON CONFLICT DO NOTHING`, name)
		h, _ = loadHost(t, name, " FOR UPDATE")
	}
	return h
}

// knownHost leaves out a name that staff have paused and resumed, and that no crawl has touched.
const knownHost = `(paused <> '' OR ` + crawledHost + `)`

const crawledHost = `(NOT added_by_pause OR last_end > 0 OR last_error <> '' OR host IN (SELECT host FROM host_crawls WHERE NOT done))`

// Pause holds a host's requests until Resume. The host need not be known.
func (s Hosts) Pause(ctx context.Context, host, why string) error {
	return s.write(ctx, func(t *tx) {
		t.exec(`INSERT INTO hosts (host, paused, added_by_pause) VALUES (?, ?, TRUE) ON CONFLICT (host) DO UPDATE SET paused = excluded.paused`, host, why)
		wake(t, host)
		logDecision(t, Decision{Host: host, Reason: reason.Paused, Detail: why})
	})
}

// Resume lets a paused host go on, and forgets that its last crawl failed. It
// lifts neither a cooldown nor an opt-out. If that changes anything, note is logged.
func (s Hosts) Resume(ctx context.Context, host, note string) (before politeness.Host, err error) {
	err = s.write(ctx, func(t *tx) {
		var found bool
		if before, found = loadHost(t, host, " AND "+knownHost+" FOR UPDATE"); !found {
			t.fail(fmt.Errorf("host %s: %w", host, ErrNotFound))
		}
		if t.row(`UPDATE hosts SET paused = '', last_error = '' WHERE host = ? AND (paused <> '' OR last_error <> '') RETURNING host`, host)(new(string)) {
			logDecision(t, Decision{Host: host, Reason: reason.Resumed, Detail: note})
		}
		wake(t, host)
	})
	return before, err
}

// Silence stores a silence that began so long ago.
func (s Hosts) Silence(ctx context.Context, host string, silence politeness.Silence, ago time.Duration) error {
	return s.write(ctx, func(t *tx) { saveSilence(t, lockHost(t, host).Silenced(silence, t.now().Add(-ago))) })
}

// Reserve makes crawls stand back from a host for so long, for a check.
func (s Hosts) Reserve(ctx context.Context, host string, d time.Duration) error {
	return s.write(ctx, func(t *tx) {
		lockHost(t, host)
		t.exec(`UPDATE hosts SET check_until = ? WHERE host = ?`, t.now().Add(d), host)
	})
}

// WaitForEgress makes a host wait for a key, source address or proxy that cannot
// be used, so that whoever looks at the host or its crawl sees the cause.
func (s Hosts) WaitForEgress(ctx context.Context, cause Decision, wait politeness.Wait) error {
	return s.write(ctx, func(t *tx) {
		until := t.now().Add(wait.For)
		t.exec(`UPDATE hosts SET next_at = ?, next_why = ? WHERE host = ? AND next_at < ?`, until, wait.Why, cause.Host, until)
		if t.row(`UPDATE hosts SET last_error = ? WHERE host = ? AND last_error <> ? RETURNING host`, cause.Reason, cause.Host, cause.Reason)(new(string)) {
			logDecision(t, cause)
		}
	})
}

// HostFilter chooses hosts. Text must occur in the name.
type HostFilter struct {
	Filter
	// Crawl keeps the hosts that still have work in that crawl.
	Crawl string
	// Notable keeps the hosts that are not simply idle.
	Notable bool
	// Paused and Blocked keep the hosts that Attention lists as such.
	Paused, Blocked bool
	// Names are found besides those that hold Text, and come first, the longest ahead.
	Names []string
	// The hosts in Also, and the subdomains of Below, are found too.
	Also  []string
	Below string
}

// List returns hosts by name.
func (s Hosts) List(ctx context.Context, filter HostFilter) (hosts []politeness.Status, err error) {
	err = s.read(ctx, func(t *tx) {
		now := t.now()
		w := where{args: []any{now}}
		w.add(filter.Host != "", `host = ?`, filter.Host)
		w.add(true, knownHost)
		order, names := `host`, append([]string{""}, filter.Names...)
		w.add(filter.Text != "" || len(filter.Names) > 0, `(? AND host LIKE ? ESCAPE '!' OR host IN (?) OR host LIKE ?)`,
			filter.Text != "", containing(filter.Text), slices.Concat(names, filter.Also), "%."+filter.Below)
		w.add(filter.Paused, `paused <> '' AND NOT opted_out`)
		w.add(filter.Blocked, `blocked AND NOT opted_out`)
		w.add(filter.Crawl != "", `host IN (SELECT host FROM host_crawls WHERE crawl = ? AND NOT done)`, filter.Crawl)
		w.add(filter.Notable, `(paused <> '' OR blocked OR cooldown_until > ? OR host IN (SELECT host FROM host_crawls WHERE NOT done))`, now)
		if len(filter.Names) > 0 {
			order, w.args = `CASE WHEN host IN (?) THEN length(host) ELSE 0 END DESC, host`, append(w.args, names)
		}
		for scan := range t.rows(`SELECT `+hostColumns+`, (SELECT CAST(coalesce(sum(s.queued - s.settled), 0) AS BIGINT) FROM host_crawls s
			JOIN crawls c ON c.id = s.crawl WHERE s.host = hosts.host AND NOT s.done AND c.alive_until > ?)
			FROM hosts`+w.String()+`ORDER BY `+order+filter.paging(), w.args...) {
			var h politeness.Host
			var queued int
			scan(hostFields(&h, &queued)...)
			status := h.Status(now, queued > 0)
			status.Queued = queued
			hosts = append(hosts, status)
		}
	})
	return hosts, err
}

// Under returns the hosts whose names are the domain or end in it.
func (s Hosts) Under(ctx context.Context, domain string) ([]string, error) {
	return s.under(ctx, domain, `TRUE`)
}

// CrawledUnder is Under without the names that have only been paused.
func (s Hosts) CrawledUnder(ctx context.Context, domain string) ([]string, error) {
	return s.under(ctx, domain, crawledHost)
}

// International returns the hosts whose names are in punycode.
func (s Hosts) International(ctx context.Context) (hosts []string, err error) {
	err = s.read(ctx, func(t *tx) { hosts = column[string](t, `SELECT host FROM hosts WHERE host LIKE '%xn--%'`) })
	return hosts, err
}

func (s Hosts) under(ctx context.Context, domain, condition string) (hosts []string, err error) {
	err = s.read(ctx, func(t *tx) {
		hosts = column[string](t, `SELECT host FROM hosts WHERE (host = ? OR host LIKE ?) AND `+condition+` ORDER BY host`, domain, "%."+domain)
	})
	return slices.DeleteFunc(hosts, func(host string) bool { return !slices.Contains(weburl.Domains(host), domain) }), err
}
