package schedule

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const day = 24 * time.Hour

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func entry(name, every string) string {
	text := fmt.Sprintf("[[site]]\nname = %q\nseeds = ['https://park.example/%s']\n", name, name)
	if every != "" {
		text += fmt.Sprintf("every = %q\n", every)
	}
	return text
}

func parse(t *testing.T, text string) *profile.Profile {
	p, err := profile.Parse([]byte(text))
	require.NoError(t, err)
	return &p
}

func TestIDsGoByTheSpecOrTheSitesName(t *testing.T) {
	sites := parse(t, entry("a", "")+entry("b", "")).Sites
	a, b := sites[0].URLs()[0], sites[1].URLs()[0]
	id := Of(frontier.Spec{Seeds: []weburl.URL{a, b}}, day).ID
	require.Equal(t, id, Of(frontier.Spec{Seeds: []weburl.URL{b, a, b}}, time.Hour).ID)
	require.NotEqual(t, id, Of(frontier.Spec{Seeds: []weburl.URL{a, b}, Depth: new(1)}, day).ID)
	require.Equal(t, OfSite(sites[0], frontier.Spec{}, day).ID, OfSite(sites[0], frontier.Spec{Depth: new(1)}, time.Hour).ID)
}

func TestACommandsScheduleKeepsItsTimeOfDay(t *testing.T) {
	s := Schedule{Every: day, CreatedAt: noon}
	for _, row := range []struct{ at, afterRun, afterSkip time.Duration }{
		{0, day, day},
		{time.Second, day, day},
		{3*day + 12*time.Hour, 4 * day, 4 * day},
		{22 * time.Hour, 35 * time.Hour, day}, // a late run is not followed by another at once
	} {
		require.Equal(t, noon.Add(row.afterRun), s.Ran(noon.Add(row.at)).Due, row.at)
		require.Equal(t, noon.Add(row.afterSkip), s.Skipped(noon.Add(row.at)).Due, row.at)
	}
}

func TestSitesThatBeginTogetherSpreadOverTheirInterval(t *testing.T) {
	var byHour [24]int
	for i := range 2400 {
		s := OfSite(profile.Site{Name: fmt.Sprint("site", i)}, frontier.Spec{}, day)
		s.Due = noon
		for run := range 4 {
			s = s.Ran(s.Due)
			require.WithinRange(t, s.Due, s.LastRun.Add(day/2), s.LastRun.Add(day))
			require.True(t, run < 2 || s.Due.Sub(s.LastRun) == day)
		}
		byHour[s.Due.Hour()]++
	}
	require.Greater(t, slices.Min(byHour[:]), 60)
	require.Less(t, slices.Max(byHour[:]), 140)
}

func TestMissed(t *testing.T) {
	for _, row := range []struct {
		every, late time.Duration
		missed      bool
	}{{time.Second, 9 * time.Second, false}, {time.Second, 11 * time.Second, true}, {day, 2 * time.Hour, false}, {day, 3 * time.Hour, true}} {
		require.Equal(t, row.missed, Schedule{Every: row.every, Due: noon}.Missed(noon.Add(row.late)), row)
	}
}

func TestChanges(t *testing.T) {
	daily := entry("a", "24h")
	site := parse(t, daily).Sites[0]
	ran := OfSite(site, frontier.Spec{Depth: new(1)}, day).Ran(noon.Add(-2 * time.Hour))
	due := ran
	due.Due = noon
	local := []Schedule{OfSite(site, frontier.Spec{AllowPrivate: true}, day)}
	for name, row := range map[string]struct {
		before, after string
		stored        []Schedule
		request       Request
		optedOut      bool
		want          string
	}{
		"a new entry is due at once":        {after: daily, want: "a 24h0m0s due; added"},
		"an entry without every":            {after: entry("a", "")},
		"an unchanged one is not rewritten": {before: daily, after: daily, stored: []Schedule{ran}},
		"a cancelled one stays so":          {before: daily, after: daily},
		"until its entry changes":           {before: daily, after: daily + "depth = 2", want: "a 24h0m0s due; added"},
		"a shorter interval counts at once": {before: daily, after: entry("a", "1h"), stored: []Schedule{ran}, want: "a 1h0m0s due depth"},
		"the entry is removed":              {before: daily, after: entry("b", ""), stored: []Schedule{ran}, want: "a gone; ended"},
		"its every is removed":              {before: daily, after: entry("a", ""), stored: []Schedule{ran}, want: "a gone; ended"},
		"--every gave it its schedule":      {before: entry("a", ""), after: entry("a", "") + "depth = 2", stored: []Schedule{ran}},
		"an opted-out request":              {request: Request{Schedules: local}, optedOut: true, want: "a gone; opted out"},
		"a request replaces the spec":       {stored: []Schedule{ran}, request: Request{Schedules: local}, want: "a 24h0m0s private; saved"},
		"or only adds private addresses":    {stored: []Schedule{ran}, request: Request{Schedules: local, KeepSpecs: true}, want: "a 24h0m0s depth private; saved"},
		"a crawl stands in for a due run":   {stored: []Schedule{due}, request: Request{Reading: site.URLs()}, want: "a 24h0m0s depth"},
		"but not for one that is not due":   {stored: []Schedule{ran}, request: Request{Reading: site.URLs()}},
		"nor for one whose seeds it misses": {stored: []Schedule{due}, request: Request{Reading: parse(t, entry("b", "")).Sites[0].URLs()}},
	} {
		change := Change{Request: row.request, Stored: row.stored, Now: noon, OptedOut: func(weburl.URL) bool { return row.optedOut }}
		if row.after != "" {
			change.Before, change.After = parse(t, row.before), parse(t, row.after)
		}
		require.Equal(t, row.want, describe(change.Apply()), name)
	}
}

func describe(changed []Schedule, news News) string {
	var text strings.Builder
	add := func(holds bool, words string) {
		if holds {
			text.WriteString(words)
		}
	}
	for _, s := range changed {
		add(s.Ended(), s.Site+" gone")
		add(!s.Ended(), s.Site+" "+s.Every.String())
		add(!s.Ended() && s.Due.Equal(noon), " due")
		add(!s.Ended() && s.Depth != nil, " depth")
		add(!s.Ended() && s.AllowPrivate, " private")
	}
	add(len(news.Added) > 0, "; added")
	add(len(news.Ended) > 0, "; ended")
	add(len(news.Saved) > 0, "; saved")
	add(len(news.OptedOut) > 0, "; opted out")
	return text.String()
}

func TestOverloads(t *testing.T) {
	for entries, want := range map[int][]Overload{4: nil, 32: {{"park.example", 8}}} {
		var text string
		for i := range entries {
			text += entry(fmt.Sprint("e", i), "8s")
		}
		p := parse(t, text)
		var schedules []Schedule
		for _, site := range p.Sites {
			schedules = append(schedules, OfSite(site, frontier.Spec{}, site.Every.Std()))
		}
		require.Equal(t, want, Overloads(schedules, p))
	}
}
