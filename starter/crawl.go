package main

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/node"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/seedfile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

type crawlCommand struct {
	URLs         []string          `arg:"" optional:"" name:"url" help:"Where to start. Without any, the profile's [[site]] entries."`
	Seeds        string            `placeholder:"FILE" help:"A file of URLs, one to a line or in a CSV column; - for standard input."`
	Depth        *int              `placeholder:"N" help:"How many links away from a seed to go (3; 0 = seeds only)."`
	MaxPages     *int              `placeholder:"N" help:"How many discovered pages to read on each host (500)."`
	Include      []string          `sep:"none" placeholder:"PATTERN" help:"Follow only links that match, such as /parks/ or /*.html$."`
	Exclude      []string          `sep:"none" placeholder:"PATTERN" help:"Follow no links that match."`
	Pace         *profile.Duration `placeholder:"D" help:"The pause between requests. Shorter than the profile's only for private addresses."`
	AllowPrivate bool              `help:"Admit private and loopback addresses for the seeds' hosts."`
	Render       bool              `help:"Run the pages' scripts in headless Chromium, with every request at the gate."`
	Detach       bool              `help:"Leave the crawl to a running worker, and print its ID."`
	Every        profile.Duration  `placeholder:"D" help:"Repeat the crawl, such as every 24h."`
}

func (*crawlCommand) Help() string {
	return `Ctrl-C suspends a crawl, and the same command continues it.

Examples:

  starter crawl https://park.example/
  starter crawl --seeds sites.csv --depth 0 > records.jsonl
  starter crawl --profile examples/parkonaut.toml --every 24h`
}

func (c *crawlCommand) Validate() error {
	_, badInclude := weburl.CompilePatterns(c.Include)
	_, badExclude := weburl.CompilePatterns(c.Exclude)
	switch {
	case c.Depth != nil && *c.Depth < 0, c.MaxPages != nil && *c.MaxPages < 0:
		return errors.New("--depth and --max-pages must not be negative")
	case c.Pace != nil && c.Pace.Std() > profile.MaxPace:
		return errors.New("--pace must be at most 1h")
	case c.Every != 0 && c.Every.Std() < profile.MinEvery:
		return errors.New("--every must be at least 1s")
	}
	return errors.Join(badInclude, badExclude)
}

func (c *crawlCommand) Run(s *session) error {
	spec := frontier.Spec{Depth: c.Depth, MaxPages: c.MaxPages, Pace: c.Pace, Include: c.Include, Exclude: c.Exclude, AllowPrivate: c.AllowPrivate, Render: c.Render}
	node.TuneCollector()
	seedsStored := func() {}
	if c.Seeds != "" {
		seedsStored = node.SpareMemory()
	}
	var err error
	columns := map[weburl.URL]map[string]string{}
	if spec.Seeds, err = c.readSeeds(columns); err != nil {
		return err
	}
	p, err := s.profileToRead()
	if err != nil {
		return err
	}
	setup := store.Setup{Request: schedule.Request{Schedules: c.schedules(p, spec)}}
	if len(spec.Seeds) == 0 {
		for _, site := range p.Sites {
			spec.Seeds = append(spec.Seeds, site.URLs()...)
		}
	}
	switch {
	case len(spec.Seeds) == 0:
		return usageError("nothing to crawl: give a URL, --seeds FILE, or a profile with [[site]] entries")
	case !p.Bot.MayReachPublic() && !c.AllowPrivate:
		return usageError("%s may not reach public hosts without someone who answers for it: set bot.contact in the profile", p.Bot.Token)
	}
	if err := s.open(true); err != nil {
		return err
	}
	workers, hadWorkers, err := s.store.Workers.Count(s.ctx)
	if err != nil {
		return err
	}
	if c.Detach && workers == 0 {
		return errors.New("--detach needs a running worker, and this store has none: start `worker` first")
	}
	// Where workers have their place, requests leave from them and not from here.
	part := node.Options{ClientOnly: s.home.OutsideTemporal && (hadWorkers || len(p.Network.PublishedAddresses) > 0), OneOff: c.Every == 0}
	if !part.ClientOnly && s.profileFile != "" {
		if err := gate.New(s.store, s.home.KeyFile).Ready(s.ctx, p); err != nil {
			return err
		}
	}
	if part.Browser, err = s.browserFor(part, p, spec, workers); err != nil {
		return err
	}
	if part.OneOff {
		setup.KeepSpecs, setup.Reading = true, spec.Seeds
	}
	since, err := s.store.Now(s.ctx)
	if err != nil {
		return err
	}
	// A command that is refused changes nothing, so every check comes before this.
	schedules, err := s.setUp(p, setup)
	if err == nil {
		err = s.store.Entities.SaveSeedColumns(s.ctx, columns)
	}
	if err != nil {
		return err
	}
	n, err := s.startNode(part)
	if err != nil {
		return err
	}
	if c.Every > 0 {
		seedsStored()
		err = s.repeat(n, schedules, since, workers == 0)
	} else {
		err = s.crawlOnce(n, store.NewCrawl{Plan: spec.Plan(p)}, c.Detach, seedsStored)
	}
	return errors.Join(n.Stop(), err)
}

