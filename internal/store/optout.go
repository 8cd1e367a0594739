package store

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// OptOut is one entry of the register, which only ever grows.
type OptOut struct {
	ID     string
	Target weburl.Target
	By     string
	Reason string
	// How names the way in: "cli", "signal" or "console".
	How string
	At  time.Time
}

// Coverage says in words what an opt-out of target covers.
func Coverage(target weburl.Target) string {
	hosts := target.Host + " and its subdomains"
	if _, err := netip.ParseAddr(target.Host); err == nil {
		hosts = target.Host
	}
	if target.Path == "" {
		return "all of " + hosts
	}
	return "the paths starting with " + target.Path + " on " + hosts
}

// Confirmation returns words that staff can paste into their reply to the owner.
func (o OptOut) Confirmation(bot string) string {
	return fmt.Sprintf("As of %s, %s no longer requests anything that this opt-out covers: %s. "+
		"The data it had collected there is withdrawn. The opt-out is permanent; its reference is %s.",
		o.At.UTC().Format("2 January 2006, 15:04 UTC"), bot, Coverage(o.Target), o.ID)
}

// OptOuts are entries of the register.
type OptOuts []OptOut

// Covering returns an entry that covers u.
func (list OptOuts) Covering(u weburl.URL) (OptOut, bool) {
	for _, optOut := range list {
		if optOut.Target.Covers(u) {
			return optOut, true
		}
	}
	return OptOut{}, false
}

// WholeSite returns an entry that covers every path of its hosts.
func (list OptOuts) WholeSite() (OptOut, bool) {
	for _, optOut := range list {
		if optOut.Target.Path == "" {
			return optOut, true
		}
	}
	return OptOut{}, false
}

func (t *Tx) loadOptOuts(condition string, args ...any) (list OptOuts) {
	for scan := range t.rows(`SELECT id, host, path, who, reason, how, at FROM opt_outs `+condition+` ORDER BY at, id`, args...) {
		var o OptOut
		scan(&o.ID, &o.Target.Host, &o.Target.Path, &o.By, &o.Reason, &o.How, &o.At)
		list = append(list, o)
	}
	return list
}

// optOuts returns the entries for a host and the domains above it.
func (t *Tx) optOuts(host string) OptOuts {
	return t.loadOptOuts(`WHERE host IN (?)`, weburl.Domains(host))
}

// OptOuts returns the entries that concern a host, or all if host is empty.
func (s *Store) OptOuts(ctx context.Context, host string) (list OptOuts, err error) {
	err = s.read(ctx, func(t *Tx) {
		if host == "" {
			list = t.loadOptOuts("")
		} else {
			list = t.optOuts(host)
		}
	})
	return list, err
}

