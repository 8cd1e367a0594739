package entity

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/hours"
)

// NamePrefix begins the properties that hold a name by language, as "names.de".
const NamePrefix = "names."

// Merged is an entity as it is stored. Each fact is kept under the record that it
// is from, so that it can go with that record.
type Merged struct {
	Types []string
	Seed  map[string]string
	Parts []Part
	Hours hours.Schedule
	// HoursRecords has the record for each Source of the rules in Hours.
	HoursRecords []string
	// Unread leads from hours that could not be read to their record.
	Unread map[string]string
}

// Part is the properties for which one record is the best source. Via is a
// second record, if they refer to what that one says.
type Part struct {
	Record, Via string
	Data        map[string]any
}

// summarize returns what references to a group's entity are filled with.
func summarize(id string, group []*Mention) Summary {
	if first := group[0]; first.Family == Detail && sizeOf(first.Data) > maxLabel {
		return Summary{Record: first.Record}
	} else if first.Family == Detail {
		return Summary{Record: first.Record, Data: first.Data}
	}
	named := group[max(slices.IndexFunc(group, func(m *Mention) bool { return m.Data["name"] != nil }), 0)]
	summary := Summary{Entity: id, Record: named.Record, Data: map[string]any{}}
	for _, property := range []string{"@type", "name"} {
		if value := named.Data[property]; value != nil && sizeOf(value) < maxLabel {
			summary.Data[property] = value
		}
	}
	return summary
}

// merge makes an entity of a group. Each property comes from the first mention
// that has it: an interface, then the thing's own page, then another page, then
// an item nested in another; among equals the one that says most. year is the present one.
func merge(group []*Mention, find finder, year int) (e Merged) {
	parts, settled := map[[2]string]map[string]any{}, map[string]bool{}
	put := func(record, via, property string, value any) {
		if settled[property] {
			return
		}
		key := [2]string{record, via}
		if parts[key] == nil {
			parts[key] = map[string]any{}
			e.Parts = append(e.Parts, Part{record, via, parts[key]})
		}
		parts[key][property], settled[property] = value, true
	}
	// A reference that leads nowhere counts only where no mention has more.
	for _, lastResort := range []bool{false, true} {
		for _, m := range group {
			for _, property := range sortedKeys(m.Data) {
				value, via := m.Data[property], ""
				if m.Links[property] != nil && !settled[property] {
					value, via = m.resolved(property, find)
				}
				if lastResort || !isReference(value) {
					put(m.Record, via, property, value)
				}
			}
			for _, tag := range sortedKeys(m.Names) {
				put(m.Record, "", NamePrefix+tag, m.Names[tag])
			}
		}
	}
	for _, m := range group {
		if e.Seed == nil {
			e.Seed = m.Seed
		}
	}
	e.Types = typesOf(group)
	e.readHours(group, year)
	return e
}

// typesOf returns the mentions' types, without those that another implies.
func typesOf(group []*Mention) (types []string) {
	const mostTypes = 20
	for _, m := range group {
		for _, typ := range texts(m.Data["@type"]) {
			if len(types) < mostTypes && !slices.Contains(types, typ) {
				types = append(types, typ)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(types), func(typ string) bool {
		return slices.ContainsFunc(types, func(other string) bool { return other != typ && extract.IsA(other, typ) })
	})
}

// readHours reads each page's hours by themselves, since two pages' spans for a
// day are rivals, and those of one page add up.
func (e *Merged) readHours(group []*Mention, year int) {
	var sources []*Mention
	var zone, siteZone string
	stated := map[string]map[string]any{} // by page
	for _, m := range group {
		if name := cmp.Or(text(m.Data["timeZone"]), text(m.Data["scheduleTimezone"])); zone == "" && name != "" {
			if _, err := hours.Zone(name); err == nil {
				zone = name
			}
		}
		siteZone = cmp.Or(siteZone, m.Zone)
		for _, property := range hours.Properties {
			if m.Data[property] == nil {
				continue
			}
			if stated[m.URL] == nil {
				stated[m.URL], sources = map[string]any{}, append(sources, m)
			}
			stated[m.URL][property] = append(extract.Values(stated[m.URL][property]), extract.Values(m.Data[property])...)
		}
	}
	var schedules []hours.Schedule
	seen := map[string]bool{}
	e.Unread = map[string]string{}
	for _, m := range sources {
		written, _ := json.Marshal(stated[m.URL]) // it came from JSON
		if seen[string(written)] {
			continue
		}
		seen[string(written)] = true
		schedule, unread := hours.Read(stated[m.URL], hours.Setting{Language: m.Language, Zone: cmp.Or(zone, siteZone), Year: year})
		schedules, e.HoursRecords = append(schedules, schedule), append(e.HoursRecords, m.Record)
		for _, text := range unread {
			e.Unread[text] = cmp.Or(e.Unread[text], m.Record)
		}
	}
	e.Hours = hours.Combine(schedules...)
}
