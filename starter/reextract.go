package main

import (
	"errors"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/store"
)

type reextractCommand struct {
	Host hostName `placeholder:"HOST" help:"Only this host."`
}

func (*reextractCommand) Help() string {
	return "It sends no request and confirms no date. --profile is put in force first.\n\nExample:\n\n  starter reextract --profile bot.toml --host alpfon.example"
}

func (c *reextractCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	p, err := s.profileToRead()
	if err == nil && s.profileFile != "" {
		_, err = s.setUp(p, store.Setup{})
	}
	if err != nil {
		return err
	}
	done, err := app.Reextract(s.ctx, s.store, string(c.Host))
	for _, skipped := range done.Skipped {
		say("Left as it is: %s", skipped)
	}
	if err == nil && done.Pages+len(done.Skipped) == 0 {
		return errors.New("no page is kept: set `[evidence] pages = true`, and crawl")
	}
	say("Read %s again: %s, %s held.", count(done.Pages, "kept page"), count(done.Changes, "change"), count(done.Held, "offer"))
	return err
}