// readSeeds puts a seed file's further columns into columns.
func (c *crawlCommand) readSeeds(columns map[weburl.URL]map[string]string) (seeds []weburl.URL, err error) {
	for _, text := range c.URLs {
		u, err := weburl.ParseTyped(text)
		if err != nil {
			return nil, usageError("%s: %w", weburl.Redact(text), err)
		}
		seeds = append(seeds, u)
	}
	if c.Seeds == "" {
		return seeds, nil
	}
	file, err := openInput(c.Seeds)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	listed, bad, err := seedfile.ReadColumns(file, func(seed weburl.URL, cells map[string]string) { columns[seed] = cells })
	for _, line := range bad {
		say("%s, line %d: %s: %v", c.Seeds, line.Line, line.Text, line.Err)
	}
	if err == nil && len(listed)+len(seeds) == 0 {
		err = errors.New("it holds no URL")
	}
	if err != nil {
		return nil, usageError("%s: %w", c.Seeds, err)
	}
	return slices.Insert(listed, 0, seeds...), nil
}

// openInput opens a file that the user named; "-" is standard input.
func openInput(path string) (*os.File, error) {
	if path == "-" {
		return os.Stdin, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, usageError("%w", err)
	}
	return file, nil
}

// schedules returns what the command repeats: its seeds, or else each site that
// has an interval. Without --every, the flags are for this crawl alone, but for
// those that a local site cannot be read without.
func (c *crawlCommand) schedules(p *profile.Profile, spec frontier.Spec) (list []schedule.Schedule) {
	switch {
	case len(spec.Seeds) > 0 && c.Every > 0:
		return []schedule.Schedule{schedule.Of(spec, c.Every.Std())}
	case len(spec.Seeds) > 0:
		return nil
	case c.Every == 0 && c.AllowPrivate:
		spec = frontier.Spec{AllowPrivate: true, Pace: c.Pace}
	case c.Every == 0:
		spec = frontier.Spec{}
	}
	for _, site := range p.Routines() {
		if every := cmp.Or(site.Every, c.Every); every > 0 {
			list = append(list, schedule.OfSite(site, spec, every.Std()))
		}
	}
	return list
}

// startNode starts a node that plays the given part.
func (s *session) startNode(part node.Options) (*node.Node, error) {
	// A closed pipe must end the crawl in good order, not kill the process.
	signal.Ignore(syscall.SIGPIPE)
	part.Home, part.Store, part.Slots, part.Grace = s.home, s.store, node.DefaultSlots, 3*time.Second
	part.Logger, part.TemporalLogger = slog.New(slog.NewTextHandler(os.Stderr, nil)), slog.New(slog.DiscardHandler)
	return node.Start(s.ctx, part)
}

func (s *session) crawlOnce(n *node.Node, planned store.NewCrawl, detach bool, seedsStored func()) error {
	planned.Foreground = !detach
	begun, continued, err := s.store.Crawls.Begin(s.ctx, planned)
	if err != nil {
		return err
	}
	n.Nudge()
	seedsStored()
	if detach {
		say("A worker runs the crawl; `starter status` shows how it goes.")
		return printList(s, crawlColumns, []store.Crawl{begun})
	}
	verb := "Crawl"
	if continued {
		verb = "Continuing crawl"
	}
	say("%s %s: %s", verb, begun.ID, begun.Title)
	if url := n.UIURL(); url != "" {
		say("Temporal UI: %s", url)
	}
	if err := s.follow(n, begun, s.recordPrinter()); err != nil || n.ClientOnly {
		return err
	}
	return ledger.Repair(s.ctx, s.store) // no worker may come to do it
}

// repeat lists the stored schedules. In the foreground it stands in for a worker
// instead, and prints each run since a time until they are cancelled.
func (s *session) repeat(n *node.Node, schedules []schedule.Schedule, since time.Time, foreground bool) error {
	if len(schedules) == 0 {
		return exitError{errors.New("every seed is opted out"), exitNothingRead}
	}
	if !foreground {
		var rows []statusRow
		for _, each := range schedules {
			rows = append(rows, scheduleRow(each, false))
		}
		return printList(s, statusColumns, rows)
	}
	say("No worker is running, so this command stays until Ctrl-C.")
	return s.followSchedules(n, schedules, since)
}
