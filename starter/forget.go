package main

import (
	"errors"
	"fmt"

	"github.com/galateo-crawler/galateo/internal/app"
)

type forgetCommand struct {
	Host   hostName `arg:""`
	By     string   `placeholder:"WHO" help:"Who decides. Required."`
	Reason string   `placeholder:"TEXT" help:"Why. Required."`
	DryRun bool     `help:"Show what would go, and erase nothing."`
}

func (*forgetCommand) Help() string {
	return `Its records, offers and price history are erased, and the feed says that they are withdrawn. The host may be crawled again. Its subdomains are hosts of their own.

Example:

  starter forget example.ch --by ops --reason "no longer compared"`
}

func (c *forgetCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	host, verb := string(c.Host), "Would erase"
	forgetting, err := app.PreviewForget(s.ctx, s.store, host)
	if err == nil && !c.DryRun {
		err, verb = app.Forget(s.ctx, s.store, host, c.By, c.Reason), "Erased"
	}
	if errors.Is(err, app.ErrUnsigned) {
		return usageError("forget needs --by and --reason")
	}
	if err != nil {
		return err
	}
	if len(forgetting.Sites)+len(forgetting.Schedules) > 0 {
		say("The next crawl brings it back. Site entries: %s. Schedules: %s.", app.OrNone(forgetting.Sites), app.OrNone(forgetting.Schedules))
	}
	_, err = fmt.Printf("%s %s and %s from %s of %s. Store: %s\n", verb,
		count(forgetting.Records, "record"), count(forgetting.Offers, "offer"), count(forgetting.Pages, "page"), host, s.store.Name())
	return err
}
