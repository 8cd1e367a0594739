package hours

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/extract"
)

// Properties are those that Read reads.
var Properties = []string{"openingHours", "openingHoursSpecification", "specialOpeningHoursSpecification"}

// Setting is what is known about an item from elsewhere.
type Setting struct {
	Language string // of its page
	Zone     string // the name of its time zone
	Year     int    // the present one
}

// Read returns the hours that an item states, and the values that it could not
// read, or not all of, as they are written.
func Read(item map[string]any, setting Setting) (schedule Schedule, unread []string) {
	var texts []string
	var specs [2][]map[string]any // regular and special
	for i, property := range Properties {
		for _, value := range extract.Values(item[property]) {
			if spec, ok := value.(map[string]any); ok {
				specs[i/2] = append(specs[i/2], spec)
			} else if text(value) != "" {
				texts = append(texts, text(value))
			}
		}
	}
	words := slices.Clone(texts)
	for _, spec := range slices.Concat(specs[:]...) {
		for _, day := range extract.Values(spec["dayOfWeek"]) {
			words = append(words, dayName(day))
		}
	}
	r := itemReader{specReader: specReader{dialect: dialectOf(words, setting.Language)}}
	r.zone, _ = Zone(setting.Zone)

	exceptions, regular := r.specifications(specs[1], true), r.specifications(specs[0], false)
	schedule = slices.Concat(rulesOf(exceptions, true), rulesOf(regular, false), rulesOf(r.texts(texts), false))
	if r.spoiled {
		return nil, r.unread
	}
	if !r.incomplete {
		schedule = append(schedule, unnamedDays(schedule)...)
	}
	if r.holidays {
		schedule = append(schedule, holidayRules(setting.Year)...)
	}
	for i := range schedule {
		if r.zone != nil {
			schedule[i].Zone = cmp.Or(schedule[i].Zone, r.zone.String())
		}
	}
	schedule.sort()
	return schedule, r.unread
}

type itemReader struct {
	specReader
	unread   []string
	holidays bool
	// incomplete says that something of unknown days was not read, so that a day
	// which nothing names need not be closed.
	incomplete bool
	// spoiled says that this may take back what the rest says.
	spoiled bool
}

func (r *itemReader) note(written string) { r.unread = append(r.unread, excerpt.Of(written, 300)) }

func (r *itemReader) texts(texts []string) (all []clause) {
	for i, written := range texts {
		clauses, whole := readText(written, r.dialect)
		if !whole {
			r.note(written)
		}
		if clauses == nil {
			p := parser{tokens: tokenize(written[:min(len(written), maxText)], r.dialect)}
			r.incomplete, r.spoiled = true, r.spoiled || len(texts) > 1 && p.ahead(closed, except)
		}
		for _, c := range clauses {
			c.text, r.holidays, r.incomplete = i, r.holidays || c.holidays, r.incomplete || c.unknown
			all = append(all, c)
		}
	}
	return all
}

func (r *itemReader) specifications(specs []map[string]any, isSpecial bool) (all []clause) {
	// One without times means closed, but only beside one that has some.
	timeless := !isSpecial && !slices.ContainsFunc(specs, func(spec map[string]any) bool {
		return spec["opens"] != nil || spec["validFrom"] != nil
	})
	for _, spec := range specs {
		c, ok := r.read(spec)
		if ok = ok && !timeless; !ok || c.unknown || c.holidays {
			written, _ := json.Marshal(spec) // it came from JSON
			r.note(string(written))
		}
		if ok {
			all, r.holidays = append(all, c), r.holidays || c.holidays
		} else {
			r.incomplete, r.spoiled = true, r.spoiled || isSpecial || spec["validFrom"] != nil || spec["validThrough"] != nil
		}
	}
	return all
}

// unnamedDays closes the days that a week or a season leaves out. Seasons that
// recur describe the whole year. Dated ones say nothing of other dates.
func unnamedDays(rules Schedule) (closures Schedule) {
	seen := map[Period]bool{}
	for _, rule := range rules {
		closure := Rule{Period: rule.Period, Weekdays: everyDay, tier: unnamed}
		switch {
		case rule.Spans == nil || rule.tier < season:
			continue
		case rule.tier == weekly:
			return Schedule{{Weekdays: everyDay, tier: weekly}}
		case rule.Yearly():
			closure.Period = Period{}
		}
		if !seen[closure.Period] {
			closures, seen[closure.Period] = append(closures, closure), true
		}
	}
	return closures
}

// text returns a value as text. An item stands for its @id or name.
func text(value any) string {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v)
	case json.Number:
		return string(v)
	case map[string]any:
		return cmp.Or(text(v["@id"]), text(v["name"]), "?")
	case nil:
		return ""
	}
	return "?" // a list or a boolean, which reads as nothing
}
