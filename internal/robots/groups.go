package robots

import "strings"

// audience says whom a run of user-agent lines addresses.
type audience struct {
	own, anyone bool
}

func (a *audience) add(value, token string) {
	if rest, ok := strings.CutPrefix(value, "*"); ok {
		a.anyone = a.anyone || rest == "" || strings.ContainsAny(rest[:1], blanks)
		return
	}
	// "FooBot/1.0" names FooBot: the name ends with the token alphabet.
	end := strings.IndexFunc(value+" ", func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && r != '-' && r != '_'
	})
	a.own = a.own || end > 0 && strings.EqualFold(value[:end], token)
}

// record is a line other than a user-agent line, with its two audiences.
type record struct {
	line
	// group is the RFC 9309 group, whose user-agent lines only Allow and Disallow end.
	group *audience
	// above is the user-agent lines directly above, to which extensions are bound.
	above audience
	// ungrouped is set ahead of the first user-agent line.
	ungrouped bool
}

// readRecords also reports whether any group names token.
func readRecords(text, token string) (records []record, named bool) {
	var (
		group                  = new(audience)
		above                  audience
		groupEnded, aboveEnded bool
		ungrouped              = true
	)
	for l := range lines(text) {
		if l.key != keyUserAgent {
			records = append(records, record{l, group, above, ungrouped})
			groupEnded = groupEnded || l.key == keyAllow || l.key == keyDisallow
			aboveEnded = aboveEnded || l.key != keySitemap
			continue
		}
		if groupEnded {
			group = new(audience)
		}
		if aboveEnded {
			above = audience{}
		}
		groupEnded, aboveEnded, ungrouped = false, false, false
		group.add(l.value, token)
		above.add(l.value, token)
		named = named || group.own
	}
	return records, named
}

// includes applies the choice of group: the bot's own if it is named, else *.
func (a audience) includes(named bool) bool {
	return a.own || a.anyone && !named
}
