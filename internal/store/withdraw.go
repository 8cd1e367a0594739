package store

import (
	"context"
	"iter"
	"slices"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Withdrawals hides pages and hosts at once, and then sweeps them in bounded steps.
type Withdrawals struct{ *core }

// Address is a page, and the one that it stands and falls with.
type Address struct {
	Key         string
	URL, Parent weburl.URL
}

// Addresses returns a host's pages, unless onlyAbroad is set, and the pages on
// other hosts that fall with one of them. A rendered page also stands under the URL
// of each of its sources on the host.
func (s Withdrawals) Addresses(ctx context.Context, host string, onlyAbroad bool) (list []Address, err error) {
	err = s.read(ctx, func(t *tx) {
		ask := func(condition string, args ...any) {
			t.later(func(scan scanner) {
				var a Address
				if scan(&a.Key, &a.URL, &a.Parent); a.URL.Host() == host || a.Parent.Host() == host {
					list = append(list, a)
				}
			}, `SELECT key, url, parent FROM pages WHERE `+condition, args...)
		}
		for _, source := range loadSources(t, `s.host = ?`, host) {
			list = append(list, Address{Key: source.Page, URL: source.URL})
		}
		if !onlyAbroad {
			ask(`host = ?`, host)
		}
		for _, scheme := range []string{"http://", "https://"} {
			for _, name := range []string{host, "www." + host, "[" + host} {
				// A port, a path or a bracket follows, and each sorts before "^".
				ask(`parent > ? AND parent < ? AND parent <> '' AND host <> ?`, scheme+name, scheme+name+"^", host)
			}
		}
	})
	return list, err
}

// Hide takes pages out of every output, with those that fall with them. It returns
// the hosts that have something to sweep.
func (s Withdrawals) Hide(ctx context.Context, keys []string, why reason.Reason) (hosts []string, err error) {
	for chunk := range slices.Chunk(keys, 2*sweepRows) {
		var touched []string
		err := s.write(ctx, func(t *tx) {
			for _, host := range column[string](t, `SELECT DISTINCT host FROM pages WHERE key IN (?) ORDER BY host`, chunk) {
				outdate(t, host)
			}
			touched = hide(t, chunk, why)
		})
		if hosts = append(hosts, touched...); err != nil {
			return nil, err
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts), nil
}

// outdate locks a host, and makes a response that is in flight there come to nothing.
func outdate(t *tx, host string) {
	t.exec(`UPDATE hosts SET version = version + 1 WHERE host = ?`, host)
}

// onHidden lets a reason to erase go before any other.
const onHidden = ` ON CONFLICT (key) DO UPDATE SET reason = CASE WHEN ? THEN excluded.reason ELSE hidden.reason END`

func hide(t *tx, keys []string, why reason.Reason) (hosts []string) {
	for keys := range withDependants(t, keys) {
		hosts = append(hosts, column[string](t, `INSERT INTO hidden (key, host, reason) SELECT key, host, ? FROM pages WHERE key IN (?)`+
			onHidden+` RETURNING host`, why, keys, facts.FateOf(why) == facts.Erase)...)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// withDependants yields keys, and then level by level those of the pages that fall with them.
func withDependants(t *tx, keys []string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		// An alternate of a stand-in of a page is as deep as it goes.
		for level := 0; level < 3 && len(keys) > 0 && yield(keys); level++ {
			keys = column[string](t, `SELECT key FROM pages WHERE parent IN (?) AND parent <> ''`, keys)
		}
	}
}

// HideHost takes all of a host's own pages out of every output, to be erased, and
// puts that on record if the decision has a Detail.
func (s Withdrawals) HideHost(ctx context.Context, d Decision) error {
	return s.write(ctx, func(t *tx) {
		lockHost(t, d.Host)
		t.exec(`UPDATE hosts SET version = version + 1, last_error = '', coverage = '', opted_out = opted_out OR ? WHERE host = ?`, d.Reason == reason.OptedOut, d.Host)
		t.exec(`INSERT INTO hidden (key, host, reason) VALUES (?, ?, ?)`+onHidden, d.Host, d.Host, d.Reason, d.Reason == reason.OptedOut)
		t.exec(`DELETE FROM interfaces WHERE host = ?`, d.Host)
		t.exec(`DELETE FROM seeds WHERE host = ?`, d.Host)
		t.exec(`DELETE FROM rule_runs WHERE host = ? AND NOT matched`, d.Host)
		if d.Detail != "" {
			logDecision(t, d)
		}
	})
}

// Backlog returns the hosts with an unfinished withdrawal or import.
func (s Withdrawals) Backlog(ctx context.Context) (hosts []string, err error) {
	err = s.read(ctx, func(t *tx) {
		hosts = column[string](t, `SELECT host FROM hidden UNION SELECT host FROM import_steps UNION SELECT host FROM rule_files WHERE unapplied`)
	})
	return hosts, err
}

// IsSmall reports whether what a host has to sweep and to drain takes a few steps at most.
func (s Withdrawals) IsSmall(ctx context.Context, host string) (small bool, err error) {
	const pages = `(SELECT key FROM hidden WHERE host = ? UNION ALL SELECT p.key FROM hidden h JOIN pages p ON p.host = h.key WHERE h.key = ?)`
	err = s.read(ctx, func(t *tx) {
		small = !t.row(`SELECT 1 FROM `+pages+` pages LIMIT 1 OFFSET ?`, host, host, sweepPages)(new(int)) &&
			!t.row(`SELECT 1 FROM changes WHERE host = ? AND page IN `+pages+` LIMIT 1 OFFSET ?`, host, host, host, 2*sweepRows)(new(int)) &&
			!t.row(`SELECT 1 FROM host_crawls WHERE host = ? AND NOT done AND queued - settled > ?`, host, 2*sweepRows)(new(int))
	})
	return small, err
}

// Outdate makes a response that is in flight at a host come to nothing.
func (s Hosts) Outdate(ctx context.Context, host string) error {
	return s.write(ctx, func(t *tx) { outdate(t, host) })
}
