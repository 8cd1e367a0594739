package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/store"
)

type statusCommand struct {
	Host  hostName `arg:"" optional:"" help:"Only this host."`
	Check bool     `help:"Exit with 1 if something needs a person: a missed run, a failed, blocked or paused host, a broken rule, a held, stale or lost offer."`
	All   bool     `help:"List all hosts, also where there are more than 100."`
}

// problemRow is the kind of row that fails --check.
const problemRow = "problem"

// mostHosts is how many hosts are listed before the idle ones are left out.
const mostHosts = 100

// statusRow is a crawl, schedule, host, problem or announced interface.
type statusRow struct {
	Kind   string    `json:"kind"`
	ID     string    `json:"id"`
	Host   string    `json:"host,omitempty"`
	State  string    `json:"state"`
	Detail string    `json:"detail,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

var statusColumns = []output.Column[statusRow]{
	{Name: "kind", Value: func(r statusRow) string { return r.Kind }},
	{Name: "id", Value: func(r statusRow) string { return r.ID }},
	{Name: "state", Value: func(r statusRow) string { return r.State }},
	{Name: "until", Value: func(r statusRow) string { return output.Time(r.Until) }},
	{Name: "detail", Value: func(r statusRow) string { return r.Detail }},
}

var crawlColumns = []output.Column[store.Crawl]{
	{Name: "id", Value: func(c store.Crawl) string { return c.ID }},
	{Name: "state", Value: func(c store.Crawl) string { return string(c.State) }},
	{Name: "title", Value: func(c store.Crawl) string { return c.Title }},
}

func (c *statusCommand) Run(s *session) error {
	if c.Check {
		if err := s.open(false); err != nil {
			return err
		}
	}
	return s.reading(func() error {
		var rows []statusRow
		var err error
		if c.Host == "" {
			if rows, err = s.crawlRows(); err != nil {
				return err
			}
		}
		hosts, err := c.hostRows(s)
		if err != nil {
			return err
		}
		attention, err := app.NeedsAttention(s.ctx, s.store, string(c.Host), "")
		if err != nil {
			return err
		}
		rows = slices.Concat(rows, hosts, findings(attention))
		if err := printList(s, statusColumns, rows); err != nil {
			return err
		}
		if c.Check && slices.ContainsFunc(rows, func(row statusRow) bool { return row.Kind == problemRow }) {
			return errors.New("something needs a person: see the rows of kind \"problem\"")
		}
		return nil
	})
}

func (s *session) crawlRows() (rows []statusRow, err error) {
	crawls, err := s.store.Crawls.List(s.ctx, 5)
	if err != nil {
		return nil, err
	}
	for _, crawl := range crawls {
		progress, err := s.store.Crawls.Progress(s.ctx, crawl.ID)
		if err != nil {
			return nil, err
		}
		row := statusRow{Kind: "crawl", ID: crawl.ID, State: string(crawl.State), Detail: crawl.Title + ", started " + output.Time(crawl.StartedAt)}
		if progress.Hosts > 0 {
			row.Detail += fmt.Sprintf(", %d of %s", progress.Settled, count(progress.Queued, "URL"))
		}
		rows = append(rows, row)
	}
	schedules, err := s.store.Schedules.List(s.ctx)
	if err != nil {
		return nil, err
	}
	now, err := s.store.Now(s.ctx)
	for _, each := range schedules {
		if rows = append(rows, scheduleRow(each, each.Missed(now))); each.Missed(now) {
			rows = append(rows, statusRow{Kind: problemRow, ID: each.ID, State: "missed",
				Detail: "A run was due at " + output.Time(each.Due) + ". Is a worker running?"})
		}
	}
	return rows, err
}

func scheduleRow(s schedule.Schedule, missed bool) statusRow {
	row := statusRow{Kind: "schedule", ID: s.ID, State: "scheduled", Until: s.Due,
		Detail: fmt.Sprintf("%s (%s) every %s", s.Seeds[0], count(len(s.Seeds), "seed"), profile.Duration(s.Every))}
	if missed {
		row.State = "missed"
	}
	return row
}

func (c *statusCommand) hostRows(s *session) (rows []statusRow, err error) {
	filter := store.HostFilter{Filter: store.Filter{Host: string(c.Host), Limit: mostHosts + 1}}
	if c.All {
		filter.Limit = 0
	}
	hosts, err := s.store.Hosts.List(s.ctx, filter)
	if err == nil && !c.All && len(hosts) > mostHosts {
		say("Up to %d hosts that are not idle are listed; --all lists every host.", mostHosts)
		filter.Notable, filter.Limit = true, mostHosts
		hosts, err = s.store.Hosts.List(s.ctx, filter)
	}
	if err == nil && c.Host != "" && len(hosts) == 0 {
		hosts = []politeness.Status{{Host: string(c.Host), State: "unknown"}}
	}
	for _, host := range hosts {
		row := statusRow{Kind: "host", ID: host.Host, Host: host.Host, State: string(host.State), Until: host.Until}
		if host.Queued > 0 {
			row.Detail = count(host.Queued, "URL") + " queued"
		}
		if host.WaitsFor != "" {
			row.Detail = joinDetails("waits for "+host.WaitsFor, row.Detail)
		}
		rows = append(rows, row)
	}
	if err != nil || c.Host == "" {
		return rows, err
	}
	optOuts, err := s.store.OptOuts.List(s.ctx, string(c.Host))
	for _, optOut := range optOuts {
		rows[0].Detail = joinDetails(rows[0].Detail, "opt-out of "+optOut.Target.String()+" since "+output.Time(optOut.At))
	}
	if _, whole := optOuts.WholeSite(); whole {
		rows[0].State = string(politeness.OptedOut)
	}
	return rows, err
}

func joinDetails(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}
