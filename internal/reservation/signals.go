package reservation

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/header"
)

const (
	headerReservation = "Tdm-Reservation"
	headerPolicy      = "Tdm-Policy"
	headerXRobots     = "X-Robots-Tag"
	headerRobots      = "Robots-Tag"
	headerUsage       = "Content-Usage"
	headerSignal      = "Content-Signal"
	headerLink        = "Link"

	metaReservation = "tdm-reservation"
	metaPolicy      = "tdm-policy"
	metaRobots      = "robots"

	maxURLBytes = 2048
)

// RSLType is the media type of an RSL licence.
const RSLType = "application/rsl+xml"

// Meta is a meta tag of a page.
type Meta struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Signals is what a response said about the use of its content. It is stored
// with the page, so that a 304 or a change of purposes can be judged later.
// Values are condensed to their meaning, which bounds their size and loses no
// restriction.
type Signals struct {
	Header map[string][]string `json:"header,omitempty"`
	Metas  []Meta              `json:"metas,omitempty"`
}

// condensers has the headers that are kept, and how each is made short.
var condensers = map[string]func(values []string, token string) []string{
	headerReservation: func(values []string, _ string) []string { return nonEmpty(decisiveReservation(values)) },
	headerPolicy:      func(values []string, _ string) []string { return nonEmpty(lastURL(values)) },
	headerUsage:       func(values []string, _ string) []string { return nonEmpty(contentUsage.condense(values)) },
	headerSignal:      func(values []string, _ string) []string { return nonEmpty(contentSignal.condense(values)) },
	headerXRobots: func(values []string, token string) []string {
		return formatDirectives(readXRobotsTag(values, token), "%s: %s", "")
	},
	headerRobots: func(values []string, token string) []string {
		return formatDirectives(readRobotsTag(values, token), "%s;%s", "*;")
	},
	headerLink: func(values []string, _ string) []string {
		if license := rslLicense(values); license != "" {
			return []string{"<" + license + `>; rel="license"; type="` + RSLType + `"`}
		}
		return nil
	},
}

// Collect keeps those headers and meta tags that concern the bot named token.
func Collect(h http.Header, metas []Meta, token string) Signals {
	s := Signals{}.withHeaders(h, token)
	for _, name := range metaNames(token) {
		var content string
		switch values := contents(metas, name); name {
		case metaReservation:
			content = decisiveReservation(values)
		case metaPolicy:
			content = lastURL(values)
		default:
			content = strings.Join(formatDirectives(readMetaRobots(values), "", ""), ", ")
		}
		if content != "" {
			s.Metas = append(s.Metas, Meta{name, content})
		}
	}
	return s
}

// Revalidated returns the signals after a 304 with the headers h. Each header
// that it carries replaces the stored one. The others and the meta tags remain.
func (s Signals) Revalidated(h http.Header) Signals { return s.withHeaders(h, anyBot) }

func (s Signals) withHeaders(h http.Header, token string) Signals {
	kept := map[string][]string{}
	maps.Copy(kept, s.Header)
	for name, condense := range condensers {
		if values := h[name]; len(values) > 0 {
			if kept[name] = condense(values, token); len(kept[name]) == 0 {
				delete(kept, name)
			}
		}
	}
	if s.Header = kept; len(kept) == 0 {
		s.Header = nil
	}
	return s
}

// Judge says what bot may do with the page at the time now.
func (s Signals) Judge(bot Bot, now time.Time) Verdict {
	v := judgeTDM(headerReservation+": ", s.Header[headerReservation]).
		And(judgeTDM("meta "+metaReservation+": ", contents(s.Metas, metaReservation)))
	if v.Reserved {
		v.Policy = cmp.Or(lastURL(contents(s.Metas, metaPolicy)), lastURL(s.Header[headerPolicy]))
	}
	v = v.And(judgeDirectives(headerXRobots, readXRobotsTag(s.Header[headerXRobots], bot.Token), now)).
		And(judgeDirectives(headerRobots, readRobotsTag(s.Header[headerRobots], bot.Token), now))
	for _, name := range []string{metaRobots, strings.ToLower(bot.Token)} {
		v = v.And(judgeDirectives("meta "+name, readMetaRobots(contents(s.Metas, name)), now))
	}
	v = v.And(contentUsage.judgeHeader(s.Header[headerUsage], bot)).
		And(contentSignal.judgeHeader(s.Header[headerSignal], bot))
	v.License = rslLicense(s.Header[headerLink])
	return v
}

func metaNames(token string) []string {
	return slices.Compact([]string{metaReservation, metaPolicy, metaRobots, cmp.Or(strings.ToLower(token), metaRobots)})
}

func contents(metas []Meta, name string) (values []string) {
	for _, meta := range metas {
		if name != "" && strings.EqualFold(strings.TrimSpace(meta.Name), name) {
			values = append(values, meta.Content)
		}
	}
	return values
}

func rslLicense(values []string) string {
	for _, link := range header.Links(http.Header{headerLink: values}) {
		if link.Has("license") && link.Type == RSLType {
			return lastURL([]string{link.URL})
		}
	}
	return ""
}

// lastURL returns the last value that is short enough to keep whole.
func lastURL(values []string) string {
	for _, value := range slices.Backward(values) {
		if len(value) > 2*maxURLBytes {
			continue
		}
		if value = strings.TrimSpace(excerpt.Of(value, len(value))); value != "" && len(value) <= maxURLBytes {
			return value
		}
	}
	return ""
}

func nonEmpty(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}
