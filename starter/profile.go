package main

import (
	"os"

	"github.com/galateo-crawler/galateo/internal/store"
)

type profileCommand struct {
	Apply profileApplyCommand `cmd:"" help:"Put a profile in force, for running crawls too."`
	Show  profileShowCommand  `cmd:"" help:"Print the profile in force, with every default."`
}

type profileApplyCommand struct {
	File   string `arg:""`
	Rename bool   `help:"Allow a token other than the store's."`
}

func (c *profileApplyCommand) Run(s *session) error {
	s.profileFile = c.File
	p, err := s.profileToRead()
	if err == nil {
		_, err = s.setUp(p, store.Setup{Rename: c.Rename})
	}
	if err != nil {
		return err
	}
	say("The bot of %s is %s, with %s.", s.store.Name(), p.Bot.Agent(), count(len(p.Sites), "site"))
	if !p.Bot.MayReachPublic() {
		say("It reaches no public host until bot.contact is set.")
	}
	return nil
}

type profileShowCommand struct{}

func (*profileShowCommand) Run(s *session) error {
	s.profileFile = "" // GALATEO_PROFILE names a file, which need not be in force
	p, err := s.profileToRead()
	if err != nil {
		return err
	}
	text, err := p.TOML()
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}
