package store

import (
	"context"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/hours"
)

// FactSource is where and when a property or a day's hours were read.
type FactSource struct {
	URL       string    `json:"url"`
	Credit    string    `json:"credit,omitempty"`
	CheckedAt time.Time `json:"checked_at"`
}

// Hours is one span of an entity's day, or a day on which it is closed.
type Hours struct {
	Entity   string     `json:"entity"`
	Name     string     `json:"name"`
	Date     string     `json:"date"`
	Open     bool       `json:"open"`
	Opens    string     `json:"opens,omitempty"`
	Closes   string     `json:"closes,omitempty"`
	TimeZone string     `json:"time_zone,omitempty"`
	Source   FactSource `json:"source"`
}

// timetable is an entity's rules, and the record for each Source of them.
type timetable struct {
	name    string
	rules   hours.Schedule
	records []string
}

const visibleName = `coalesce((SELECT e.name FROM shown_records r WHERE r.id = e.name_record), '')`

// Hours streams each entity's hours for some days. The zero time stands for
// today, where the entity is. A day whose hours are unknown gives nothing.
func (s Entities) Hours(ctx context.Context, filter EntityFilter, first time.Time, days int, yield func(Hours) error) error {
	if err := s.Refresh(ctx); err != nil {
		return err
	}
	return s.eachChunk(ctx, filter, `e.has_hours`, func(t *tx, ids []string) {
		from, until := first, first.AddDate(0, 0, days)
		if first.IsZero() {
			from, until = t.now().AddDate(0, 0, -1), t.now().AddDate(0, 0, days+1)
		}
		timetables, sources := timetables(t, ids, from, until)
		for _, id := range ids {
			table, begin := timetables[id], first
			if first.IsZero() {
				begin = table.rules.Today(t.now())
			}
			for i := 0; i < days && t.err == nil; i++ {
				day := begin.AddDate(0, 0, i)
				rule, known := table.rules.On(day)
				if !known {
					continue
				}
				source, shown := sources[table.records[rule.Source]]
				if !shown {
					continue
				}
				line := Hours{Entity: id, Name: table.name, Date: day.Format(time.DateOnly), TimeZone: rule.Zone, Source: source}
				for _, span := range rule.Spans {
					line.Open, line.Opens, line.Closes = true, span.Opens.String(), span.Closes.String()
					t.fail(yield(line))
				}
				if !line.Open {
					t.fail(yield(line))
				}
			}
		}
	})
}

// timetables loads the rules that may cover a day between two, and the sources of
// those of their records that are not withdrawn.
func timetables(t *tx, ids []string, from, until time.Time) (map[string]timetable, map[string]FactSource) {
	tables, lastRank := make(map[string]timetable, len(ids)), 0
	var records []string
	for scan := range t.rows(`SELECT e.id, `+visibleName+` FROM entities e WHERE e.id IN (?)`, ids) {
		var id, name string
		scan(&id, &name)
		tables[id] = timetable{name: name}
	}
	for scan := range t.rows(`SELECT entity, rank, opens, closes, first_day, last_day, weekdays, NOT known, zone, record FROM hours_rules
		WHERE entity IN (?) AND (length(first_day) = 5 OR first_day <= ? AND (last_day = '' OR last_day >= ?))
		ORDER BY entity, rank, opens`, ids, until.Format(time.DateOnly), from.Format(time.DateOnly)) {
		var id, opens, closes, record string
		var rank, weekdays int
		var rule hours.Rule
		scan(&id, &rank, &opens, &closes, &rule.From, &rule.Until, &weekdays, &rule.Unknown, &rule.Zone, &record)
		table := tables[id]
		if len(table.rules) == 0 || rank != lastRank {
			rule.Weekdays, rule.Source = hours.Weekdays(weekdays), len(table.records)
			table.rules, table.records, records = append(table.rules, rule), append(table.records, record), append(records, record)
		}
		if last := &table.rules[len(table.rules)-1]; opens != "" {
			last.Spans = append(last.Spans, hours.ParseSpan(opens, closes))
		}
		tables[id], lastRank = table, rank
	}
	sources := map[string]FactSource{}
	for scan := range t.rows(`SELECT id, url, credit, confirmed_at FROM shown_records WHERE id IN (?)`, slices.Compact(records)) {
		var id string
		var source FactSource
		scan(&id, &source.URL, &source.Credit, &source.CheckedAt)
		sources[id] = source
	}
	return tables, sources
}

// UnreadHours are hours that could not be read, or not all of them, as a site wrote them.
type UnreadHours struct {
	Entity string `json:"entity"`
	Name   string `json:"name"`
	Text   string `json:"text"`
	Host   string `json:"host"`
	URL    string `json:"url"`
}

// UnreadHours streams them in the order of their entities' names, as of the last Refresh.
func (s Entities) UnreadHours(ctx context.Context, filter EntityFilter, yield func(UnreadHours) error) error {
	return s.eachChunk(ctx, filter, `e.id IN (SELECT entity FROM hours_unread)`, func(t *tx, ids []string) {
		for scan := range t.rows(`SELECT e.id, `+visibleName+`, u.written, c.host, c.url FROM entities e JOIN hours_unread u ON u.entity = e.id
			JOIN shown_records c ON c.id = u.record WHERE e.id IN (?) ORDER BY e.search_name, e.id, u.written`, ids) {
			var u UnreadHours
			if scan(&u.Entity, &u.Name, &u.Text, &u.Host, &u.URL); t.err == nil {
				t.fail(yield(u))
			}
		}
	})
}
