// Package robots reads robots.txt by RFC 9309 and says which line decides on a
// URL. It does no I/O.
package robots

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// MaxSize is how many bytes of a file count. Give Parse at least one byte more,
// if there is one, so that it can tell a cut line from a whole one.
const MaxSize = 512 << 10

// maxDelay stands for any longer Crawl-delay, and leaves room for arithmetic.
const maxDelay = 100 * 365 * 24 * time.Hour

// dottedPath captures the path and query of a URL that may have a dot segment.
var dottedPath = regexp.MustCompile(`^(?:[^/]*//)?[^/?#]*((?:/[^?#]*)?/\.[^#]*)`)

// Rules is what one robots.txt says to one bot. It is safe for concurrent use.
type Rules struct {
	access, usage, signal ruleList
	crawlDelay            time.Duration
	sitemaps, licenses    []string
	truncated             bool
}

// Verdict is the answer for one URL. Rule and Line are zero if no line decided.
type Verdict struct {
	Allowed bool
	Rule    string // the deciding line's text, without its comment
	Line    int    // its number, from 1
}

// Parse reads the rules for the bot named token. Lines that do not parse are
// skipped, and an empty body allows everything.
func Parse(body []byte, token string) *Rules {
	records, named := readRecords(decode(body), token)
	var access, usage, signal []rule
	var ownDelays, sharedDelays []time.Duration
	var sitemaps, licenses, globalLicenses []string
	for _, rec := range records {
		inGroup, below := rec.group.includes(named), rec.above.includes(named)
		switch {
		case (rec.key == keyAllow || rec.key == keyDisallow) && inGroup && rec.value != "":
			access = append(access, rule{rec.line, compile(rec.value)})
		case rec.key == keyContentUsage && below:
			usage = append(usage, preferenceRule(rec.line))
		case rec.key == keyContentSignal && below:
			signal = append(signal, preferenceRule(rec.line))
		case rec.key == keyCrawlDelay && rec.above.own:
			ownDelays = appendDelay(ownDelays, rec.value)
		case rec.key == keyCrawlDelay && rec.above.anyone && inGroup:
			sharedDelays = appendDelay(sharedDelays, rec.value)
		case rec.key == keySitemap:
			sitemaps = append(sitemaps, rec.value)
		case rec.key == keyLicense && below:
			licenses = append(licenses, rec.value)
		case rec.key == keyLicense && rec.ungrouped:
			globalLicenses = append(globalLicenses, rec.value)
		}
	}
	if ownDelays == nil {
		ownDelays = sharedDelays
	}
	if licenses == nil {
		licenses = globalLicenses
	}
	return &Rules{
		access: newRuleList(access), usage: newRuleList(usage), signal: newRuleList(signal),
		crawlDelay: slices.Max(append(ownDelays, 0)),
		sitemaps:   sitemaps, licenses: absoluteURLs(licenses),
		truncated: len(body) > MaxSize,
	}
}

// Check says whether u may be fetched.
func (r *Rules) Check(u weburl.URL) Verdict { return r.CheckPath(u.PathQuery()) }

// CheckPath is Check for a path and query whose dot segments are resolved.
func (r *Rules) CheckPath(pathQuery string) Verdict {
	if weburl.MatchForm(pathQuery) == "/robots.txt" {
		return Verdict{Allowed: true}
	}
	for i := range r.access.patterns.Matches(pathQuery) {
		decider := r.access.rules[i]
		return Verdict{Allowed: decider.key == keyAllow, Rule: decider.quoted(), Line: decider.number}
	}
	return Verdict{Allowed: true}
}

// CheckRaw is Check for a URL as typed, or a path that starts with /. One
// with dot segments must be allowed both as written and with them resolved.
func (r *Rules) CheckRaw(rawURL string) (Verdict, error) {
	if rawURL = strings.TrimSpace(rawURL); strings.HasPrefix(rawURL, "/") {
		rawURL = "http://path.invalid" + rawURL
	}
	u, err := weburl.Parse(rawURL)
	if errors.Is(err, weburl.ErrScheme) {
		u, err = weburl.ParseTyped(rawURL)
	}
	if err != nil {
		return Verdict{}, err
	}
	verdict := r.Check(u)
	if written := dottedPath.FindStringSubmatch(rawURL); verdict.Allowed && written != nil {
		if asWritten := r.CheckPath(written[1]); !asWritten.Allowed {
			return asWritten, nil
		}
	}
	return verdict, nil
}

// CrawlDelay returns the pause asked of this bot, or 0. It saturates at 100 years.
func (r *Rules) CrawlDelay() time.Duration { return r.crawlDelay }

// Sitemaps returns the URLs of the Sitemap lines, each once. Relative ones are
// resolved against origin, which is any URL there.
func (r *Rules) Sitemaps(origin weburl.URL) []weburl.URL {
	root, _ := origin.Resolve("/")
	return resolved(root, r.sitemaps)
}

// Licenses returns the URLs of the RSL documents that concern this bot.
func (r *Rules) Licenses() []string { return slices.Clone(r.licenses) }

// Truncated reports whether the file was longer than MaxSize.
func (r *Rules) Truncated() bool { return r.truncated }

type rule struct {
	line
	pattern *pattern
}

// ruleList holds rules by precedence: longest first, Allow ahead of its equals.
type ruleList struct {
	rules    []rule
	patterns Patterns
}

func newRuleList(rules []rule) ruleList {
	slices.SortFunc(rules, func(a, b rule) int {
		return cmp.Or(len(b.pattern.text)-len(a.pattern.text), int(a.key-b.key), a.number-b.number)
	})
	list := ruleList{rules: rules}
	for _, r := range rules {
		list.patterns.add(r.pattern)
	}
	return list
}

// appendDelay appends value if it is a non-negative decimal number of seconds.
func appendDelay(delays []time.Duration, value string) []time.Duration {
	seconds, err := strconv.ParseFloat(value, 64)
	switch {
	case strings.Trim(value, "0123456789.eE+") != "" || errors.Is(err, strconv.ErrSyntax):
		return delays
	case seconds >= maxDelay.Seconds():
		return append(delays, maxDelay)
	}
	return append(delays, time.Duration(math.Round(seconds*float64(time.Second))))
}

func absoluteURLs(values []string) (urls []string) {
	for _, u := range resolved(weburl.URL{}, values) {
		urls = append(urls, u.String())
	}
	return urls
}

func resolved(base weburl.URL, values []string) (urls []weburl.URL) {
	seen := map[weburl.URL]bool{}
	for _, value := range values {
		if u, err := base.Resolve(value); err == nil && value != "" && !seen[u] {
			seen[u] = true
			urls = append(urls, u)
		}
	}
	return urls
}
