package offer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

var isoDuration = regexp.MustCompile(`^P(?:(?:\d{1,4}[YMWD]){1,4}(?:T(?:\d{1,4}[HMS]){1,3})?|T(?:\d{1,4}[HMS]){1,3})$`)

// duration prints count units, one of timeUnits' meanings, in ISO 8601. Whatever
// is a number of months is given in months, so that equal durations compare equal.
func duration(count, unit string) string {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSuffix(count, ".00"), ".0"))
	if err != nil || n < 0 || n > 9999 || unit == "" {
		return ""
	}
	if months, ok := monthsIn[unit]; ok {
		return "P" + strconv.Itoa(n*months) + "M"
	}
	if clockUnit, ok := strings.CutPrefix(unit, "T"); ok {
		return "PT" + strconv.Itoa(n) + clockUnit
	}
	return "P" + strconv.Itoa(n) + unit
}

var monthsIn = map[string]int{"Y": 12, "S": 6, "Q": 3}

// NoDuration is the duration of "none", as in a plan without a minimum term.
const NoDuration = "P0M"

func isZero(duration string) bool { return !strings.ContainsAny(duration, "123456789") }

// compareDurations orders durations of one unit by their rough length, an absent one first.
func compareDurations(a, b string) int {
	days := func(d string) int {
		count, _ := strconv.Atoi(strings.Trim(d, "PYMWD"))
		return count * daysIn[strings.TrimLeft(d, "P0123456789")]
	}
	return cmp.Or(cmp.Compare(days(a), days(b)), cmp.Compare(a, b))
}

var daysIn = map[string]int{"D": 1, "W": 7, "M": 30, "Y": 360}

// asPeriod spells a billing period of whole years in years.
func asPeriod(duration string) string {
	if isZero(duration) {
		return ""
	}
	count, inMonths := strings.CutSuffix(duration[1:], "M")
	if months, err := strconv.Atoi(count); err == nil && inMonths && months%12 == 0 {
		return "P" + strconv.Itoa(months/12) + "Y"
	}
	return duration
}

// ParseDuration reads "P2Y", "24 Monate" or "none" as an ISO 8601 duration, with
// years in months. It returns "" unless the text states exactly one duration.
func ParseDuration(text string) string {
	if text == "" {
		return ""
	}
	if iso := strings.ToUpper(text); isoDuration.MatchString(iso) {
		if years, ok := strings.CutSuffix(iso[1:], "Y"); ok {
			return duration(years, "Y")
		}
		return iso
	}
	ts := tokenize(text)
	numbers := 0
	for _, t := range ts {
		if t.kind == numberToken {
			numbers++
		}
	}
	switch found := ts.durations(); {
	case len(found) == 1 && numbers == 1:
		return found[0]
	case len(found) == 0 && (text == "0" || noneWords[ts.at(0).text]):
		return NoDuration
	}
	return ""
}

// durations returns each "12 months" or "12-month" in a text.
func (ts tokens) durations() (found []string) {
	for i, t := range ts {
		if t.kind != numberToken {
			continue
		}
		if d := duration(t.text, ts.timeUnitAfter(i)); d != "" {
			found = append(found, d)
		}
	}
	return found
}

func (ts tokens) timeUnitAfter(i int) string {
	if ts.at(i+1).text == "-" {
		i++
	}
	return timeUnits[ts.at(i+1).text]
}

// ParsePeriod reads a billing period such as "P1M", "MON", "monatlich", "par mois"
// or "3 months". ok is true, with no period, for a price that is paid "once".
func ParsePeriod(text string) (period string, ok bool) {
	if text == "" {
		return "", false
	}
	ts := tokenize(text)
	if periods, _ := ts.periods(); len(periods) > 0 {
		return periods[0], true
	}
	if len(ts) == 1 && timeUnits[ts[0].text] != "" {
		return asPeriod(duration("1", timeUnits[ts[0].text])), true
	}
	if period := asPeriod(ParseDuration(text)); period != "" {
		return period, true
	}
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if onceWords[word] {
			return "", true
		}
	}
	return "", false
}

// periods returns the billing periods that a price text names, as in "/Mt.",
// "al mese" or "jährlich", and any other unit that it is priced by, as in "/kg".
func (ts tokens) periods() (periods []string, unit string) {
	for i, t := range ts {
		next := ts.at(i + 1)
		period := periodAdverbs[t.text]
		switch {
		case t.text == "p" && (next.text == "m" || next.text == "a"):
			period = map[string]string{"m": "P1M", "a": "P1Y"}[next.text]
		case t.kind == wordToken && timeUnits[t.text] != "" && ts.impliesPer(i-1):
			period = asPeriod(duration("1", timeUnits[t.text]))
		case perWords[t.text] && next.kind == numberToken && ts.timeUnitAfter(i+1) != "":
			// The Italian "al mese per 12 mesi" says for how long, not how often.
			if len(periods) == 0 && t.text != "the" {
				period = asPeriod(duration(next.text, ts.timeUnitAfter(i+1)))
			}
		case unitWords[t.text] && unit == "":
			unit = ts.unitAt(i + 1)
		}
		if period != "" {
			periods = append(periods, period)
		}
	}
	return periods, unit
}

// impliesPer reports whether a time unit after the token at i is a billing period.
func (ts tokens) impliesPer(i int) bool {
	t := ts.at(i)
	switch t.text {
	case "'", "’": // "all'anno"
		return ts.at(i-1).text == "all" || ts.at(i-1).text == "l"
	case "and", "und", "et", "e": // "pro Person und Monat"
		return unitWords[ts.at(i-2).text]
	}
	_, isCurrency := ts.currencyAt(i)
	return perWords[t.text] || isCurrency || (t.kind == numberToken && ts.looksLikeMoney(i))
}

// unitAt reads the "kg" or "100 g" that follows a slash.
func (ts tokens) unitAt(i int) string {
	count := ""
	if ts.at(i).kind == numberToken {
		count, i = ts.at(i).text+" ", i+1
	}
	t := ts.at(i)
	if _, isCurrency := ts.currencyAt(i); isCurrency || t.kind != wordToken || timeUnits[t.text] != "" || articles[t.text] {
		return ""
	}
	return count + t.text
}

var articles = set("i il la le l the") // "per i primi 6 mesi"
