package hours

import (
	"strings"
	"time"
)

// The days that are a public holiday in much of Switzerland, Germany, Austria,
// France or Italy. Which of them a place keeps, its markup does not say.
var (
	fixedHolidays = strings.Fields("01-01 01-02 01-06 04-25 05-01 05-08 06-02 07-14 08-01 08-15 10-03 10-26 10-31 11-01 11-11 12-08 12-25 12-26")
	// From Good Friday to Corpus Christi, in days after Easter.
	movableHolidays = []int{-2, 0, 1, 39, 49, 50, 60}
)

// holidayRules makes the days that may be public holidays unknown, from the year
// before the given one to the tenth after it.
func holidayRules(year int) (rules Schedule) {
	add := func(day string) {
		rules = append(rules, Rule{Period: Period{day, day}, Weekdays: everyDay, Unknown: true, tier: holiday})
	}
	for _, day := range fixedHolidays {
		add(day)
	}
	for y := year - 1; y <= year+10; y++ {
		for _, after := range movableHolidays {
			add(easter(y).AddDate(0, 0, after).Format(time.DateOnly))
		}
	}
	return rules
}

// easter follows Gauss's rule in Lichtenberg's form.
func easter(year int) time.Time {
	century, cycle := year/100, year%19
	leapDays := (3*century + 3) / 4
	seed := (19*cycle + 15 + leapDays - (8*century+13)/25) % 30
	fullMoon := 21 + seed - (seed+cycle/11)/29
	firstSunday := 7 - (year+year/4+2-leapDays)%7
	return time.Date(year, time.March, fullMoon+7-(fullMoon-firstSunday)%7, 0, 0, 0, 0, time.UTC)
}
