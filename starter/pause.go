package main

import (
	"cmp"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/output"
)

type pauseCommand struct {
	Host   hostName `arg:""`
	Reason string   `placeholder:"TEXT" help:"Shown in 'starter status'."`
}

func (c *pauseCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	if err := app.Pause(s.ctx, s.store, string(c.Host), cmp.Or(c.Reason, "paused by hand")); err != nil {
		return err
	}
	say("%s gets no request until `starter resume %[1]s`; its subdomains are not held. Store: %s", c.Host, s.store.Name())
	return nil
}

type resumeCommand struct {
	Host hostName `arg:""`
}

func (c *resumeCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	before, err := app.Resume(s.ctx, s.store, string(c.Host))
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
