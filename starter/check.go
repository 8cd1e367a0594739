package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

type checkCommand struct {
	URL          string `arg:""`
	Save         string `placeholder:"FILE" help:"Keep the page if it is permitted, for writing rules."`
	AllowPrivate bool   `help:"Admit a private or loopback address."`
	Render       bool   `help:"Run the page's scripts in headless Chromium, as render = true does."`
	FromHere     bool   `help:"Confirm that this machine sends from one of the profile's published addresses."`
}

func (*checkCommand) Help() string {
	return `It reads robots.txt and tdmrep.json and, if they allow it, the page, since only the page shows its own reservations. The requests are paced and logged like any other.

Example:

  starter check https://example.ch/tarife/ --save tarife.html`
}

var checkColumns = []output.Column[app.Checked]{
	{Name: "url", Value: func(p app.Checked) string { return p.URL.String() }},
	{Name: "allowed", Value: func(p app.Checked) string { return strconv.FormatBool(p.Allowed) }},
	{Name: "reason", Value: func(p app.Checked) string { return p.Reason.Explain() }},
	{Name: "detail", Value: func(p app.Checked) string { return p.Detail }},
	{Name: "rule", Value: func(p app.Checked) string { return p.Rule }},
}

func (c *checkCommand) Run(s *session) error {
	u, err := weburl.ParseTyped(c.URL)
	if err != nil {
		return usageError("%s: %w", weburl.Redact(c.URL), err)
	}
	p, err := s.profileToRead()
	if err == nil {
		err = s.open(true)
	}
	if err == nil {
		err = c.checkPlace(s, p.Network)
	}
	if err != nil {
		return err
	}
	g := gate.New(s.store, s.home.KeyFile)
	if err := g.Ready(s.ctx, p); err != nil {
		return err
	}
	if c.Render || p.IndexSites().For(u).Render {
		if _, err := s.openBrowser(); err != nil {
			return err
		}
	}
	if _, err := s.setUp(p, store.Setup{OnlyFirst: true}); errors.Is(err, store.ErrOtherProfile) {
		return usageError("%w: run `starter profile apply %s` first, or check without that file", err, s.profileFile)
	} else if err != nil {
		return err
	}
	checked, err := app.Check(s.ctx, s.store, g, u, c.AllowPrivate, s.browser)
	if err == nil {
		err = printList(s, checkColumns, []app.Checked{checked})
		var refused subresource.Tally
		refused.Add(checked.Refused)
		sayRefused(refused)
	}
	if err != nil || c.Save == "" {
		return err
	}
	if checked.Body == nil {
		return fmt.Errorf("nothing is saved: %s", checked.Reason.Explain())
	}
	return os.WriteFile(c.Save, checked.Body, 0o644)
}

// checkPlace keeps the bot's name from turning up at an address that it has not
// published. A check always sends from this machine.
func (c *checkCommand) checkPlace(s *session, network profile.Network) error {
	if c.FromHere || len(network.PublishedAddresses) == 0 || len(network.SourceAddresses) > 0 || network.Proxy != "" {
		return nil
	}
	_, hadWorkers, err := s.store.Workers.Count(s.ctx)
	if err == nil && (s.home.OutsideTemporal || hadWorkers && !s.store.IsLocal()) {
		return usageError("a check sends from this machine, and the bot's requests come from its published addresses: run it where a worker runs, with --from-here")
	}
	return err
}
