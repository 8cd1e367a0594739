// Command worker runs Galateo's workflows and activities until it is stopped,
// and serves the bot's public pages, the staff console and the API.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/home"
	"github.com/galateo-crawler/galateo/internal/node"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/store"
)

const description = `Runs Galateo's workflows and activities. With nothing set, it embeds Temporal and uses the SQLite store in GALATEO_DATA_DIR. With TEMPORAL_ADDRESS and GALATEO_DATABASE_URL, any number of workers share the work.

Example:

  worker --console 127.0.0.1:8081 --listen :8080`

type flags struct {
	Profile   string           `env:"GALATEO_PROFILE" placeholder:"FILE" help:"Put this profile in force at the start."`
	Listen    string           `env:"GALATEO_LISTEN" placeholder:"ADDR" help:"Serve the public pages: /bot and the key directory."`
	Console   string           `env:"GALATEO_CONSOLE" placeholder:"ADDR" help:"Serve the staff console, /healthz, /readyz and /metrics. Without a host, on loopback."`
	API       string           `name:"api" env:"GALATEO_API" placeholder:"ADDR" help:"Serve the read-only API, to those who have GALATEO_API_TOKEN. Without a host, on loopback."`
	Slots     int              `env:"GALATEO_SLOTS" default:"${slots}" help:"How many hosts to read at once; the rest take turns."`
	Grace     time.Duration    `default:"20s" help:"How long requests in flight get to finish at shutdown."`
	LogLevel  slog.Level       `env:"GALATEO_LOG_LEVEL" default:"info" placeholder:"LEVEL" help:"debug, info, warn or error."`
	LogFormat string           `env:"GALATEO_LOG_FORMAT" enum:"text,json" default:"text" help:"text or json."`
	Version   kong.VersionFlag `help:"Print the version."`
}

func (f *flags) Validate() error {
	if f.Slots < 1 {
		return errors.New("--slots must be at least 1")
	}
	return nil
}

func main() {
	var f flags
	parser := kong.Must(&f, kong.Name("worker"), kong.Description(description),
		kong.Vars{"version": home.Version(), "slots": fmt.Sprint(node.DefaultSlots)})
	_, err := parser.Parse(os.Args[1:])
	wrongUsage := err != nil
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		context.AfterFunc(ctx, stop) // a second signal ends the program at once
		err = f.run(ctx)
	}
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "worker:", output.Line(err.Error()))
	_, badProfile := errors.AsType[*profile.Error](err)
	if _, otherName := errors.AsType[*profile.RenameError](err); wrongUsage || badProfile || otherName {
		os.Exit(2)
	}
	os.Exit(1)
}

func (f *flags) logger(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

func (f *flags) run(ctx context.Context) error {
	node.TuneCollector()
	h, logger := home.FromEnvironment(), f.logger(f.LogLevel)
	s, err := h.Open(ctx, true)
	if err != nil {
		return err
	}
	defer s.Close()
	if f.Profile != "" {
		if err := applyProfile(ctx, s, f.Profile, logger); err != nil {
			return err
		}
	}
	// The ports are taken first, so that a wrong one stops the worker before it works.
	servers, err := f.listen(h, s, logger)
	if err != nil {
		return err
	}
	defer servers.close()
	sdkLevel := max(f.LogLevel, slog.LevelWarn)
	if f.LogLevel == slog.LevelDebug {
		sdkLevel = slog.LevelDebug
	}
	browser, err := node.NewBrowsers()
	if err == nil {
		defer browser.Close()
	} else if !errors.Is(err, render.ErrNotInstalled) {
		logger.Warn("this worker takes no pages to render", "why", err)
	}
	n, err := node.Start(ctx, node.Options{
		Home: h, Store: s, Logger: logger, TemporalLogger: f.logger(sdkLevel),
		Lasting: true, Slots: f.Slots, Grace: f.Grace, Count: servers.metrics.count, Browser: browser,
	})
	if err != nil {
		return err
	}
	servers.node.Store(n)
	logger.Info("worker started", "version", home.Version(), "store", s.Name(), "embedded_temporal", n.Address(), "temporal_ui", n.UIURL(), "renders", browser != nil)
	if err := n.Ready(ctx); err != nil {
		logger.Warn("not working yet", "why", err)
	}
	select {
	case <-ctx.Done():
		logger.Info("stopping; requests in flight finish first")
	case <-n.Done():
	}
	return n.Stop()
}

func applyProfile(ctx context.Context, s *store.Store, file string, logger *slog.Logger) error {
	p, err := profile.Load(file)
	if err != nil {
		return err
	}
	news, err := s.Settings.SetUp(ctx, store.Setup{Profile: &p})
	if err != nil {
		return err
	}
	for _, added := range news.Added {
		logger.Info("schedule added", "id", added.ID, "site", added.Site, "every", profile.Duration(added.Every).String())
	}
	for _, ended := range news.Ended {
		logger.Warn("schedule ended: the profile no longer repeats its site", "id", ended.ID, "site", ended.Site)
	}
	warnings, err := app.ScheduleWarnings(ctx, s, &p)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		logger.Warn(warning)
	}
	left, err := app.LeftBehind(ctx, s, news.Before, &p)
	for _, host := range left {
		logger.Warn("a host has left the profile, but its data stays in the outputs until `starter forget`", "host", host)
	}
	return err
}
