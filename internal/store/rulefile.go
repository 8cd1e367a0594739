package store

import (
	"bytes"
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// delayMemory is how long the Crawl-delay of an origin that is no longer
// visited binds the host's other origins.
const delayMemory = 7 * 24 * time.Hour

// RuleFile is an origin's robots.txt or tdmrep.json.
type RuleFile struct {
	Origin string
	Host   string
	Kind   Kind
	// Body is that of the last reading that worked; empty if there is no file.
	Body  []byte
	Delay time.Duration
	// Failure says why the last reading did not work, which closes the origin.
	Failure   string
	CheckedAt time.Time
	// HopURL is where a reading that was redirected at HopAt goes on.
	HopURL weburl.URL
	Hops   int
	HopAt  time.Time
}

// RuleFile returns the stored file of u's origin, with a zero CheckedAt if it
// was never read.
func (s *Store) RuleFile(ctx context.Context, u weburl.URL, kind Kind) (file RuleFile, err error) {
	file = RuleFile{Origin: u.Origin(), Host: u.Host(), Kind: kind}
	err = s.read(ctx, func(t *Tx) {
		t.row(`SELECT body, delay, failure, checked_at, hop_url, hops, hop_at FROM rule_files WHERE origin = ? AND kind = ?`, file.Origin, kind)(
			&file.Body, &file.Delay, &file.Failure, &file.CheckedAt, &file.HopURL, &file.Hops, &file.HopAt)
	})
	return file, err
}

// SaveRuleFile stores a file, and the Crawl-delay that follows for its host.
func (t *Tx) SaveRuleFile(file RuleFile) {
	t.lockHost(file.Host)
	t.exec(`INSERT INTO rule_files (origin, kind, host, body, delay, failure, checked_at, hop_url, hops, hop_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (origin, kind) DO UPDATE SET body = excluded.body, delay = excluded.delay,
		failure = excluded.failure, checked_at = excluded.checked_at, hop_url = excluded.hop_url, hops = excluded.hops, hop_at = excluded.hop_at`,
		file.Origin, file.Kind, file.Host, file.Body, file.Delay, shorten(file.Failure), file.CheckedAt, file.HopURL, file.Hops, file.HopAt)
	if file.Kind != Robots || file.Failure != "" || !file.HopURL.IsZero() {
		return
	}
	t.exec(`UPDATE hosts SET crawl_delay = (SELECT coalesce(max(delay), 0) FROM rule_files WHERE host = ? AND checked_at > ?) WHERE host = ?`,
		file.Host, t.Now().Add(-delayMemory), file.Host)
	var last []byte
	known := t.row(`SELECT body FROM robots_versions WHERE host = ? AND origin = ? ORDER BY id DESC LIMIT 1`, file.Host, file.Origin)(&last)
	if !known || !bytes.Equal(last, file.Body) {
		t.exec(`INSERT INTO robots_versions (host, origin, since, body) VALUES (?, ?, ?, ?)`, file.Host, file.Origin, t.Now(), file.Body)
	}
}

// RobotsVersion is a robots.txt as it was in force from Since.
type RobotsVersion struct {
	Origin string    `json:"origin"`
	Since  time.Time `json:"since"`
	Text   string    `json:"text"`
}

// RobotsVersions returns the robots.txt files of a host, oldest first.
func (s *Store) RobotsVersions(ctx context.Context, host string) (versions []RobotsVersion, err error) {
	err = s.read(ctx, func(t *Tx) {
		for scan := range t.rows(`SELECT origin, since, body FROM robots_versions WHERE host = ? ORDER BY id`, host) {
			var version RobotsVersion
			var body []byte
			scan(&version.Origin, &version.Since, &body)
			version.Text = cleanText(string(body))
			versions = append(versions, version)
		}
	})
	return versions, err
}
