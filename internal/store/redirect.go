package store

import (
	"context"
	"strings"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var redirectTable = &table{name: "redirects", columns: "url, host, target, at", upsert: true}

// noteRedirect keeps a redirect where it is found without a search of the log.
func noteRedirect(t *tx, lease politeness.Lease, answer politeness.Answer) {
	target, found := strings.CutPrefix(answer.Detail, "to ")
	if found && lease.Kind != frontier.Robots && lease.Kind != frontier.TDMRep && frontier.Key(lease.URL) == lease.URL.String() {
		t.insert(redirectTable, lease.URL, lease.URL.Host(), target, lease.At)
	}
}

// Redirects returns where URLs on some hosts led, unless they have been read since.
func (s Log) Redirects(ctx context.Context, hosts []string) (targets map[weburl.URL]weburl.URL, err error) {
	targets = map[weburl.URL]weburl.URL{}
	if len(hosts) == 0 {
		return targets, nil
	}
	err = s.read(ctx, func(t *tx) {
		for scan := range t.rows(`SELECT url, target FROM redirects r WHERE host IN (?)
			AND NOT EXISTS (SELECT 1 FROM pages WHERE key = r.url AND checked_at > r.at AND outcome <> 'redirected')`, hosts) {
			var from weburl.URL
			var to string
			scan(&from, &to)
			if target, err := weburl.Parse(to); err == nil {
				targets[from] = target
			}
		}
	})
	return targets, err
}
