package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/demo"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/home"
	"github.com/galateo-crawler/galateo/internal/node"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/web"
	"github.com/galateo-crawler/galateo/internal/web/console"
)

type demoCommand struct {
	Example demo.Example `enum:"all,parks,prices" default:"all" help:"Which sites and profile: parks, prices or all."`
	Days    int          `default:"1" placeholder:"N" help:"Crawl up to 3 times while the sites change, and print the changes after the first."`
	Serve   bool         `help:"Stay up afterwards, with the staff console and the Temporal UI."`
}

func (*demoCommand) Help() string {
	return "It uses a temporary data folder, and no network but loopback.\n\nExample:\n\n  starter demo --example prices --days 3 --serve"
}

func (c *demoCommand) Run(s *session) error {
	if c.Days < 1 || c.Days > demo.Days {
		return usageError("--days must be from 1 to %d", demo.Days)
	}
	dir, err := os.MkdirTemp("", "galateo-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	sites, err := demo.Start()
	if err != nil {
		return err
	}
	defer sites.Close()
	p, err := sites.Profile(c.Example)
	if err != nil {
		return err
	}
	s = &session{ctx: s.ctx, home: home.In(dir), format: s.format}
	defer s.close()
	if err := s.open(true); err != nil {
		return err
	}
	if err := s.store.Settings.ApplyProfile(s.ctx, p, false); err != nil {
		return err
	}
	n, err := s.startNode(node.Options{})
	if err != nil {
		return err
	}
	err = c.crawlDays(s, n, sites, &p)
	if err == nil && c.Example != demo.Prices {
		err = showParks(s)
	}
	if err == nil && c.Serve {
		err = serveDemo(s, n)
	}
	return errors.Join(n.Stop(), err)
}

func (c *demoCommand) crawlDays(s *session, n *node.Node, sites *demo.Sites, p *profile.Profile) error {
	spec := frontier.Spec{AllowPrivate: true}
	for _, site := range p.Sites {
		spec.Seeds = append(spec.Seeds, site.URLs()...)
	}
	var cursor int64
	for day := 1; day <= c.Days; day++ {
		if day == 2 && c.Example != demo.Parks {
			say("As a reviewer would: starter offers approve --host %s", sites.TextHost())
			if _, _, err := app.ApproveHost(s.ctx, s.store, app.HostApproval{Host: sites.TextHost(), By: "demo"}); err != nil {
				return err
			}
		}
		sites.SetDay(day)
		planned := store.NewCrawl{Plan: spec.Plan(p)}
		planned.Foreground = true
		begun, _, err := s.store.Crawls.Begin(s.ctx, planned)
		if err != nil {
			return err
		}
		n.Nudge()
		say("Day %d: crawling %s on this machine. Temporal UI: %s", day, count(len(p.Sites), "fictional site"), n.UIURL())
		records, changes := s.recordPrinter(), output.NewPrinter(os.Stdout, s.outputFormat(), changeColumns)
		if day > 1 {
			records = output.NewPrinter(io.Discard, output.JSONLines, recordColumns)
		} else {
			changes = output.NewPrinter(io.Discard, output.JSONLines, changeColumns)
		}
		if err := s.follow(n, begun, records); err != nil {
			return err
		}
		err = s.store.Feed.After(s.ctx, cursor, store.Filter{}, func(change store.Change) error {
			cursor = change.Cursor
			return changes.Print(change)
		})
		if err := errors.Join(err, changes.Flush()); err != nil {
			return err
		}
	}
	return nil
}

// showParks prints to standard error, so that a pipe gets only records and changes.
func showParks(s *session) error {
	places := store.EntityFilter{Filter: store.Filter{Types: []string{"Place"}}}
	entities, week := output.NewPrinter(os.Stderr, output.Table, entityColumns), output.NewPrinter(os.Stderr, output.Table, hoursColumns)
	say("The parks and rides, as `starter entities` prints them:")
	if err := errors.Join(s.store.Entities.List(s.ctx, places, entities.Print), entities.Flush()); err != nil {
		return err
	}
	say("Their week, as `starter hours --days 7` prints it:")
	return errors.Join(s.store.Entities.Hours(s.ctx, places, time.Time{}, 7, week.Print), week.Flush())
}

func serveDemo(s *session, n *node.Node) error {
	listener, err := console.Listen("0", "")
	if err != nil {
		return fmt.Errorf("console: %w", err)
	}
	server := web.Serve(listener, console.Handler(console.Options{
		Store: s.store, TemporalUI: n.UIURL, Namespace: client.DefaultNamespace, Logger: n.Logger,
	}))
	defer server.Close()
	say("Staff console: http://%s", listener.Addr())
	say("Temporal UI: %s", n.UIURL())
	fmt.Fprintf(os.Stderr, "Other commands work on this demo with GALATEO_DATA_DIR=%s\nCtrl-C ends it.\n", s.home.Dir)
	select {
	case <-s.ctx.Done():
	case <-n.Done():
	}
	return nil
}
