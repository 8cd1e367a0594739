package webhook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/profile"
)

var wording = map[profile.EventKind]string{
	profile.OfferAdded: "offer added", profile.OfferChanged: "offer changed", profile.OfferWithdrawn: "offer withdrawn",
	profile.EntityAdded: "entity added", profile.EntityChanged: "entity changed", profile.EntityWithdrawn: "entity withdrawn",
	profile.HeldOffer: "offer held for review", profile.StaleOffer: "offer stale", profile.LostOffers: "verified offers lost",
	profile.BlockedHost: "bot blocked", profile.FailedHost: "crawl failed", profile.BrokenPage: "page broken",
	profile.UnmatchedRule: "rule never matched", profile.UnreadHours: "opening hours unreadable", profile.NewInterface: "interface announced",
}

// Text sums events up in one line: a few by name, more by their numbers.
func Text(events []Event) string {
	const mostNamed = 3
	var parts []string
	if len(events) <= mostNamed {
		for _, e := range events {
			parts = append(parts, e.text())
		}
		return strings.Join(parts, "; ")
	}
	var kinds []profile.EventKind
	var hosts []string
	counts := map[profile.EventKind]int{}
	for _, e := range events {
		if counts[e.Type]++; counts[e.Type] == 1 {
			kinds = append(kinds, e.Type)
		}
		if e.Host != "" && !slices.Contains(hosts, e.Host) {
			hosts = append(hosts, e.Host)
		}
	}
	for _, kind := range kinds {
		parts = append(parts, fmt.Sprintf("%d × %s", counts[kind], wording[kind]))
	}
	if len(hosts) > mostNamed {
		hosts = []string{fmt.Sprintf("%d hosts", len(hosts))}
	}
	return onHosts(hosts...) + strings.Join(parts, ", ")
}

func (e Event) text() string {
	price := func(reading []byte) string {
		return strings.TrimSpace(gjson.GetBytes(reading, "currency").Str + " " + gjson.GetBytes(reading, "price").Str)
	}
	prices := price(e.New)
	if old := price(e.Old); old != "" && old != prices {
		prices = old + " → " + prices
	}
	text := onHosts(e.Host) + wording[e.Type]
	for _, detail := range []string{cmp.Or(e.Name, gjson.GetBytes(e.New, "name").Str), prices, strings.ReplaceAll(e.Reason, "_", " ")} {
		if detail != "" {
			text += ", " + inert(detail)
		}
	}
	return text
}

func onHosts(hosts ...string) string {
	if len(hosts) == 0 || hosts[0] == "" {
		return ""
	}
	return strings.Map(widen, strings.Join(hosts, ", ")) + ": "
}

// inert keeps a site's text from becoming a mention, link, command or formatting
// in a chat room. They escape in different ways, so look-alikes take the place of
// their marks, and of a dot as in a host name.
func inert(text string) string {
	chars := []rune(strings.Join(strings.Fields(excerpt.Of(text, 120)), " "))
	for i, r := range chars {
		if chars[i] = widen(r); r == '.' && i+1 < len(chars) && unicode.IsLetter(chars[i+1]) {
			chars[i] = '\u2024'
		}
	}
	return string(chars)
}

func widen(r rune) rune {
	if strings.ContainsRune("<>&@#*_~`[]|\\:/$", r) {
		return r - '!' + '！'
	}
	return r
}
