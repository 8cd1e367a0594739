package robots

import (
	"bytes"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/galateo-crawler/galateo/internal/excerpt"
)

type key int

const (
	keyUserAgent key = iota + 1
	keyAllow
	keyDisallow
	keyCrawlDelay
	keySitemap
	keyLicense
	keyContentUsage
	keyContentSignal
)

// keys includes the misspellings that are common enough for site owners to rely on.
var keys = map[string]key{
	"user-agent": keyUserAgent, "useragent": keyUserAgent, "user agent": keyUserAgent,
	"allow":    keyAllow,
	"disallow": keyDisallow, "dissallow": keyDisallow, "dissalow": keyDisallow,
	"disalow": keyDisallow, "diasllow": keyDisallow, "disallaw": keyDisallow,
	"crawl-delay": keyCrawlDelay, "crawldelay": keyCrawlDelay,
	"sitemap": keySitemap, "site-map": keySitemap,
	"license":        keyLicense,
	"content-usage":  keyContentUsage,
	"content-signal": keyContentSignal,
}

const blanks = " \t\v\f"

// line is a line with a known key.
type line struct {
	key    key
	value  string
	text   string // without its comment
	number int
}

func (l line) quoted() string { return excerpt.Of(l.text, 500) }

// decode returns the text that counts. A line that the size limit cuts is
// dropped, since a shortened Allow permits too much.
func decode(body []byte) string {
	if len(body) > MaxSize {
		body = body[:bytes.LastIndexAny(body[:MaxSize+1], "\r\n")+1]
	}
	// Decoding replaces what it cannot read and does not fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), body)
	// Files with a damaged byte order mark exist, and their first line counts.
	return strings.TrimPrefix(strings.TrimPrefix(string(text), "\xEF\xBB"), "\xEF")
}

func lines(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		number := 0
		for raw := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
			number++
			raw, _, _ = strings.Cut(raw, "#")
			raw = strings.Trim(raw, blanks+"\n")
			if key, value := splitLine(raw); key != 0 && !yield(line{key, value, raw, number}) {
				return
			}
		}
	}
}

// splitLine also reads a line of exactly two words that lacks its colon.
func splitLine(text string) (key, string) {
	name, value, _ := strings.Cut(text, ":")
	if k := keys[strings.ToLower(strings.TrimRight(name, blanks))]; k != 0 && name != text {
		return k, strings.TrimLeft(value, blanks)
	}
	if words := strings.Fields(text); len(words) == 2 {
		return keys[strings.ToLower(words[0])], words[1]
	}
	return 0, ""
}

// AddsRestriction reports whether later has a restricting line that earlier has not.
func AddsRestriction(earlier, later []byte) bool {
	known := map[string]bool{}
	for l := range lines(decode(earlier)) {
		known[l.text] = true
	}
	for l := range lines(decode(later)) {
		restricts := l.key == keyDisallow || l.key == keyCrawlDelay || l.key == keyContentUsage || l.key == keyContentSignal
		if restricts && l.value != "" && !known[l.text] {
			return true
		}
	}
	return false
}
