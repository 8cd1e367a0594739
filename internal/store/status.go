package store

import (
	"context"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// HostState is what a host is doing, in one word.
type HostState string

// The states.
const (
	Idle        HostState = "idle"
	Crawling    HostState = "crawling"
	Waiting     HostState = "waiting"
	Paused      HostState = "paused"
	CoolingDown HostState = "cooldown"
	Blocked     HostState = "blocked"
	OptedOut    HostState = "opted-out"
)

// HostStatus is a host as operators see it.
type HostStatus struct {
	Host  string    `json:"host"`
	State HostState `json:"state"`
	// WaitsFor and Until say what holds the host, if more than the pace does.
	WaitsFor string    `json:"waits_for,omitempty"`
	Until    time.Time `json:"until,omitzero"`
	// Queued counts the URLs that running crawls still have for it.
	Queued       int              `json:"queued"`
	CrawlDelay   profile.Duration `json:"crawl_delay,omitzero"`
	LastResponse time.Time        `json:"last_response,omitzero"`
}

// Status describes the host at now; busy says whether it has work.
func (h Host) Status(now time.Time, busy bool) HostStatus {
	status := HostStatus{Host: h.Name, State: Idle, CrawlDelay: profile.Duration(h.CrawlDelay), LastResponse: h.LastEnd}
	if h.Leased {
		status.LastResponse = h.LastEnd.Add(-leaseTime)
	}
	hold := h.Hold(now, 0, false)
	switch {
	case h.OptedOut:
		status.State = OptedOut
	case h.Paused != "":
		status.State, status.WaitsFor = Paused, "`starter resume`: "+h.Paused
	case h.Blocked:
		status.State, status.WaitsFor, status.Until = Blocked, "cooldown after "+h.CooldownWhy, h.CooldownUntil
	case now.Before(h.CooldownUntil):
		status.State, status.WaitsFor, status.Until = CoolingDown, "cooldown after "+h.CooldownWhy, h.CooldownUntil
	case hold.Reason != "":
		status.WaitsFor = "a shorter " + hold.Detail
	case busy && hold.Why != "":
		status.State, status.WaitsFor, status.Until = Waiting, hold.Why, now.Add(hold.Wait)
	case busy:
		status.State = Crawling
	}
	return status
}

// HostFilter chooses hosts. Text must occur in the name.
type HostFilter struct {
	Filter
	// Crawl keeps the hosts that still have work in that crawl.
	Crawl string
	// Notable keeps the hosts that are not simply idle.
	Notable bool
}

// Hosts returns hosts by name.
func (s *Store) Hosts(ctx context.Context, filter HostFilter) (hosts []HostStatus, err error) {
	err = s.read(ctx, func(t *Tx) {
		now := t.Now()
		w := where{args: []any{now}}
		w.add(filter.Host != "", `host = ?`, filter.Host)
		w.add(filter.Text != "", `host LIKE ? ESCAPE '!'`, containing(filter.Text))
		w.add(filter.Crawl != "", `host IN (SELECT host FROM shares WHERE crawl = ? AND NOT done)`, filter.Crawl)
		w.add(filter.Notable, `(paused <> '' OR blocked OR cooldown_until > ? OR host IN (SELECT host FROM shares WHERE NOT done))`, now)
		for scan := range t.rows(`SELECT `+hostColumns+`, (SELECT CAST(coalesce(sum(s.queued - s.settled), 0) AS BIGINT) FROM shares s
			JOIN crawls c ON c.id = s.crawl WHERE s.host = hosts.host AND NOT s.done AND c.held_until > ?)
			FROM hosts`+w.String()+`ORDER BY host`+filter.paging(), w.args...) {
			var h Host
			var queued int
			scan(h.fields(&queued)...)
			h.Leased = h.lease != 0
			status := h.Status(now, queued > 0)
			status.Queued = queued
			hosts = append(hosts, status)
		}
	})
	return hosts, err
}

// Attention is what waits for a person.
type Attention struct {
	BlockedHosts []string
	PausedHosts  []string
	// FailedHosts leaves out those that are blocked.
	FailedHosts []FailedHost
	// BrokenPages lists the first hundred pages with a broken rule or file.
	BrokenPages []PageProblem
	HeldOffers  int
	// StaleOffers leaves out those on which a person has decided.
	StaleOffers int
	// Interfaces are announced by sites, and neither mapped nor dismissed.
	Interfaces []AnnouncedInterface
}

// PageProblem is a page that no longer reads as it did.
type PageProblem struct{ URL, Problem string }

// Attention returns what waits for a person, on one host or, without, on all.
func (s *Store) Attention(ctx context.Context, host string) (a Attention, err error) {
	err = s.read(ctx, func(t *Tx) {
		if host == "" {
			a = t.attention(`TRUE`)
		} else {
			a = t.attention(`host = ?`, host)
		}
	})
	return a, err
}

func (t *Tx) attention(onHosts string, args ...any) (a Attention) {
	with := func(first ...any) []any { return append(first, args...) }
	a.BlockedHosts = column[string](t, `SELECT host FROM hosts WHERE blocked AND NOT opted_out AND `+onHosts+` ORDER BY host`, with()...)
	a.PausedHosts = column[string](t, `SELECT host FROM hosts WHERE paused <> '' AND NOT opted_out AND `+onHosts+` ORDER BY host`, with()...)
	for scan := range t.rows(`SELECT host, trouble FROM hosts WHERE trouble <> '' AND NOT blocked AND NOT opted_out AND `+onHosts+` ORDER BY host`, with()...) {
		var failed FailedHost
		scan(&failed.Host, &failed.Why)
		a.FailedHosts = append(a.FailedHosts, failed)
	}
	// Nothing reads the pages of a site that has left the profile, so they cannot mend.
	p, marks := t.profile(), []string{SiteMark("")}
	for _, site := range p.Sites {
		marks = append(marks, SiteMark(site.Name))
	}
	for scan := range t.rows(`SELECT url, problem FROM pages WHERE problem <> '' AND substr(reader, length(reader) + 1 - ?) IN (?) AND `+
		onHosts+` ORDER BY host LIMIT 100`, with(len(marks[0]), marks)...) {
		var broken PageProblem
		scan(&broken.URL, &broken.Problem)
		a.BrokenPages = append(a.BrokenPages, broken)
	}
	t.row(`SELECT count(*) FILTER (WHERE o.held_reason NOT IN ('', 'rejected')),
		count(*) FILTER (WHERE `+staleForStaff+`)
		FROM offers o JOIN pages p ON p.key = o.page WHERE `+onHosts, with(t.staleArgs()...)...)(&a.HeldOffers, &a.StaleOffers)

	a.Interfaces = slices.DeleteFunc(t.announced(onHosts, with()...), func(found AnnouncedInterface) bool { return dealtWith(p, found) })
	return a
}

func (t *Tx) announced(onHosts string, args ...any) (list []AnnouncedInterface) {
	for scan := range t.rows(`SELECT host, url, kind FROM interfaces WHERE `+onHosts+` ORDER BY host, key`, args...) {
		var found AnnouncedInterface
		scan(&found.Host, &found.URL, &found.Kind)
		list = append(list, found)
	}
	return list
}

// dealtWith reports whether a site entry maps, seeds or dismisses an interface.
func dealtWith(p *profile.Profile, found AnnouncedInterface) bool {
	return slices.ContainsFunc(p.Sites, func(site profile.Site) bool {
		urls := site.URLs()
		if !slices.ContainsFunc(urls, func(u weburl.URL) bool { return u.Host() == found.Host }) {
			return false
		}
		dismissed, _ := weburl.CompilePatterns(site.Dismiss)
		_, matches := dismissed.Match(found.URL)
		return matches || site.Interface != nil || slices.Contains(urls, found.URL)
	})
}