// AddOptOuts records entries and withdraws what they cover. When it returns,
// they are on disk and no request to what they cover can start. An entry whose
// ID and target are in the register already is left out of added; a missing ID
// or time is filled in.
func (s *Store) AddOptOuts(ctx context.Context, entries ...OptOut) (added OptOuts, err error) {
	err = s.write(ctx, func(t *Tx) {
		added = nil
		for _, o := range entries {
			if o.ID == "" {
				o.ID = newID()
			}
			if o.At.IsZero() {
				o.At = t.Now()
			}
			known := t.loadOptOuts(`WHERE id = ?`, o.ID)
			if len(known) > 0 && known[0].Target != o.Target {
				// A copied line with a new target is a new opt-out, and must not get lost.
				o.ID = Digest(o.ID, o.Target.String())
				known = t.loadOptOuts(`WHERE id = ?`, o.ID)
			}
			if len(known) > 0 {
				continue
			}
			t.exec(`INSERT INTO opt_outs (id, host, path, who, reason, how, at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
				o.ID, o.Target.Host, o.Target.Path, o.By, o.Reason, o.How, o.At)
			t.exec(`INSERT INTO opt_outs_to_apply (id) VALUES (?)`, o.ID)
			added = append(added, o)
		}
	})
	if err != nil {
		return nil, err
	}
	leasesExpired := time.After(SendWindow)
	err = s.ApplyOptOuts(ctx)
	<-leasesExpired
	return added, err
}

// ApplyOptOuts stops and withdraws what recorded opt-outs cover. The gate
// needs none of this; workers call it too, in case a command died half-way.
func (s *Store) ApplyOptOuts(ctx context.Context) error {
	var pending OptOuts
	err := s.read(ctx, func(t *Tx) { pending = t.loadOptOuts(`WHERE id IN (SELECT id FROM opt_outs_to_apply)`) })
	for _, optOut := range pending {
		if err == nil {
			err = s.applyOptOut(ctx, optOut)
		}
	}
	return err
}

func (s *Store) applyOptOut(ctx context.Context, optOut OptOut) error {
	var hosts []string
	if err := s.read(ctx, func(t *Tx) { hosts = t.hostsUnder(optOut.Target.Host) }); err != nil {
		return err
	}
	for _, host := range hosts {
		if err := s.write(ctx, func(t *Tx) { t.stopHost(host, optOut.Target) }); err != nil {
			return err
		}
	}
	return s.write(ctx, func(t *Tx) {
		t.pruneSchedules(optOut.Target)
		t.exec(`DELETE FROM opt_outs_to_apply WHERE id = ?`, optOut.ID)
	})
}

// hostsUnder returns the known hosts that are the domain or lie below it.
func (t *Tx) hostsUnder(domain string) []string {
	hosts := column[string](t, `SELECT host FROM hosts WHERE host = ? OR host LIKE ? ORDER BY host`, domain, "%."+domain)
	return slices.DeleteFunc(hosts, func(host string) bool { return !slices.Contains(weburl.Domains(host), domain) })
}

func (t *Tx) stopHost(host string, target weburl.Target) {
	t.lockHost(host)
	// The new version makes a response that is in flight come to nothing.
	t.exec(`UPDATE hosts SET version = version + 1, opted_out = opted_out OR ? WHERE host = ?`, target.Path == "", host)
	t.WithdrawWhere(host, func(u weburl.URL) reason.Reason {
		if target.Covers(u) {
			return reason.OptedOut
		}
		return ""
	})
	if target.Path != "" {
		return
	}
	const open = `SELECT id FROM shares WHERE host = ? AND NOT done`
	t.exec(`INSERT INTO log (at, host, crawl, kind, url, requested, outcome, detail)
		SELECT ?, s.host, s.crawl, f.kind, f.url, FALSE, 'opted_out', ? FROM shares s JOIN frontier f ON f.share = s.id
		WHERE s.host = ? AND NOT s.done AND f.outcome = ''`, t.Now(), target.String(), host)
	t.exec(`UPDATE frontier SET outcome = 'opted_out' WHERE outcome = '' AND share IN (`+open+`)`, host)
	t.exec(`UPDATE shares SET done = TRUE, settled = queued WHERE host = ? AND NOT done`, host)
	t.exec(`DELETE FROM interfaces WHERE host = ?`, host)
	t.wake(host)
}

// Impact is what an opt-out stops, and what it leaves.
type Impact struct {
	Hosts     []string `json:"hosts"`
	Pages     int      `json:"pages"`
	Records   int      `json:"records"`
	Offers    int      `json:"offers"`
	Crawls    []string `json:"crawls"`
	Schedules []string `json:"schedules"`
	// StillCrawled are the hosts of the same registered domain that stay open,
	// in whole or in part.
	StillCrawled []string `json:"still_crawled"`
}

// OptOutImpact works out what opting target out would do, and changes nothing.
func (s *Store) OptOutImpact(ctx context.Context, target weburl.Target) (impact Impact, err error) {
	err = s.read(ctx, func(t *Tx) {
		for _, host := range t.hostsUnder(weburl.RegistrableDomain(target.Host)) {
			if _, stopped := t.optOuts(host).WholeSite(); stopped {
				continue
			}
			if !target.CoversHost(host) || target.Path != "" {
				impact.StillCrawled = append(impact.StillCrawled, host)
			}
			if target.CoversHost(host) {
				t.countImpact(&impact, host, target)
			}
		}
		for _, schedule := range t.schedules() {
			if slices.ContainsFunc(schedule.Seeds, target.Covers) {
				impact.Schedules = append(impact.Schedules, schedule.ID)
			}
		}
	})
	slices.Sort(impact.Crawls)
	impact.Crawls = slices.Compact(impact.Crawls)
	return impact, err
}

func (t *Tx) countImpact(impact *Impact, host string, target weburl.Target) {
	impact.Hosts = append(impact.Hosts, host)
	impact.Crawls = append(impact.Crawls, column[string](t, `SELECT crawl FROM shares WHERE host = ? AND NOT done`, host)...)
	for scan := range t.rows(`SELECT url, (SELECT count(*) FROM records WHERE page = p.key), (SELECT count(*) FROM offers WHERE page = p.key)
		FROM pages p WHERE host = ? AND has_data`, host) {
		var u weburl.URL
		var records, offers int
		if scan(&u, &records, &offers); target.Covers(u) {
			impact.Pages, impact.Records, impact.Offers = impact.Pages+1, impact.Records+records, impact.Offers+offers
		}
	}
}
