package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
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
	if err := c.open(s); err != nil {
		return err
	}
	if c.DryRun {
		impact, err := app.PreviewOptOut(s.ctx, s.store, entry.Target)
		if err != nil {
			return err
		}
		return printImpact(s, fmt.Sprintf("Nothing is recorded. An opt-out would cover %s.", app.Coverage(impact.Target)), impact)
	}
	decided, err := app.DecideOptOut(s.ctx, s.store, entry)
	if err != nil {
		return err
	}
	sayIfNotErased(decided.Erased)
	reply, err := app.ReplyTo(s.ctx, s.store, decided.Entry)
	if err != nil {
		return err
	}
	return printImpact(s, reply.Text, decided.Impact)
}

func printImpact(s *session, lead string, impact app.Impact) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nStore: %s\n", lead, s.store.Name())
	for _, line := range impact.Lines() {
		fmt.Fprintf(&text, "%s: %s\n", line.Label, line.Text)
	}
	if already := impact.Already; already != nil {
		fmt.Fprintf(&text, "\n%s\n", app.AlreadyOptedOut(*already))
	}
	for _, warning := range impact.Warnings {
		if fmt.Fprintf(&text, "\n%s\n", warning.Text); warning.Instead != nil {
			fmt.Fprintf(&text, "To stop %s:\n  starter optout add %s\n", app.Coverage(*warning.Instead), shellWord(warning.Instead.Readable()))
		}
	}
	_, err := fmt.Print(text.String())
	return err
}

// shellWord quotes a site's text, so that a shell takes it as one word and runs none of it.
func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func sayIfNotErased(erased bool) {
	if !erased {
		say("The data is in no output. There is much of it, so a worker or the next crawl erases it and writes its entries in the feed.")
	}
}

type optOutListCommand struct {
	Search string `arg:"" optional:"" help:"Only the entries that cover this URL, concern this site or mail address, or hold this text."`
}

var optOutColumns = []output.Column[registerEntry]{
	{Name: "target", Value: func(e registerEntry) string { return e.Target }},
	{Name: "at", Value: func(e registerEntry) string { return output.Time(e.At) }},
	{Name: "by", Value: func(e registerEntry) string { return e.By }},
	{Name: "how", Value: func(e registerEntry) string { return e.How }},
	{Name: "reason", Value: func(e registerEntry) string { return e.Reason }},
	{Name: "id", Value: func(e registerEntry) string { return e.ID }},
}

func (c *optOutListCommand) Run(s *session) error {
	return s.reading(func() error { return printRegister(s, c.Search) })
}
