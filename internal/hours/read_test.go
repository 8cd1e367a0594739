package hours

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const monday = "2027-07-05"

func day(date string) time.Time {
	t, err := time.Parse(time.DateOnly, date)
	if err != nil {
		panic(err)
	}
	return t
}

// describe gives the days from first on: "9-18" for an open one, "-" for a closed and "?" for an unknown one.
func describe(s Schedule, first string, days int) string {
	var words []string
	for i := range days {
		rule, known := s.On(day(first).AddDate(0, 0, i))
		var spans []string
		for _, span := range rule.Spans {
			short := func(c Clock) string { return strings.TrimPrefix(strings.TrimSuffix(c.String(), ":00"), "0") }
			spans = append(spans, short(span.Opens)+"-"+short(span.Closes))
		}
		switch {
		case !known:
			spans = []string{"?"}
		case spans == nil:
			spans = []string{"-"}
		}
		words = append(words, strings.Join(spans, ","))
	}
	return strings.Join(words, " ")
}

func TestWeeksAsSitesWriteThem(t *testing.T) {
	for want, texts := range map[string][]string{
		"9-18 9-18 9-18 9-18 9-18 - -": {
			"Mo-Fr 09:00-18:00", "Mo–Fr 9.00–18.00 Uhr", "Mo. - Fr.: 9 - 18 Uhr", "Montag bis Freitag von 9 bis 18 Uhr", "lun-ven 9h-18h",
			"Du lundi au vendredi de 9h00 à 18h00", "dal lunedì al venerdì dalle 9:00 alle 18:00", "Lu-Ve 9 h – 18 h", "Mon-Fri 9am-6pm",
			"Monday to Friday, 9 a.m. - 6 p.m.", "9:00 AM - 6:00 PM Mon-Fri", "weekdays 9-6pm", "Mo,Tu,We,Th,Fr 09:00-18:00", "Mo Tu We Th Fr 9-18",
			"Mo-Su 09:00-18:00; Sa-Su off", "Öffnungszeiten: Mo-Fr 9-18 Uhr, Sa/So geschlossen", "lun-ven 9h-18h, sa-di fermé", "Mo-Fr 09:00:00-18:00:00",
			"Mo-Fr 9-13, Mo-Fr 13-18", "da lunedì a venerdì 9,00-18,00", "lun-ven 9 h 00 – 18 h", "Mo - Fr durchgehend 9-18 Uhr", "Mo-Fr täglich 9-18 Uhr.",
		},
		"- 10-17 10-17 10-17 10-17 10-17 10-17": {
			"Di-So 10-17 Uhr", "dal martedì alla domenica 10:00-17:00", "mar-dom 10.00-17.00", "ma-di 10h-17h", "täglich ausser Montag 10-17 Uhr", "Tous les jours de 10h à 17h, fermé le lundi",
			"Daily 10am-5pm, closed on Mondays", "täglich 10-17 Uhr, Montag Ruhetag", "tutti i giorni 10-17 tranne il lunedì", "Mo off; Tu-Su 10:00-17:00",
		},
		"9-12,14-18:30 9-12,14-18:30 - - - - -": {
			"Mo,Tu 09:00-12:00,14:00-18:30", "Mo-Di 9-12 und 14-18.30 Uhr", "lun, mar 9h-12h / 14h-18h30", "Mo-Tu 9-12; Mo-Tu 14:00-18:30",
			"Mon & Tue 9am-noon, 2-6:30pm",
		},
		"- 9-12,15-18 - 9-12,15-18 - - -":    {"Di, Do 9-12,15-18", "Di, Do 9-12h 15-18h", "mar, jeu 9h-12h 15h-18h"},
		"- - - - 20-2 20-2 -":                {"Fr-Sa 20:00-02:00", "Fr,Sa 20:00-26:00", "Fri-Sat 8pm-2am", "ven-sam 20h-2h"},
		"10-24 - - - - 10-24 10-24":          {"Sa-Mo 10:00-00:00", "Sat-Mon 10am-midnight", "Sa-Mo 10-24"},
		"0-24 0-24 0-24 0-24 0-24 0-24 0-24": {"24/7", "Mo-Su", "00:00-24:00", "7j/7 24h/24", "Open 24 hours"},
		"9-18 9-18 9-18 9-18 9-18 9-18 10-16": {
			"Mo-Su 09:00-18:00; Su 10:00-16:00", "täglich 9-18, So 10-16", "Mo-Sa 9-18 So 10-16", "Mo-Sa 9-18\nSo 10-16", "9-18 Mon-Sat, 10-16 Sun",
		},
		"9-18 9-18 9-18 9-18 9-18 9-18 9-18": {"9h-18h", "Sa 10-12; Mo-Su 9-18", "9-18 Uhr täglich"},
		"- - - - - - -":                      {"closed", "Mo-Su off"},
	} {
		for _, text := range texts {
			schedule, unread := Read(map[string]any{"openingHours": text}, Setting{})
			assert.Empty(t, unread)
			assert.Equal(t, want, describe(schedule, monday, 7), text)
		}
	}
}

