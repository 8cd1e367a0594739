package main

import (
	"os/user"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/output"
)

type staffFlag struct {
	By string `placeholder:"WHO" help:"Who decides, for the log. By default your login name."`
}

func (f staffFlag) name() string {
	if current, err := user.Current(); f.By == "" && err == nil {
		return current.Username
	}
	return f.By
}

type pauseCommand struct {
	Host   hostName `arg:""`
	Reason string   `placeholder:"TEXT" help:"Shown in 'starter status'."`
	staffFlag
}

func (c *pauseCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	if err := app.Pause(s.ctx, s.store, string(c.Host), c.name(), c.Reason); err != nil {
		return err
	}
	say("%s gets no request until `starter resume %[1]s`; its subdomains are not held. Store: %s", c.Host, s.store.Name())
	return sayIfNotCrawled(s, string(c.Host))
}

func sayIfNotCrawled(s *session, host string) error {
	warning, err := app.NotCrawled(s.ctx, s.store, host)
	if warning != "" {
		say("%s", warning)
	}
	return err
}

type resumeCommand struct {
	Host hostName `arg:""`
	staffFlag
}

func (c *resumeCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	before, err := app.Resume(s.ctx, s.store, string(c.Host), c.name())
	if err != nil {
		return err
	}
	if before.Paused == "" {
		say("%s was not paused.", c.Host)
	} else {
		say("%s is no longer paused.", c.Host)
	}
	if before.CooldownUntil.After(time.Now()) {
		say("Its cooldown lasts until %s.", output.Time(before.CooldownUntil))
	}
	return nil
}
