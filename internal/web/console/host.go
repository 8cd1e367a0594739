package console

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

const (
	// logWindow is how many of the latest log entries a host's page sums up, so
	// that its cost does not grow with the log.
	logWindow   = 5000
	plottedGaps = 150
	latestShown = 10
	longestText = 16 << 10
)

type hostPage struct {
	politeness.Status
	Known     bool
	Workflow  string
	By        string
	OptOuts   politeness.OptOuts
	Attention app.Attention
	Robots    []robotsFile

	// The rest is about the log entries in the window; Windowed says there are more.
	Entries, Requests int
	Windowed          bool
	Latest            []store.LogEntry
	Refusals          []refusalCount
	Pace, ShortestGap string
	Gaps, Traffic     *plot
}

type refusalCount struct {
	Reason reason.Reason
	Count  int
	Latest store.LogEntry
}

type robotsFile struct {
	store.RobotsVersion
	Earlier int
}

func (c *console) host(r *http.Request) (page, error) {
	name, err := parseHost(r.PathValue("host"))
	if err != nil {
		return page{}, err
	}
	ctx, data := r.Context(), &hostPage{Status: politeness.Status{Host: name, State: "unknown"}, By: rememberedName(r)}
	hosts, err := c.Store.Hosts.List(ctx, store.HostFilter{Filter: store.Filter{Host: name}})
	if err != nil {
		return page{}, err
	}
	if data.Known = len(hosts) > 0; data.Known {
		data.Status = hosts[0]
		if workflows := c.workflowsURL(); workflows != "" {
			data.Workflow = workflows + "/" + url.PathEscape("host/"+name)
		}
	}
	if data.OptOuts, err = c.Store.OptOuts.List(ctx, name); err != nil {
		return page{}, err
	}
	if _, whole := data.OptOuts.WholeSite(); whole {
		data.State = politeness.OptedOut
	}
	if data.Attention, err = app.NeedsAttention(ctx, c.Store, name, ""); err != nil {
		return page{}, err
	}
	versions, err := c.Store.RuleFiles.Versions(ctx, name)
	if err != nil {
		return page{}, err
	}
	data.Robots = inForce(versions)
	return page{template: "host", Title: name, Section: "hosts", Data: data}, c.sumUpLog(ctx, data)
}

// inForce returns each origin's latest robots.txt.
func inForce(versions []store.RobotsVersion) []robotsFile {
	latest := map[string]robotsFile{}
	for _, version := range versions {
		file := robotsFile{RobotsVersion: version}
		if earlier, found := latest[version.Origin]; found {
			file.Earlier = earlier.Earlier + 1
		}
		file.Text = clip(file.Text, "starter log HOST --summary")
		latest[version.Origin] = file
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b robotsFile) int { return cmp.Compare(a.Origin, b.Origin) })
}

// clip bounds a site's text, and names the command that prints all of it.
func clip(text, command string) string {
	if len(text) <= longestText {
		return text
	}
	return strings.ToValidUTF8(text[:longestText], "") + "\n… cut here; `" + command + "` prints the rest"
}

func (c *console) sumUpLog(ctx context.Context, data *hostPage) error {
	var log, requests []store.LogEntry
	if err := c.Store.Log.List(ctx, store.Filter{Host: data.Host, Limit: logWindow}, true, into(&log)); err != nil {
		return err
	}
	data.Entries, data.Windowed, data.Latest = len(log), len(log) == logWindow, log[:min(len(log), latestShown)]
	refusals := map[reason.Reason]refusalCount{}
	for _, entry := range slices.Backward(log) {
		if entry.Requested {
			requests = append(requests, entry)
		} else {
			refusals[entry.Reason] = refusalCount{entry.Reason, refusals[entry.Reason].Count + 1, entry}
		}
	}
	data.Refusals = slices.SortedFunc(maps.Values(refusals), func(a, b refusalCount) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Reason, b.Reason))
	})
	data.Requests, data.Traffic = len(requests), plotTraffic(requests)

	gaps := gapsBetween(requests)
	if len(gaps) == 0 {
		return nil
	}
	data.ShortestGap = seconds(slices.MinFunc(gaps, func(a, b gap) int { return cmp.Compare(a.length, b.length) }).length.Seconds())
	gaps = gaps[max(0, len(gaps)-plottedGaps):]
	if err := c.addPaces(ctx, data.Host, gaps); err != nil {
		return err
	}
	data.Pace, data.Gaps = seconds(gaps[len(gaps)-1].pace.Seconds()), plotGaps(gaps, data.CrawlDelay.Std())
	return nil
}

// gap is the time from the end of a response to the next request.
type gap struct {
	next         store.LogEntry
	length, pace time.Duration
}

func gapsBetween(requests []store.LogEntry) (gaps []gap) {
	for i := 1; i < len(requests); i++ {
		if ended := requests[i-1].EndedAt; !ended.IsZero() {
			gaps = append(gaps, gap{next: requests[i], length: max(requests[i].At.Sub(ended), 0)})
		}
	}
	return gaps
}

// addPaces gives each gap its crawl's pace, or the profile's where the crawl
// named none or is no longer stored.
func (c *console) addPaces(ctx context.Context, host string, gaps []gap) error {
	p, err := c.Store.Settings.Profile(ctx)
	if err != nil {
		return err
	}
	var crawls []string
	for _, g := range gaps {
		crawls = append(crawls, g.next.Crawl)
	}
	scopes, err := c.Store.Crawls.Scopes(ctx, host, slices.Compact(crawls))
	for i, g := range gaps {
		scope := scopes[g.next.Crawl]
		if gaps[i].pace = cmp.Or(scope.Pace, &p.Conduct.Pace).Std(); scope.Pace != nil && !scope.AllowPrivate {
			gaps[i].pace = max(gaps[i].pace, p.Conduct.PublicPace())
		}
	}
	return err
}

func (c *console) log(r *http.Request) (page, error) {
	host, err := parseHost(r.PathValue("host"))
	if err != nil {
		return page{}, err
	}
	data, err := list(r, func(filter store.Filter) (entries []store.LogEntry, err error) {
		filter.Host = host
		err = c.Store.Log.List(r.Context(), filter, true, into(&entries))
		return entries, err
	})
	data.Host = host
	return page{template: "log", Title: "Log of " + host, Section: "hosts", Data: data}, err
}