func TestSeasonsAndExceptions(t *testing.T) {
	for _, c := range []struct{ text, first, want string }{
		{"Apr-Oct 10:00-18:00", "2027-10-30", "10-18 10-18 -"},
		{"Apr-Oct 10-18", "2027-10-30", "10-18 10-18 -"},
		{"Oct 10-18", "2027-10-30", "10-18 10-18 -"},
		{"mar-ott 10-18", "2027-02-28", "- 10-18"},
		{"Nov-Feb 10:00-16:00; Mar-Oct 09:00-18:00", "2028-02-28", "10-16 10-16 9-18"},
		{"1. April bis 31. Oktober: Mo-Fr 10-17 Uhr, Sa-So 9-19 Uhr", "2027-10-29", "10-17 9-19 9-19 - - - - - -"},
		{"du 1er avril au 31 octobre 2027, tous les jours de 10h à 18h", "2027-10-31", "10-18 ?"},
		{"dal 20/12/2027 al 06/01/2028 10-18", "2028-01-06", "10-18 ?"},
		{"20.12.-6.1.2028 10-18 Uhr", "2027-12-19", "? 10-18"},
		{"Mo-Su 09:00-18:00; Dec 24 09:00-12:00; Dec 25-26 off", "2027-12-23", "9-18 9-12 - - 9-18"},
		{"Dec 25 off; Mo-Su 09:00-18:00", "2027-12-24", "9-18 -"},
		{"täglich 9-18 Uhr, 24.12., 25.12. geschlossen", "2027-12-23", "9-18 - - 9-18"},
		{"täglich 9-18, 24.-26. Dezember geschlossen", "2027-12-23", "9-18 - - - 9-18"},
		{"täglich 9-18, 13-20 Dezember geschlossen", "2027-12-20", "- 9-18"},
		{"Daily 9am-6pm, closed December 25th", "2027-12-24", "9-18 - 9-18"},
		{"Mo-Su 9-18; 2027 Dec 24 off", "2028-12-24", "9-18"},
		{"Mo-Su 9-18; Jul-Aug Sa 9-22", "2027-07-09", "9-18 9-22 9-18"},
	} {
		schedule, unread := Read(map[string]any{"openingHours": c.text}, Setting{})
		assert.Empty(t, unread)
		assert.Equal(t, c.want, describe(schedule, c.first, len(strings.Fields(c.want))), c.text)
	}
}

func TestUnknownIsNotClosed(t *testing.T) {
	for want, texts := range map[string][]string{
		"? ? ? ? ? ? ?": {
			"nach Vereinbarung", "Mo-Fr 9-5", "Mo-Fr 9:00-5:00", "Mo-Fr", "ab 10 Uhr", "Mo-Su 9-18 bei schönem Wetter", "Sommer: Mo-Fr 9-18; Sa 10-16",
			"Mo-Fr 09:00-25:70", "Sa-Di 10:00-18:00", "from April 9-18", "31.02. 9-18", "Mo-Su sunrise-sunset", "Mo-Su 00:00-00:00", "werktags 9-18",
			"closed 12-14", "Mo-Fr 12-14 geschlossen", "04/05/2027-06/08/2027 9-18", strings.Repeat("Mo 9-18, ", 1000),
		},
		"9-18 9-18 9-18 9-18 9-18 ? ?":    {"Mo-Fr 9-18, Sa nach Vereinbarung", "Mo-Fr 9-18; Sa 10-dusk"},
		"9-18 9-18 ? 9-18 9-18 9-18 9-18": {"Mo-Su 9-18; We mornings only"},
	} {
		for _, text := range texts {
			schedule, unread := Read(map[string]any{"openingHours": text}, Setting{})
			assert.Equal(t, want, describe(schedule, monday, 7), text)
			if assert.Len(t, unread, 1, text) {
				assert.Contains(t, unread[0], text[:min(len(text), 100)])
			}
		}
	}
}

