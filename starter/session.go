package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/home"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// session is what every command runs in.
type session struct {
	ctx         context.Context
	home        home.Home
	profileFile string
	format      output.Format
	store       *store.Store
	browser     *render.Pool
}

func (s *session) open(create bool) (err error) {
	if s.store == nil {
		s.store, err = s.home.Open(s.ctx, create)
	}
	return err
}

func (s *session) close() {
	if s.browser != nil {
		s.browser.Close()
	}
	if s.store != nil {
		s.store.Close()
	}
}

// reading runs fn on the store. Where there is none yet, there is nothing to print.
func (s *session) reading(fn func() error) error {
	err := s.open(false)
	if errors.Is(err, store.ErrNoStore) {
		say("Nothing to show: %v.", err)
		return nil
	}
	if err != nil {
		return err
	}
	return fn()
}

// profileToRead returns the given profile, else the one in force, else the
// default, and changes nothing.
func (s *session) profileToRead() (*profile.Profile, error) {
	if s.profileFile != "" {
		p, err := profile.Load(s.profileFile)
		return &p, err
	}
	if err := s.open(false); errors.Is(err, store.ErrNoStore) {
		return new(profile.Default()), nil
	} else if err != nil {
		return nil, err
	}
	return s.store.Settings.Profile(s.ctx)
}

// setUp opens the store, new if need be, and carries out the setup together
// with p, if that came from a file. It says what became of the schedules, and
// returns those of the setup that stand.
func (s *session) setUp(p *profile.Profile, setup store.Setup) (saved []schedule.Schedule, err error) {
	if s.profileFile != "" {
		setup.Profile = p
	}
	if err := s.open(true); err != nil {
		return nil, err
	}
	news, err := s.store.Settings.SetUp(s.ctx, setup)
	if err != nil {
		return nil, err
	}
	for _, ended := range news.Ended {
		say("Schedule %s has ended: the profile no longer repeats the site %s.", ended.ID, ended.Site)
	}
	left, err := app.LeftBehind(s.ctx, s.store, news.Before, p)
	if err != nil {
		return nil, err
	}
	for _, host := range left {
		say("%s has left the profile, but its data stays in the outputs: `starter forget %[1]s` removes it.", host)
	}
	for _, refused := range news.OptedOut {
		say("No schedule for %s: it is opted out.", refused.Seeds[0])
	}
	for _, each := range append(news.Added, news.Saved...) {
		say("Schedule %s repeats %s every %s while a worker runs; `starter cancel %[1]s` ends it.", each.ID, each.Seeds[0], profile.Duration(each.Every))
	}
	if news.Before == nil && len(news.Saved) == 0 {
		return nil, nil
	}
	warnings, err := app.ScheduleWarnings(s.ctx, s.store, p)
	for _, warning := range warnings {
		say("%s", warning)
	}
	return news.Saved, err
}

func (s *session) outputFormat() output.Format {
	switch {
	case s.format != "":
		return s.format
	case isTerminal(os.Stdout):
		return output.Table
	}
	return output.JSONLines
}

// printAll prints what stream yields.
func printAll[T any](s *session, columns []output.Column[T], stream func(yield func(T) error) error) error {
	printer := output.NewPrinter(os.Stdout, s.outputFormat(), columns)
	err := stream(func(value T) error { return errors.Join(s.ctx.Err(), printer.Print(value)) })
	return errors.Join(err, printer.Flush())
}

func printList[T any](s *session, columns []output.Column[T], values []T) error {
	return printAll(s, columns, func(yield func(T) error) (err error) {
		for i := 0; i < len(values) && err == nil; i++ {
			err = yield(values[i])
		}
		return err
	})
}

// say writes a line for the person at the terminal.
func say(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	indent := len(text) - len(strings.TrimLeft(text, " "))
	fmt.Fprintln(os.Stderr, text[:indent]+output.Line(text[indent:]))
}

var count = app.Count

// hostName is a flag or argument that takes a host as people type it.
type hostName string

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *hostName) UnmarshalText(text []byte) error {
	host, err := weburl.ParseHost(string(text))
	*h = hostName(host)
	return err
}

// pastTime is a flag that takes a date, a time, or how long ago.
type pastTime struct{ time time.Time }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *pastTime) UnmarshalText(text []byte) (err error) {
	p.time, err = app.ParsePast(string(text))
	return err
}

// filterFlags are shared by the commands that print results.
type filterFlags struct {
	Host  hostName `placeholder:"HOST" help:"Only this host."`
	Type  []string `placeholder:"TYPE" help:"Only this schema.org type and its subtypes."`
	Since pastTime `placeholder:"TIME" help:"Only since a date (UTC), a time, or so long ago: 2027-01-31, 24h."`
}

func (f filterFlags) filter() store.Filter {
	return store.Filter{Host: string(f.Host), Types: f.Type, Since: f.Since.time}
}
