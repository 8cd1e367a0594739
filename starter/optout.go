package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

type optOutCommand struct {
	Add    optOutAddCommand    `cmd:"" help:"Stop a site, or some of its paths, for good."`
	List   optOutListCommand   `cmd:"" help:"Print the register."`
	Export optOutExportCommand `cmd:"" help:"Print the register as JSON Lines, for 'optout import'."`
	Import optOutImportCommand `cmd:"" help:"Add the entries of an export that the register lacks."`
}

type initFlag struct {
	Init bool `help:"Create the store if there is none."`
}

// open refuses a missing store, since a laptop's empty one is not production.
func (f initFlag) open(s *session) error {
	err := s.open(f.Init)
	if errors.Is(err, store.ErrNoStore) {
		return fmt.Errorf("nothing is recorded: %w. Set GALATEO_DATABASE_URL or GALATEO_DATA_DIR to the bot's store, or pass --init to create this one", err)
	}
	return err
}

type optOutAddCommand struct {
	Target string `arg:"" help:"example.ch for the site and its subdomains, or example.ch/tarife/ for paths with that prefix."`
	By     string `placeholder:"WHO" help:"Who records it. Required."`
	Reason string `placeholder:"TEXT" help:"Why, such as the owner's email and its date. Required."`
	DryRun bool   `help:"Show what would stop, and record nothing."`
	initFlag
}

func (*optOutAddCommand) Help() string {
	return `An opt-out cannot be lifted. In doubt, use 'starter pause'.

Example:

  starter optout add example.ch --by support --reason "owner's email of 3 May"`
}

func (c *optOutAddCommand) Run(s *session) error {
	entry, err := app.NewOptOut(c.Target, c.By, c.Reason, "cli")
	switch unsigned := errors.Is(err, app.ErrUnsigned); {
	case unsigned && !c.DryRun:
		return usageError("an opt-out needs --by and --reason")
	case err != nil && !unsigned:
		return usageError("%w", err)
	}
	target := entry.Target
	if err := c.open(s); err != nil {
		return err
	}
	impact, err := app.PreviewOptOut(s.ctx, s.store, target)
	if err != nil {
		return err
	}
	var text strings.Builder
	if c.DryRun {
		fmt.Fprintf(&text, "Nothing is recorded. An opt-out would cover %s.\n\n", app.Coverage(target))
	} else {
		recorded, err := app.OptOut(s.ctx, s.store, entry)
		if err != nil {
			return err
		}
		sayIfNotErased(recorded)
		p, err := s.store.Settings.Profile(s.ctx)
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, "%s\n\n", app.Confirmation(recorded.Added[0], p.Bot.Token))
	}
	fmt.Fprintf(&text, "Store: %s\n", s.store.Name())
	fmt.Fprintf(&text, "Known hosts covered: %s\n", orNone(impact.Hosts))
	fmt.Fprintf(&text, "Data withdrawn: %s and %s from %s\n", count(impact.Records, "record"), count(impact.Offers, "offer"), count(impact.Pages, "page"))
	fmt.Fprintf(&text, "Crawls and schedules affected: %s\n", orNone(append(impact.Crawls, impact.Schedules...)))
	fmt.Fprintf(&text, "Still crawled on %s: %s\n", weburl.RegistrableDomain(target.Host), orNone(impact.StillCrawled))
	_, err = fmt.Print(text.String())
	return err
}

func sayIfNotErased(recorded app.Recorded) {
	if !recorded.Erased {
		say("The data is in no output. There is much of it, so a worker or the next crawl erases it and writes its entries in the feed.")
	}
}

func orNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

type optOutListCommand struct{}

var optOutColumns = []output.Column[registerEntry]{
	{Name: "target", Value: func(e registerEntry) string { return e.Target }},
	{Name: "at", Value: func(e registerEntry) string { return output.Time(e.At) }},
	{Name: "by", Value: func(e registerEntry) string { return e.By }},
	{Name: "how", Value: func(e registerEntry) string { return e.How }},
	{Name: "reason", Value: func(e registerEntry) string { return e.Reason }},
	{Name: "id", Value: func(e registerEntry) string { return e.ID }},
}

func (*optOutListCommand) Run(s *session) error {
	return s.reading(func() error { return printRegister(s) })
}