func TestPublicHolidaysAreUnknown(t *testing.T) {
	for _, text := range []string{"Mo-Su 09:00-18:00; PH off", "Mo-Sa 9-18, Sonn- und Feiertage 9-18"} {
		schedule, unread := Read(map[string]any{"openingHours": text}, Setting{Year: 2027})
		assert.Equal(t, []string{text}, unread)
		assert.Equal(t, "9-18 ? 9-18 ? ? 9-18", describe(schedule, "2027-03-25", 6), "Easter")
		assert.Equal(t, "9-18 ?", describe(schedule, "2027-12-24", 2))
	}
	for _, date := range []string{"2008-03-23", "2024-03-31", "2038-04-25", "2049-04-18"} {
		assert.Equal(t, day(date), easter(day(date).Year()))
	}
}

func TestThePagesLanguageSettlesAbbreviations(t *testing.T) {
	for language, want := range map[string]string{"de-CH": "9-18 9-18 - - - 9-18 9-18", "fr": "- - - - - 9-18 9-18"} {
		schedule, _ := Read(map[string]any{"openingHours": "Sa-Di 09:00-18:00"}, Setting{Language: language})
		assert.Equal(t, want, describe(schedule, monday, 7))
	}
}

func item(t *testing.T, text string) (data map[string]any) {
	require.NoError(t, json.Unmarshal([]byte(text), &data))
	return data
}

func TestSpecifications(t *testing.T) {
	const week = `{"dayOfWeek":["Monday","https://schema.org/Tuesday",{"@id":"http://purl.org/goodrelations/v1#Wednesday"}],"opens":"09:00:00","closes":"18:00"}`
	for _, c := range []struct {
		name, regular, special, want string
		unread                       int
	}{
		{"a week", week, ``, "9-18 9-18 9-18 - - - -", 0},
		{"two spans", week + `,{"dayOfWeek":"Montag","opens":"20.00 Uhr","closes":"1 Uhr"}`, ``, "9-18,20-1 9-18 9-18 - - - -", 0},
		{"closed by zeros", week + `,{"dayOfWeek":"Tuesday","opens":"00:00","closes":"00:00"}`, ``, "9-18 - 9-18 - - - -", 0},
		{"an empty second span", `{"dayOfWeek":"Monday","opens":"09:00","closes":"12:00"},{"dayOfWeek":"Monday","opens":"00:00","closes":"00:00"}`, ``, "9-12 - - - - - -", 0},
		{"a season says nothing of other dates", `{"dayOfWeek":"Tuesday","opens":"10:00","closes":"17:00","validFrom":"2027-04-01","validThrough":"2027-07-07"}`, ``, "- 10-17 - ? ? ? ?", 0},
		{"the shorter period wins", `{"opens":"10:00","closes":"22:00","validFrom":"2027-07-07","validThrough":"2027-08-15T23:59:59Z"},
			{"opens":"10:00","closes":"18:00","validFrom":"--04-01","validThrough":"--10-31"}`, ``, "10-18 10-18 10-22 10-22 10-22 10-22 10-22", 0},
		{"special hours", week, `{"validFrom":"2027-07-06","validThrough":"2027-07-06"},{"validFrom":"09.07.2027","validThrough":"09.07.2027","opens":"8:00","closes":"12:00"}`, "9-18 - 9-18 - 8-12 - -", 0},
		{"special hours alone", ``, `{"validFrom":"2027-07-06","validThrough":"2027-07-06","opens":"08:00","closes":"12:00"}`, "? 8-12 ? ? ? ? ?", 0},
		{"unreadable special hours", week, `{"validFrom":"2027-07-06","validThrough":"2027-07-06","opens":"late","closes":"later"}`, "9-18 ? 9-18 - - - -", 1},
		{"special hours of unknown days", week, `{"validFrom":"Easter"}`, "? ? ? ? ? ? ?", 1},
		{"no end", week + `,{"dayOfWeek":"Friday","opens":"09:00"}`, ``, "9-18 9-18 9-18 - ? - -", 1},
		{"an unreadable day", week + `,{"dayOfWeek":"Caturday","opens":"09:00","closes":"10:00"}`, ``, "9-18 9-18 9-18 ? ? ? ?", 1},
		{"no times at all", `{"dayOfWeek":"Monday"}`, ``, "? ? ? ? ? ? ?", 1},
		{"a dated schedule", `{"opens":"2027-07-05T09:00:00+02:00","closes":"2027-07-06T01:00:00+02:00"},{"opens":"2027-07-06T22:30:00Z","closes":"2027-07-07T04:00:00Z"},
			{"opens":"2027-07-08 09:00","closes":"2027-07-09 00:00"}`, ``, "9-1 ? 0:30-6 9-24 ? ? ?", 0},
	} {
		schedule, unread := Read(item(t, fmt.Sprintf(`{"openingHoursSpecification":[%s],"specialOpeningHoursSpecification":[%s]}`, c.regular, c.special)), Setting{Zone: "Europe/Zurich"})
		assert.Equal(t, c.want, describe(schedule, monday, 7), c.name)
		assert.Len(t, unread, c.unread, c.name)
	}
}

