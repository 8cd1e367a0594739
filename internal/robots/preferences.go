package robots

import (
	"strings"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Preference is a Content-Usage or Content-Signal line that covers a URL.
type Preference struct {
	Statement  string // the value after the optional path, such as "train-ai=n"
	PathLength int    // the longer, the more specific; 0 without a path
	Rule       string // the line's text
	Line       int
}

// ContentUsage returns this bot's Content-Usage lines that cover u, longest path first.
func (r *Rules) ContentUsage(u weburl.URL) []Preference { return r.usage.preferences(u) }

// ContentSignal returns this bot's Content-Signal lines that cover u, longest path first.
func (r *Rules) ContentSignal(u weburl.URL) []Preference { return r.signal.preferences(u) }

func (list *ruleList) preferences(u weburl.URL) (found []Preference) {
	for i := range list.patterns.Matches(u.PathQuery()) {
		r := list.rules[i]
		found = append(found, Preference{r.value, list.patterns.Length(i), r.quoted(), r.number})
	}
	return found
}

// preferenceRule moves a leading path from the line's value to its pattern.
func preferenceRule(l line) rule {
	path := ""
	if strings.HasPrefix(l.value, "/") {
		end := strings.IndexAny(l.value+" ", blanks)
		path, l.value = l.value[:end], strings.TrimLeft(l.value[end:], blanks)
	}
	return rule{l, compile(path)}
}
