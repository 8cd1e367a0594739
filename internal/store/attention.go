package store

import (
	"context"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Attention is what may wait for a person.
type Attention struct {
	BlockedHosts []string
	PausedHosts  []string
	// FailedHosts leaves out those that are blocked.
	FailedHosts []FailedHost
	// BrokenPages lists the first hundred pages with a problem.
	BrokenPages []BrokenPage
	// UnmatchedRules are the fingerprints of the rules that have run and never matched.
	UnmatchedRules []string
	HeldOffers     int
	// FirstReadings are the first hundred hosts with offers that are held only for a new source.
	FirstReadings []string
	// StaleOffers leaves out those on which a person has decided.
	StaleOffers int
	LostOffers  []Loss
	// Importing are the pages that are only partly stored.
	Importing  []string
	Coverage   []HostCoverage
	Interfaces []facts.Announced
}

// FailedHost is a host whose last crawl went wrong.
type FailedHost struct {
	Host string
	Why  reason.Reason
}

// BrokenPage is a page that no longer reads as it did.
type BrokenPage struct {
	URL, Site string
	Kind      frontier.Kind
	Problem   facts.Problem
}

// Loss counts the verified offers that a host has lost for one reason, which is
// empty where their page lacked them.
type Loss struct {
	Host   string
	Reason reason.Reason
	Offers int
	// URL is one of their pages.
	URL string
}

// AttentionFilter chooses the hosts: one, those of a crawl, or else all.
type AttentionFilter struct {
	Host, Crawl string
	// Sites holds the digests of the sites whose pages' problems count.
	Sites []string
}

// Attention returns what may wait for a person.
func (s Hosts) Attention(ctx context.Context, filter AttentionFilter) (a Attention, err error) {
	onHosts, args := `TRUE`, []any{}
	if filter.Host != "" {
		onHosts, args = `host = ?`, []any{filter.Host}
	} else if filter.Crawl != "" {
		onHosts, args = `host IN (SELECT host FROM host_crawls WHERE crawl = ?)`, []any{filter.Crawl}
	}
	with := func(first ...any) []any { return append(first, args...) }
	err = s.read(ctx, func(t *tx) {
		a.BlockedHosts = column[string](t, `SELECT host FROM hosts WHERE blocked AND NOT opted_out AND `+onHosts+` ORDER BY host`, with()...)
		a.PausedHosts = column[string](t, `SELECT host FROM hosts WHERE paused <> '' AND NOT opted_out AND `+onHosts+` ORDER BY host`, with()...)
		for scan := range t.rows(`SELECT host, last_error FROM hosts WHERE last_error <> '' AND NOT blocked AND NOT opted_out AND `+onHosts+` ORDER BY host`, with()...) {
			var failed FailedHost
			scan(&failed.Host, &failed.Why)
			a.FailedHosts = append(a.FailedHosts, failed)
		}
		const shown = `NOT EXISTS (SELECT 1 FROM hidden WHERE key IN (p.key, p.host)) AND `
		for scan := range t.rows(`SELECT url, site, kind, problem, problem_detail FROM pages p WHERE problem <> '' AND site IN (?) AND `+
			shown+onHosts+` ORDER BY host LIMIT 100`, with(filter.Sites)...) {
			var broken BrokenPage
			scan(&broken.URL, &broken.Site, &broken.Kind, &broken.Problem.Kind, &broken.Problem.Detail)
			a.BrokenPages = append(a.BrokenPages, broken)
		}
		a.UnmatchedRules = column[string](t, `SELECT fingerprint FROM rule_runs WHERE NOT matched AND `+onHosts, with()...)
		t.row(`SELECT count(*) FILTER (WHERE held_reason NOT IN ('', 'rejected') AND `+onSites+`),
			count(*) FILTER (WHERE shown <> '' AND held_reason <> 'rejected' AND stale_at <= ? AND dismissed_at < stale_at)
			FROM shown_offers WHERE `+onHosts, with(filter.Sites, t.now())...)(&a.HeldOffers, &a.StaleOffers)
		if a.HeldOffers > 0 {
			a.FirstReadings = column[string](t, `SELECT DISTINCT host FROM shown_offers WHERE held_reason <> '' AND held_reason IN (?) AND `+onSites+` AND `+onHosts+
				` ORDER BY host LIMIT 100`, with([]string{string(offer.FirstReading), string(offer.NewRule)}, filter.Sites)...)
		}
		for scan := range t.rows(`SELECT host, withdrawn_why, count(*), min(url) FROM offers o JOIN pages p ON p.key = o.page
			WHERE o.lost AND `+shown+onHosts+` GROUP BY host, withdrawn_why ORDER BY 1, 2`, with()...) {
			var loss Loss
			scan(&loss.Host, &loss.Reason, &loss.Offers, &loss.URL)
			a.LostOffers = append(a.LostOffers, loss)
		}
		a.Importing = column[string](t, `SELECT DISTINCT page FROM import_steps WHERE `+onHosts, with()...)
		a.Coverage = coverages(t, onHosts, with()...)
		a.Interfaces = announced(t, onHosts, with()...)
	})
	return a, err
}

// maxInterfaces bounds the list for a site that announces a feed on every page.
const maxInterfaces = 10

func noteInterface(t *tx, found facts.Announced) {
	key := frontier.Key(found.URL)
	t.exec(`INSERT INTO interfaces (host, key, url, kind, seen_at) SELECT ?, ?, ?, ?, ?
		WHERE (SELECT count(*) FROM interfaces WHERE host = ? AND key <> ?) < ?
		ON CONFLICT (host, key) DO UPDATE SET seen_at = excluded.seen_at`,
		found.Host, key, found.URL, found.Kind, t.now(), found.Host, key, maxInterfaces)
}

func announced(t *tx, onHosts string, args ...any) (list []facts.Announced) {
	for scan := range t.rows(`SELECT host, url, kind FROM interfaces WHERE `+onHosts+` ORDER BY host, key`, args...) {
		var found facts.Announced
		scan(&found.Host, &found.URL, &found.Kind)
		list = append(list, found)
	}
	return list
}
