package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

type logCommand struct {
	Host    hostName `arg:"" optional:"" help:"Only this host."`
	Since   pastTime `placeholder:"TIME" help:"Only since a date (UTC), a time, or so long ago: 2027-01-31, 24h."`
	Summary bool     `help:"Sum up what the bot did on the host, to answer a complaint."`
}

func (*logCommand) Help() string { return "Example:\n\n  starter log example.ch --summary --since 7d" }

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
	return s.reading(func() error {
		if !c.Summary {
			return printAll(s, logColumns, func(yield func(store.LogEntry) error) error {
				return s.store.Log.List(s.ctx, store.Filter{Host: string(c.Host), Since: c.Since.time}, false, yield)
			})
		}
		sum, err := s.store.Log.Summarise(s.ctx, string(c.Host), c.Since.time)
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
	section(&text, "Not requested", sum.Refusals, reason.Reason.Explain)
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
