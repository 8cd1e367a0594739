package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

type logCommand struct {
	Host    hostName `arg:"" optional:"" help:"Only this host."`
	Since   pastTime `placeholder:"TIME" help:"Only since a date (UTC), a time, or so long ago: 2027-01-31, 24h." xor:"time"`
	Day     utcDay   `placeholder:"DATE" help:"Only this day (UTC): 2027-01-31, today or yesterday." xor:"time"`
	Reason  string   `placeholder:"REASON" help:"Only entries with this reason, such as robots_disallowed."`
	Summary bool     `help:"Sum up what the bot did on the host, to answer a complaint."`
}

func (*logCommand) Help() string {
	return "Example:\n\n  starter log example.ch --summary --day yesterday"
}

// utcDay is a flag that takes a day.
type utcDay struct{ start time.Time }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *utcDay) UnmarshalText(text []byte) (err error) {
	d.start, err = app.ParseDay(string(text), time.Now())
	return err
}

var logColumns = []output.Column[store.LogEntry]{
	{Name: "at", Value: func(e store.LogEntry) string { return e.At.Format("2006-01-02T15:04:05.000Z07:00") }},
	{Name: "host", Wide: true, Value: func(e store.LogEntry) string { return e.Host }},
	{Name: "crawl", Wide: true, Value: func(e store.LogEntry) string { return e.Crawl }},
	{Name: "kind", Wide: true, Value: func(e store.LogEntry) string { return string(e.Kind) }},
	{Name: "url", Value: func(e store.LogEntry) string { return e.URL }},
	{Name: "requested", Value: func(e store.LogEntry) string { return strconv.FormatBool(e.Requested) }},
	{Name: "status", Value: func(e store.LogEntry) string { return statusText(e.Status, "") }},
	{Name: "reason", Value: func(e store.LogEntry) string { return string(e.Reason) }},
	{Name: "detail", Value: func(e store.LogEntry) string { return e.Detail }},
	{Name: "pace", Wide: true, Value: app.PaceOf},
}

func statusText(status int, none string) string {
	if status == 0 {
		return none
	}
	return strconv.Itoa(status)
}

func (c *logCommand) Run(s *session) error {
	if c.Summary && (c.Host == "" || s.format == output.CSV) {
		return usageError("--summary needs a host, and prints a table or JSON")
	}
	if c.Summary && c.Reason != "" {
		return usageError("--summary sums up every reason, so leave out --reason")
	}
	why, err := app.ParseReason(c.Reason)
	if err != nil {
		return usageError("%w", err)
	}
	filter := store.LogFilter{Filter: store.Filter{Host: string(c.Host), Since: c.Since.time}, Reason: why}
	if !c.Day.start.IsZero() {
		filter.Since, filter.Before = c.Day.start, c.Day.start.AddDate(0, 0, 1)
	}
	return s.reading(func() error {
		if c.Host != "" {
			if err := sayIfNotCrawled(s, filter.Host); err != nil {
				return err
			}
		}
		if !c.Summary {
			return printAll(s, logColumns, func(yield func(store.LogEntry) error) error {
				return s.store.Log.Search(s.ctx, filter, yield)
			})
		}
		sum, err := s.store.Log.Summarise(s.ctx, filter.Host, filter.Since, filter.Before)
		if err != nil {
			return err
		}
		if s.outputFormat() == output.JSONLines {
			return printList(s, nil, []store.LogSummary{sum})
		}
		_, err = fmt.Print(describeLog(sum))
		return err
	})
}

func describeLog(sum store.LogSummary) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", sum.Host, count(sum.Requests, "request"))
	if last := sum.LastRequest; last != nil {
		fmt.Fprintf(&text, "Last request: %s, %s, %s\n", output.Time(last.At), last.URL, statusText(last.Status, "no answer"))
	}
	if sum.ShortestGapSeconds != nil {
		fmt.Fprintf(&text, "Shortest gap from a response to the next request: %.3f s\n", *sum.ShortestGapSeconds)
	}
	section(&text, "Requests per day (UTC)", sum.PerDay, func(day string) string { return day })
	section(&text, "Statuses", sum.Statuses, func(status int) string { return statusText(status, "no answer") })
	section(&text, "Pace in force, or a longer Crawl-delay", sum.Paces, profile.Duration.String)
	section(&text, "Not requested", sum.Refusals, reason.Reason.Explain)
	for _, failure := range sum.RobotsFailures {
		fmt.Fprintf(&text, "\n%s/robots.txt could not be read at %s, so nothing is requested there: %s\n", failure.Origin, output.Time(failure.At), output.Line(failure.Why))
	}
	for _, version := range sum.Robots {
		fmt.Fprintf(&text, "\n%s/robots.txt, as read from %s:\n", version.Origin, output.Time(version.Since))
		for line := range strings.Lines(cmp.Or(version.Text, "(absent or empty)")) {
			fmt.Fprintf(&text, "  %s\n", output.Line(line))
		}
	}
	return text.String()
}

func section[K cmp.Ordered](text *strings.Builder, title string, counts map[K]int, name func(K) string) {
	if len(counts) > 0 {
		fmt.Fprintf(text, "\n%s\n", title)
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(text, "%8d  %s\n", counts[key], name(key))
	}
}
