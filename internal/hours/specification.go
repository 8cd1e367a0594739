package hours

import (
	"regexp"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
)

var (
	offsetSuffix = regexp.MustCompile(`^T?(\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(Z|[+-]\d\d:?\d\d)?$`)
	yearlyDate   = regexp.MustCompile(`^--\d\d-\d\d$`)
)

// specReader reads OpeningHoursSpecification items.
type specReader struct {
	dialect dialect
	zone    *time.Location // nil if it is not known
}

// read returns a specification's clause. If its hours cannot be read, the clause
// is unknown. If its days cannot, there is none.
func (r specReader) read(spec map[string]any) (c clause, ok bool) {
	period, ok := r.period(text(spec["validFrom"]), text(spec["validThrough"]))
	if !ok || !r.weekdays(spec["dayOfWeek"], &c) {
		return c, false
	}
	opens, closes := extract.Values(spec["opens"]), extract.Values(spec["closes"])
	c.unknown = len(opens) != len(closes) || len(opens) > maxSpans
	for i := 0; i < len(opens) && !c.unknown; i++ {
		if day, ok := r.addSpan(&c, text(opens[i]), text(closes[i])); !ok {
			c.unknown = true
		} else if day != "" && (period.From == "" || period.Until == "") {
			period = Period{day, day}
		}
	}
	if period != (Period{}) {
		c.periods = []Period{period}
	}
	return c, len(opens) > 0 || c.periods != nil || spec["dayOfWeek"] != nil
}

func (r specReader) weekdays(value any, c *clause) bool {
	if value == nil {
		c.weekdays = everyDay
	}
	for _, day := range extract.Values(value) {
		name := dayName(day)
		p := parser{tokens: tokenize(name, r.dialect), dialect: r.dialect}
		if name == "PublicHolidays" {
			c.holidays = true
		} else if len(name) > maxText || !p.days(c) || p.peek().kind != end {
			return false
		}
	}
	return true
}

// dayName takes the name out of a member of DayOfWeek, whichever vocabulary's it is.
func dayName(day any) string {
	name := text(day)
	if strings.Contains(name, ":") {
		return name[strings.LastIndexAny(name, "/#:")+1:]
	}
	return name
}

func (r specReader) period(from, until string) (Period, bool) {
	begins, ok := r.date(from)
	ends, ok2 := r.date(until)
	period := Period{begins, ends}
	if period.Yearly() || len(ends) == len("04-01") {
		return period, ok && ok2 && len(begins) == len(ends)
	}
	return period, ok && ok2 && (ends == "" || begins <= ends)
}

func (r specReader) date(written string) (string, bool) {
	if t, _, ok := r.instant(written); ok {
		// Midnight or the day's last second in UTC is how programs write a plain date.
		if clock := written[len("2027-04-01T"):]; strings.HasPrefix(clock, "00:00") || strings.HasPrefix(clock, "23:59") {
			return written[:len(time.DateOnly)], true
		}
		return t.Format(time.DateOnly), true
	}
	if yearlyDate.MatchString(written) {
		_, err := time.Parse(time.DateOnly, "2000"+written[1:])
		return written[2:], err == nil
	}
	if written == "" || len(written) > maxText {
		return "", written == ""
	}
	p := parser{tokens: tokenize(written, r.dialect), dialect: r.dialect}
	d, ok := p.date()
	period, exists := between(d, d)
	return period.From, ok && exists && d.day != 0 && p.peek().kind == end
}

// instant reads a date with a time, as the place's clocks show it.
func (r specReader) instant(written string) (t time.Time, offset string, ok bool) {
	written = strings.Replace(written, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, written); err == nil && r.zone != nil {
			return t.In(r.zone), "", true
		} else if err == nil {
			return t, t.Format("-07:00"), true
		}
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, written); err == nil {
			return t, "", true
		}
	}
	return t, "", false
}

// addSpan adds a span to c, and returns its date if the times have one.
func (r specReader) addSpan(c *clause, opens, closes string) (day string, ok bool) {
	if begins, offset, ok := r.instant(opens); ok {
		ends, _, ok := r.instant(closes)
		span := Span{Clock(begins.Hour()*60 + begins.Minute()), Clock(ends.Hour()*60 + ends.Minute())}
		day = begins.Format(time.DateOnly)
		switch last := ends.Format(time.DateOnly); {
		case !ok || span == Span{} && last == day:
			return day, ok
		case last == day && span.Closes > span.Opens:
		case span.Closes <= span.Opens && (last == day || last == begins.AddDate(0, 0, 1).Format(time.DateOnly)):
			span.Closes += midnight
		default:
			c.unknown = true
		}
		c.spans, c.zone = append(c.spans, span), offset
		return day, true
	}
	var ends [2]reading
	for i, written := range []string{opens, closes} {
		if match := offsetSuffix.FindStringSubmatch(written); match != nil {
			written, c.zone = match[1], r.foreign(match[2])
		}
		p := parser{tokens: tokenize(written[:min(len(written), 100)], r.dialect)}
		if p.skip(closed) && p.peek().kind == end {
			return "", true
		}
		if ends[i], ok = p.time(); !ok || p.peek().kind != end {
			return "", false
		}
	}
	if ends[0].Clock == 0 && ends[1].Clock == 0 { // the usual way to say closed
		return "", true
	}
	span, ok := spanOf(ends[0], ends[1])
	c.spans = append(c.spans, span)
	return "", ok
}

// foreign returns a time's offset, unless the place's zone has it in winter or in summer.
func (r specReader) foreign(offset string) string {
	if offset == "Z" {
		offset = "+00:00"
	} else if len(offset) == len("+0100") {
		offset = offset[:3] + ":" + offset[3:]
	}
	for _, m := range []time.Month{time.January, time.July} {
		if r.zone != nil && time.Date(2026, m, 1, 0, 0, 0, 0, r.zone).Format("-07:00") == offset {
			return ""
		}
	}
	return offset
}
