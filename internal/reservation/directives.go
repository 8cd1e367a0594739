package reservation

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"

	"github.com/galateo-crawler/galateo/internal/header"
)

// anyBot as a token keeps the directives for every crawler.
const anyBot = "*"

// Past these limits a directive for some crawler is kept as one for all, so
// that the list stays short and loses no restriction. Only anyBot can reach them.
const (
	maxDirectives = 256
	maxNameBytes  = 100
)

const unavailableAfter = "unavailable_after"

// restrictions has the directives that restrict this crawler. The others
// (noimageai, nosnippet) concern images and excerpts, which it does not keep.
var restrictions = map[string]Verdict{
	"noai":     {Reserved: true, Kind: NoAI},
	"noindex":  {NoIndex: true},
	"nofollow": {NoFollow: true},
	"none":     {NoIndex: true, NoFollow: true},
}

// leadingDate finds where a date ends, as it may hold commas, spaces and colons.
var leadingDate = regexp.MustCompile(`^([A-Za-z]+, *)?(\d{4}-\d\d-\d\d|\d\d?[ -][A-Za-z]{3}[ -]\d{2,4})` +
	`([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z| ?[+-]\d\d:?\d\d| (GMT|UTC|CES?T|[ECMP][SD]T))?)?`)

type directive struct {
	bot  string // "" for all
	name string
	date time.Time // of unavailable_after
}

// directives is a set of the directives that concern token.
type directives struct {
	token string
	list  []directive
}

func (ds *directives) add(d directive) {
	switch {
	case d.bot == "*" || d.bot == metaRobots:
		d.bot = ""
	case ds.token != anyBot && d.bot != "" && !strings.EqualFold(d.bot, ds.token):
		return
	case len(ds.list) >= maxDirectives || len(d.bot) > maxNameBytes:
		d.bot = ""
	}
	i := slices.IndexFunc(ds.list, func(old directive) bool { return old.bot == d.bot && old.name == d.name })
	if i < 0 {
		ds.list = append(ds.list, d)
	} else if d.date.Before(ds.list[i].date) {
		ds.list[i] = d
	}
}

// read adds one header line or meta tag. In a header, a word before a colon
// names the crawler for what follows.
func (ds *directives) read(text string, scoped bool) {
	bot, isValue := "", false
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`,;:"'`, r) })
		if end < 0 {
			end = len(text)
		}
		if end == 0 {
			isValue = isValue && text[0] != ','
			text = text[1:]
			continue
		}
		word := strings.ToLower(text[:end])
		var hasColon bool
		text, hasColon = strings.CutPrefix(strings.TrimLeft(text[end:], " \t"), ":")
		_, restricts := restrictions[word]
		switch {
		case isValue && word == "none": // as in max-image-preview: none
		case restricts:
			ds.add(directive{bot: bot, name: word})
		case word == unavailableAfter:
			text = strings.TrimLeft(text, " \t")
			if date, ok := header.ParseTime(leadingDate.FindString(text[:min(len(text), 64)])); ok {
				ds.add(directive{bot, word, date})
			}
		case hasColon && scoped && !takesValue(word) && (word[0] >= 'a' || word[0] == '*' || word[0] == '_'):
			bot, _, _ = strings.Cut(word, "/")
		}
		isValue = takesValue(word)
	}
}

func takesValue(word string) bool {
	return word == "max-snippet" || word == "max-image-preview" || word == "max-video-preview"
}

func readXRobotsTag(lines []string, token string) []directive {
	ds := directives{token: token}
	for _, line := range lines {
		ds.read(line, true)
	}
	return ds.list
}

func readMetaRobots(contents []string) []directive {
	var ds directives
	for _, content := range contents {
		ds.read(content, false)
	}
	return ds.list
}

// readRobotsTag reads the proposed Robots-Tag header: *;nosnippet, FooBot;noindex.
func readRobotsTag(lines []string, token string) []directive {
	ds := directives{token: token}
	list, _ := httpsfv.UnmarshalList(lines) // a malformed field is ignored whole
	for _, member := range list {
		item, _ := member.(httpsfv.Item)
		bot, ok := item.Value.(httpsfv.Token)
		if !ok {
			continue
		}
		for _, name := range item.Params.Names() {
			_, restricts := restrictions[name]
			if value, _ := item.Params.Get(name); restricts && value == true {
				ds.add(directive{bot: strings.ToLower(string(bot)), name: name})
			}
		}
	}
	return ds.list
}

func (d directive) String() string {
	if d.name == unavailableAfter {
		return d.name + ": " + d.date.Format(time.RFC3339)
	}
	return d.name
}

// formatDirectives writes one line for each directive, in a header's syntax for
// one crawler and for all.
func formatDirectives(list []directive, scopedFormat, unscopedPrefix string) (lines []string) {
	for _, d := range list {
		if d.bot == "" {
			lines = append(lines, fmt.Sprint(unscopedPrefix, d))
		} else {
			lines = append(lines, fmt.Sprintf(scopedFormat, d.bot, d))
		}
	}
	return lines
}

func judgeDirectives(carrier string, list []directive, now time.Time) (v Verdict) {
	for _, d := range list {
		restriction := restrictions[d.name]
		if d.name == unavailableAfter {
			restriction.NoIndex = now.After(d.date)
		}
		restriction.Detail = carrier + ": " + d.String()
		v = v.And(restriction)
	}
	return v
}
