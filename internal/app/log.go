package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// ParseDay returns the start of a UTC day: a date, today or yesterday.
func ParseDay(text string, now time.Time) (time.Time, error) {
	if ago := slices.Index([]string{"today", "yesterday"}, text); ago >= 0 {
		return now.UTC().Truncate(24*time.Hour).AddDate(0, 0, -ago), nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil || day.Unix() <= 0 {
		return time.Time{}, fmt.Errorf("%q is not a day: write it like 2027-01-31, today or yesterday", text)
	}
	return day, nil
}

// ParseReason checks a reason to filter the log by; "" is any.
func ParseReason(text string) (reason.Reason, error) {
	if why := reason.Reason(text); why == "" || why.Explain() != "" {
		return why, nil
	}
	return "", fmt.Errorf("%q is no reason of the log's, such as ok or robots_disallowed", text)
}

// PaceOf words the pause that was in force for a request, or returns "" if none is on record.
func PaceOf(e store.LogEntry) string {
	switch {
	case e.Pace == nil:
		return ""
	case e.CrawlDelay > *e.Pace:
		return e.CrawlDelay.String() + " (Crawl-delay)"
	}
	return e.Pace.String()
}

// Circumstances are what was in force for one entry of the log.
type Circumstances struct {
	store.LogEntry
	// Gap is the time since the end of the response before, if that is on record.
	Gap *time.Duration
	// Robots is nil if the origin's robots.txt had not been read, or could not be.
	Robots *store.RobotsVersion
}

// CircumstancesOf looks up an entry of a host's log.
func CircumstancesOf(ctx context.Context, s *store.Store, host string, id int64) (c Circumstances, err error) {
	err = s.Log.Search(ctx, store.LogFilter{ID: id, Filter: store.Filter{Limit: 1}}, func(e store.LogEntry) error {
		c.LogEntry = e
		return nil
	})
	if err == nil && (c.ID != id || c.Host != host) {
		err = fmt.Errorf("entry %d of the log of %s: %w", id, host, store.ErrNotFound)
	}
	if err != nil {
		return c, err
	}
	justAfter := c.At.Add(time.Millisecond)
	if c.Requested {
		// Without a pace, a few requests may share their millisecond.
		earlier := store.LogFilter{Filter: store.Filter{Host: host, Limit: 10}, Before: justAfter, Part: store.Requests, NewestFirst: true}
		found := false
		err = s.Log.Search(ctx, earlier, func(e store.LogEntry) error {
			if !found && e.ID < id {
				if found = true; !e.EndedAt.IsZero() {
					c.Gap = new(max(c.At.Sub(e.EndedAt), 0))
				}
			}
			return nil
		})
	}
	u, notURL := weburl.Parse(c.URL)
	if err != nil || notURL != nil || c.Reason == reason.RobotsUnreachable {
		return c, err
	}
	versions, err := s.RuleFiles.InForce(ctx, host, c.At, justAfter)
	if i := slices.IndexFunc(versions, func(v store.RobotsVersion) bool { return v.Origin == u.Origin() }); i >= 0 {
		c.Robots = &versions[i]
	}
	return c, err
}
