package hours

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/npmtest"
)

// generator writes hours in OpenStreetMap's syntax, of which schema.org's is a
// part: weeks, then a season, then exceptions.
type generator struct{ *rand.Rand }

func (g generator) weekdays() string {
	names := strings.Fields("Mo Tu We Th Fr Sa Su")
	first := g.IntN(7)
	other := names[(first+1+g.IntN(6))%7]
	return []string{names[first], names[first] + "-" + other, names[first] + "," + other}[g.IntN(3)]
}

// spans all hold 11:30. Two rules for the same days and different parts of the
// day add up here, where the reference lets the second replace the first.
func (g generator) spans(late bool) string {
	quarter := func(from, hours int) Clock { return Clock(from*60 + 15*g.IntN(4*hours)) }
	text := fmt.Sprint(quarter(6, 5), "-", quarter(12, 3))
	if g.IntN(3) == 0 && late {
		return fmt.Sprint(text, ",", quarter(16, 4), "-", quarter(22, 6))
	} else if g.IntN(3) == 0 {
		return fmt.Sprint(text, ",", quarter(16, 4), "-", quarter(21, 3))
	}
	return text
}

func (g generator) text() string {
	if g.IntN(4) == 0 { // alone, since in the reference a later rule also cuts the night before
		return g.weekdays() + " " + g.spans(true)
	}
	hours := func() string { return []string{"off", g.spans(false), g.spans(false)}[g.IntN(3)] }
	rules := []string{g.weekdays() + " " + g.spans(false)}
	for range g.IntN(4) {
		rules = append(rules, g.weekdays()+" "+hours())
	}
	begins := day("2027-01-01").AddDate(0, 0, g.IntN(365))
	ends := begins.AddDate(0, 0, 40+g.IntN(200))
	if layout := []string{"", "Jan", "Jan 02", "2006 Jan 02"}[g.IntN(4)]; layout != "" && ends.Format("01-02") != "02-29" {
		rules = append(rules, fmt.Sprintf("%s-%s %s %s", begins.Format(layout), ends.Format(layout), g.weekdays(), hours()))
	}
	if g.IntN(2) == 0 {
		rules = append(rules, begins.AddDate(0, 0, g.IntN(20)).Format([]string{"Jan 02 ", "2006 Jan 02 "}[g.IntN(2)])+hours())
	}
	return strings.Join(rules, "; ")
}

// openStretches gives what the reference gives: minutes since the first day began.
func openStretches(t *testing.T, s Schedule, first time.Time, days int) [][2]int {
	stretches := [][2]int{}
	for i := -1; i < days; i++ {
		rule, known := s.On(first.AddDate(0, 0, i))
		// A text that leaves no ordinary day open says nothing of those that it does not name.
		require.True(t, known || !slices.ContainsFunc(s, func(r Rule) bool { return r.tier == weekly && r.Spans != nil }))
		for _, span := range rule.Spans {
			opens, closes := max(i*int(midnight)+int(span.Opens), 0), min(i*int(midnight)+int(span.Closes), days*int(midnight))
			if opens < closes {
				stretches = append(stretches, [2]int{opens, closes})
			}
		}
	}
	return stretches
}

func TestAgreesWithOpeningHoursJS(t *testing.T) {
	type question struct {
		Text  string `json:"text"`
		First string `json:"first"`
		Days  int    `json:"days"`
	}
	g := generator{rand.New(rand.NewPCG(14, 2027))}
	questions := make([]question, 400)
	for i := range questions {
		questions[i] = question{g.text(), "2027-01-01", 450}
	}
	var answers [][][2]int
	npmtest.Run(t, "testdata/open.mjs", questions, &answers)
	require.Len(t, answers, len(questions))
	for i, q := range questions {
		schedule, unread := Read(map[string]any{"openingHours": q.Text}, Setting{})
		require.Empty(t, unread)
		require.Equal(t, answers[i], openStretches(t, schedule, day(q.First), q.Days), q.Text)
	}
}
