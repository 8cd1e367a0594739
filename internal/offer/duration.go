package offer

import (
	"cmp"
	"regexp"
	"slices"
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

// compareDurations orders durations by their length, an absent one first.
func compareDurations(a, b string) int {
	return cmp.Or(cmp.Compare(lengthOf(a), lengthOf(b)), cmp.Compare(a, b))
}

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
	if text == "" || len(text) > maxText {
		return ""
	}
	if iso := strings.ToUpper(text); isoDuration.MatchString(iso) {
		if years, ok := strings.CutSuffix(iso[1:], "Y"); ok {
			return duration(years, "Y")
		}
		return iso
	}
	if text == "0" {
		return NoDuration
	}
	return readTermLine(text).duration
}

// termLine is a text whose subject is one duration, such as the value of a minimum term.
type termLine struct{ duration, notice string }

func readTermLine(text string) termLine {
	r := newReader(text)
	r.readSpans()
	r.readContract()
	line := termLine{duration: r.minimumTerm, notice: r.notice}
	if line.duration != "" {
		return line
	}
	open := slices.DeleteFunc(r.spans, func(s span) bool { return r.ts[s.first].used })
	for _, s := range open {
		r.ts.use(s.first, s.last)
	}
	none := r.ts.at(0).is(noneWord) && !r.ts[0].used
	switch {
	case len(open) == 0 && none:
		line.duration = NoDuration
	case len(open) == 1 && !none && !open[0].ordinal && !slices.ContainsFunc(r.ts, func(t token) bool { return t.kind == numberToken && !t.used }):
		line.duration = open[0].duration
	}
	return line
}
