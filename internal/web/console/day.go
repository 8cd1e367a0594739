package console

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

const (
	daysShown   = 7
	plottedGaps = 150
	latestShown = 10
)

// hostDay is what the bot did on a host on one UTC day.
type hostDay struct {
	store.LogSummary
	Start time.Time
	// Days are some with entries, newest first, and Earlier is the next, if there is one.
	Days    []store.LogDay
	Earlier *store.LogDay

	NotRequested      int
	Pace, ShortestGap string
	Answers           []answerCount
	Reasons           []refusalCount
	Latest            []store.LogEntry
	Gaps, Hours       *plot
}

type answerCount struct {
	Status string
	Count  int
}

type refusalCount struct {
	Reason reason.Reason
	Count  int
	Latest store.LogEntry
}

// dayField returns the day that a request asks for, or the zero time.
func (c *console) dayField(r *http.Request) (time.Time, error) {
	if field(r, "day") == "" {
		return time.Time{}, nil
	}
	now, err := c.Store.Now(r.Context())
	if err != nil {
		return time.Time{}, err
	}
	day, err := app.ParseDay(field(r, "day"), now)
	if err != nil {
		return day, refusal{http.StatusBadRequest, err.Error() + "."}
	}
	return day, nil
}

// sumUpDay sums up the day at start or, without one, the last with entries. It
// returns nil if there is no such day.
func (c *console) sumUpDay(ctx context.Context, host string, start time.Time) (*hostDay, error) {
	days, err := c.Store.Log.Days(ctx, host, time.Time{}, daysShown+1)
	if err != nil || len(days) == 0 {
		return nil, err
	}
	day := &hostDay{Start: cmp.Or(start, days[0].Start)}
	end := day.Start.AddDate(0, 0, 1)
	if len(days) > daysShown && !day.Start.After(days[daysShown].Start) {
		if days, err = c.Store.Log.Days(ctx, host, end, daysShown+1); err != nil {
			return nil, err
		}
	}
	if day.Days = days; len(days) > daysShown {
		day.Days, day.Earlier = days[:daysShown], &days[daysShown]
	}
	if day.LogSummary, err = c.Store.Log.Summarise(ctx, host, day.Start, end); err != nil {
		return nil, err
	}
	day.putInWords()
	return day, c.addEntries(ctx, day, end)
}

func (day *hostDay) putInWords() {
	var paces []string
	for _, pace := range slices.Sorted(maps.Keys(day.Paces)) {
		paces = append(paces, seconds(pace.Std().Seconds()))
	}
	if day.Pace, day.Hours = strings.Join(paces, ", "), plotHours(day.PerHour); day.ShortestGapSeconds != nil {
		day.ShortestGap = seconds(*day.ShortestGapSeconds)
	}
	for _, status := range slices.Sorted(maps.Keys(day.Statuses)) {
		answer := answerCount{"no answer", day.Statuses[status]}
		if status != 0 {
			answer.Status = strconv.Itoa(status)
		}
		day.Answers = append(day.Answers, answer)
	}
	for why, n := range day.Refusals {
		day.NotRequested, day.Reasons = day.NotRequested+n, append(day.Reasons, refusalCount{Reason: why, Count: n})
	}
	slices.SortFunc(day.Reasons, func(a, b refusalCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Reason, b.Reason)) })
	for i, version := range day.Robots {
		day.Robots[i].Text = clip(version.Text, "starter log HOST --summary")
	}
}

// addEntries loads the day's last requests, and an example of each refusal.
func (c *console) addEntries(ctx context.Context, day *hostDay, end time.Time) error {
	last := func(n int, part store.LogPart, why reason.Reason) (entries []store.LogEntry, err error) {
		filter := store.LogFilter{Filter: store.Filter{Host: day.Host, Since: day.Start, Limit: n}, Before: end, Part: part, Reason: why, NewestFirst: true}
		err = c.Store.Log.Search(ctx, filter, into(&entries))
		return entries, err
	}
	for i, refused := range day.Reasons {
		example, err := last(1, store.Refusals, refused.Reason)
		if err != nil {
			return err
		}
		if len(example) > 0 {
			day.Reasons[i].Latest = example[0]
		}
	}
	requests, err := last(plottedGaps+1, store.Requests, "")
	day.Latest = slices.Clone(requests[:min(len(requests), latestShown)])
	slices.Reverse(requests)
	day.Gaps = plotGaps(gapsBetween(requests))
	return err
}