func TestSeveralTexts(t *testing.T) {
	for texts, want := range map[string]string{
		`["Mo-Sa 11:00-14:00", "Fr-Su 17:00-22:00", "Tu closed"]`: "11-14 - 11-14 11-14 11-14,17-22 11-14,17-22 17-22",
		`["Mo-Fr 9-18", "and by appointment"]`:                    "9-18 9-18 9-18 9-18 9-18 ? ?",
		`["Mo-Fr 9-18", "im Winter geschlossen"]`:                 "? ? ? ? ? ? ?",
	} {
		schedule, _ := Read(item(t, `{"openingHours":`+texts+`}`), Setting{})
		assert.Equal(t, want, describe(schedule, monday, 7), texts)
	}
}

func TestTimeZone(t *testing.T) {
	for _, c := range []struct{ opens, closes, zone, want string }{
		{"09:00", "18:00", "", ""},
		{"09:00", "18:00", "Europe/Zurich", "Europe/Zurich"},
		{"09:00+01:00", "18:00+01:00", "Europe/Zurich", "Europe/Zurich"},
		{"09:00Z", "18:00Z", "Europe/Zurich", "+00:00"},
		{"2027-07-05T09:00:00-04:00", "2027-07-05T18:00:00-04:00", "Nowhere/Land", "-04:00"},
	} {
		schedule, _ := Read(map[string]any{"openingHoursSpecification": map[string]any{"opens": c.opens, "closes": c.closes}}, Setting{Zone: c.zone})
		rule, _ := schedule.On(day(monday))
		assert.Equal(t, []Span{{9 * 60, 18 * 60}}, rule.Spans, c)
		assert.Equal(t, c.want, rule.Zone, c)
	}
}

func TestCombinePutsExceptionsFirstAndThenTheBetterSource(t *testing.T) {
	read := func(text string) Schedule {
		schedule, _ := Read(map[string]any{"openingHours": text}, Setting{})
		return schedule
	}
	combined := Combine(read("Mo-Fr 9-18"), read("Mo-Su 8-20; 2027-07-06 off"))
	assert.Equal(t, "9-18 - 9-18 9-18 9-18 - -", describe(combined, monday, 7))
	rule, _ := combined.On(day("2027-07-06"))
	assert.Equal(t, 1, rule.Source)
}

func FuzzRead(f *testing.F) {
	f.Add("1. April bis 31. Oktober 2027: Mo-Fr 9.00-12h30, 2-6pm; PH off; Dec 24-26 closed")
	f.Fuzz(func(t *testing.T, text string) {
		schedule, unread := Read(map[string]any{"openingHours": text, "openingHoursSpecification": map[string]any{"opens": text, "closes": "18:00", "validFrom": text}}, Setting{})
		assert.True(t, len(schedule)+len(unread) > 0)
		schedule, _ = Read(map[string]any{"openingHours": text}, Setting{})
		for _, rule := range schedule {
			for _, span := range rule.Spans {
				assert.True(t, 0 <= span.Opens && span.Opens < span.Closes && span.Closes <= span.Opens+midnight, span)
			}
		}
	})
}
