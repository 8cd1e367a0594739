// Package hours reads opening hours from schema.org data, as sites spell them,
// and answers whether a place is open on a day. It does no I/O.
package hours

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a container may have no zone files
)

// Clock is a time of day, in minutes. From a day's length on it is the next day's.
type Clock int

const midnight Clock = 24 * 60

// String gives "09:00". The end of the day is "24:00", and what follows it "00:30".
func (c Clock) String() string {
	if c > midnight {
		c -= midnight
	}
	return fmt.Sprintf("%02d:%02d", c/60, c%60)
}

// Span is one stretch of being open. It belongs to the day on which it begins.
type Span struct{ Opens, Closes Clock }

// Weekdays is a set, with bit 0 for Sunday as time.Weekday counts.
type Weekdays uint8

const everyDay Weekdays = 1<<7 - 1

// Period is a range of days, both ends included. The ends are dates such as
// "2027-04-01", of which either may be empty, or both recur yearly, as "04-01".
type Period struct{ From, Until string }

// Yearly reports whether the period recurs.
func (p Period) Yearly() bool { return len(p.From) == len("04-01") }

func (p Period) covers(date string) bool {
	if !p.Yearly() {
		return p.From <= date && (p.Until == "" || date <= p.Until)
	}
	day := date[len("2027-"):]
	if p.From > p.Until { // over the new year
		return p.From <= day || day <= p.Until
	}
	return p.From <= day && day <= p.Until
}

// length orders periods from the exception to the general. Open ones come last.
func (p Period) length() int {
	const unbounded = 1 << 30
	switch {
	case p == Period{}:
		return unbounded + 1
	case p.From == "" || p.Until == "":
		return unbounded
	case p.Yearly():
		return (Period{"2000-" + p.From, "2000-" + p.Until}.length() + 366) % 366
	}
	from, _ := time.Parse(time.DateOnly, p.From)
	until, _ := time.Parse(time.DateOnly, p.Until)
	return int((until.Unix() - from.Unix()) / (24 * 60 * 60))
}

// Rule says how a place is open on some days. Without spans it is closed.
type Rule struct {
	Period
	Weekdays Weekdays
	Spans    []Span
	// Unknown says that the site has hours for these days that could not be read.
	Unknown bool
	// Zone is a zone's name, an offset such as "+02:00", or empty.
	Zone string
	// Source is the index of the schedule that Combine took the rule from.
	Source int

	tier tier
}

// tier is the first key in the order of rules. The length of the period is the second.
type tier int

const (
	special   tier = iota // specialOpeningHoursSpecification
	exception             // dated, for less than a week
	holiday               // days that may be public holidays
	season
	weekly
	unnamed // the days of a season that nothing names
)

// Schedule is a list of rules, of which the first that covers a day decides it.
type Schedule []Rule

// On returns the rule that decides a day, unless the day's hours are unknown.
func (s Schedule) On(day time.Time) (rule Rule, known bool) {
	date := day.Format(time.DateOnly)
	for _, rule := range s {
		if rule.Weekdays&(1<<day.Weekday()) != 0 && rule.covers(date) {
			return rule, !rule.Unknown
		}
	}
	return Rule{}, false
}

// Combine joins the schedules of several sources, the best first. An exception
// goes before a general rule whoever states it; among equals the better source wins.
func Combine(sources ...Schedule) Schedule {
	var all Schedule
	for i, source := range sources {
		for _, rule := range source {
			rule.Source = i
			all = append(all, rule)
		}
	}
	all.sort()
	type days struct {
		Period
		Weekdays
	}
	seen := map[days]bool{}
	return slices.DeleteFunc(all, func(rule Rule) bool {
		hidden := seen[days{rule.Period, rule.Weekdays}] || seen[days{Period{}, everyDay}]
		seen[days{rule.Period, rule.Weekdays}] = true
		return hidden
	})
}

func (s Schedule) sort() {
	slices.SortStableFunc(s, func(a, b Rule) int {
		return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(a.length(), b.length()), cmp.Compare(b.From, a.From))
	})
}

// zones spares reading a zone's file for each place. zoneName gives a file one spelling.
var (
	zones    sync.Map
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)
)

// Zone returns the time zone of that name, such as Europe/Zurich.
func Zone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || !zoneName.MatchString(name) || name == "Local" {
		return nil, fmt.Errorf("%q is not a time zone such as Europe/Zurich", name)
	}
	zones.Store(name, zone)
	return zone, nil
}

// MaxDays is how many days may be asked for at once.
const MaxDays = 731

// Today returns the date that it is now in the schedule's zone, or else in UTC.
func (s Schedule) Today(now time.Time) time.Time {
	now = now.UTC()
	for _, rule := range s {
		if offset, err := time.Parse("-07:00", rule.Zone); err == nil {
			now = now.In(offset.Location())
		} else if zone, err := Zone(rule.Zone); err == nil {
			now = now.In(zone)
			break
		}
	}
	return time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
}

// ParseSpan undoes Clock.String for the two ends of a span.
func ParseSpan(opens, closes string) (span Span) {
	minutes := func(text string) Clock {
		hour, minute, _ := strings.Cut(text, ":")
		h, _ := strconv.Atoi(hour)
		m, _ := strconv.Atoi(minute)
		return Clock(h*60 + m)
	}
	if span = (Span{minutes(opens), minutes(closes)}); span.Closes <= span.Opens {
		span.Closes += midnight
	}
	return span
}
