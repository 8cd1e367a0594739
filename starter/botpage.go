package main

import (
	"os"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/web/public"
)

type botPageCommand struct {
	Lang string `enum:"en,de,fr,it" default:"en" help:"en, de, fr or it."`
}

func (*botPageCommand) Help() string {
	return "--format is html (the default) or markdown.\n\nExample:\n\n  starter botpage --lang de --format markdown > bot.md"
}

func (c *botPageCommand) Run(s *session) error {
	p, err := s.profileToRead()
	if err != nil {
		return err
	}
	var keys *botauth.Keyring
	if p.Signing.AgentURL != "" {
		if keys, err = botauth.Load(s.home.KeyFile); err != nil {
			return err
		}
	}
	format := public.HTML
	if s.format != "" {
		format = public.Format(s.format)
	}
	return public.WritePage(os.Stdout, *p, keys, c.Lang, format)
}
