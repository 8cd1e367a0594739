package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// RuleFiles holds each origin's robots.txt and tdmrep.json.
type RuleFiles struct{ *core }

// delayMemory is how long the Crawl-delay of an origin that is no longer
// visited binds the host's other origins.
const delayMemory = 7 * 24 * time.Hour

const ruleFileColumns = `origin, kind, host, body, delay, failure, checked_at, hop_url, hops, hop_at, unapplied`

// Get returns the stored file of u's origin, with a zero CheckedAt if it was never read.
func (s RuleFiles) Get(ctx context.Context, u weburl.URL, kind frontier.Kind) (file politeness.RuleFile, err error) {
	file = politeness.RuleFile{Origin: u.Origin(), Host: u.Host(), Kind: kind}
	err = s.read(ctx, func(t *tx) {
		if stored := loadRuleFiles(t, `origin = ? AND kind = ?`, file.Origin, kind); len(stored) > 0 {
			file = stored[0]
		}
	})
	return file, err
}

// Unapplied returns a host's files by which its stored pages are still to be judged.
func (s RuleFiles) Unapplied(ctx context.Context, host string) (files []politeness.RuleFile, err error) {
	err = s.read(ctx, func(t *tx) { files = loadRuleFiles(t, `host = ? AND unapplied`, host) })
	return files, err
}

// Applied records that they have been, unless the file was read again meanwhile.
func (s RuleFiles) Applied(ctx context.Context, file politeness.RuleFile) error {
	return s.write(ctx, func(t *tx) {
		t.exec(`UPDATE rule_files SET unapplied = FALSE WHERE origin = ? AND kind = ? AND checked_at = ?`, file.Origin, file.Kind, file.CheckedAt)
	})
}

func loadRuleFiles(t *tx, condition string, args ...any) (files []politeness.RuleFile) {
	for scan := range t.rows(`SELECT `+ruleFileColumns+` FROM rule_files WHERE `+condition, args...) {
		var f politeness.RuleFile
		scan(&f.Origin, &f.Kind, &f.Host, &f.Body, &f.Delay, &f.Failure, &f.CheckedAt, &f.HopURL, &f.Hops, &f.HopAt, &f.Unapplied)
		files = append(files, f)
	}
	return files
}

// saveRuleFile stores a file, and the Crawl-delay that follows for its host, which is locked.
func saveRuleFile(t *tx, file politeness.RuleFile) {
	t.exec(`INSERT INTO rule_files (`+ruleFileColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (origin, kind) DO UPDATE SET body = excluded.body, delay = excluded.delay, failure = excluded.failure,
		checked_at = excluded.checked_at, hop_url = excluded.hop_url, hops = excluded.hops, hop_at = excluded.hop_at,
		unapplied = rule_files.unapplied OR excluded.unapplied`,
		file.Origin, file.Kind, file.Host, file.Body, file.Delay, shorten(file.Failure), file.CheckedAt, file.HopURL, file.Hops, file.HopAt, file.Unapplied)
	if file.Kind != frontier.Robots || file.Failure != "" || !file.HopURL.IsZero() {
		return
	}
	t.exec(`UPDATE hosts SET crawl_delay = (SELECT coalesce(max(delay), 0) FROM rule_files WHERE host = ? AND checked_at > ?) WHERE host = ?`,
		file.Host, t.now().Add(-delayMemory), file.Host)
	t.exec(`INSERT INTO robots_versions (host, origin, since, body) SELECT host, origin, checked_at, body FROM rule_files f
		WHERE origin = ? AND kind = 'robots' AND NOT EXISTS (SELECT 1 FROM robots_versions v
		WHERE id = (SELECT max(id) FROM robots_versions WHERE host = f.host AND origin = f.origin) AND (v.body = f.body OR
		coalesce(length(v.body), 0) + coalesce(length(f.body), 0) = 0))`, file.Origin)
}

// RobotsVersion is a robots.txt as it was in force from Since.
type RobotsVersion struct {
	Origin string    `json:"origin"`
	Since  time.Time `json:"since"`
	Text   string    `json:"text"`
}

// InForce returns the robots.txt files of a host that were in force at any time from
// since and before before, oldest first. A zero time sets no bound.
func (s RuleFiles) InForce(ctx context.Context, host string, since, before time.Time) (versions []RobotsVersion, err error) {
	var w where
	w.add(true, `host = ?`, host)
	w.add(!before.IsZero(), `since < ?`, before)
	w.add(true, `NOT EXISTS (SELECT 1 FROM robots_versions later WHERE later.host = v.host AND later.origin = v.origin
		AND later.id > v.id AND later.since <= ?)`, since)
	err = s.read(ctx, func(t *tx) {
		for scan := range t.rows(`SELECT origin, since, body FROM robots_versions v`+w.String()+`ORDER BY id`, w.args...) {
			var version RobotsVersion
			var body []byte
			scan(&version.Origin, &version.Since, &body)
			version.Text = cleanText(string(body))
			versions = append(versions, version)
		}
	})
	return versions, err
}

// RobotsFailure is a robots.txt that could not be read when it was last asked for.
type RobotsFailure struct {
	Origin string    `json:"origin"`
	At     time.Time `json:"at"`
	Why    string    `json:"why"`
}

// Unreadable returns a host's origins that are closed for want of their robots.txt.
func (s RuleFiles) Unreadable(ctx context.Context, host string) (failures []RobotsFailure, err error) {
	err = s.read(ctx, func(t *tx) {
		for _, file := range loadRuleFiles(t, `host = ? AND kind = 'robots' AND failure <> '' ORDER BY origin`, host) {
			failures = append(failures, RobotsFailure{file.Origin, file.CheckedAt, file.Failure})
		}
	})
	return failures, err
}
