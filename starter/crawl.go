package main

import (
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/node"
	"github.com/galateo-crawler/galateo/internal/profile"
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
	order := store.Order{Depth: c.Depth, MaxPages: c.MaxPages, Pace: c.Pace, Include: c.Include, Exclude: c.Exclude, AllowPrivate: c.AllowPrivate}
	var err error
	if order.Seeds, err = c.readSeeds(); err != nil {
		return err
	}
	p, err := s.profileInForce(false)
	if err != nil {
		return err
	}
	schedules := c.schedules(p, order)
	if len(order.Seeds) == 0 {
		for _, site := range p.Sites {
			order.Seeds = append(order.Seeds, site.URLs()...)
		}
	}
	switch {
	case len(order.Seeds) == 0:
		return usageError("nothing to crawl: give a URL, --seeds FILE, or a profile with [[site]] entries")
	case !p.Bot.MayReachPublic() && !c.AllowPrivate:
		return usageError("%s may not reach public hosts without someone who answers for it: set bot.contact in the profile", p.Bot.Token)
	}
	workers, hadWorkers, err := s.store.Workers(s.ctx)
	if err != nil {
		return err
	}
	if c.Detach && workers == 0 {
		return errors.New("--detach needs a running worker, and this store has none: start `worker` first")
	}
	// Where workers have their place, requests leave from them and not from here.
	n, err := s.startNode(s.home.OutsideTemporal && (hadWorkers || len(p.Network.PublishedAddresses) > 0))
	if err != nil {
		return err
	}
	if c.Every > 0 {
		err = s.repeat(n, schedules, workers == 0)
	} else {
		err = s.crawlOnce(n, crawl.Lay(p, order), schedules, c.Detach)
	}
	return errors.Join(n.Stop(), err)
}

func (c *crawlCommand) readSeeds() (seeds []weburl.URL, err error) {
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
	listed, bad, err := seedfile.Read(file)
	for _, line := range bad {
		say("%s, line %d: %s: %v", c.Seeds, line.Line, line.Text, line.Err)
	}
	if err == nil && len(listed)+len(seeds) == 0 {
		err = errors.New("it holds no URL")
	}
	if err != nil {
		return nil, usageError("%s: %w", c.Seeds, err)
	}
	return append(seeds, listed...), nil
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
// has an interval.
func (c *crawlCommand) schedules(p *profile.Profile, order store.Order) (list []store.Schedule) {
	if len(order.Seeds) > 0 {
		if c.Every > 0 {
			list = append(list, store.Schedule{ID: "s-" + crawl.Lay(p, order).Key[:12], Every: c.Every.Std(), Order: order})
		}
		return list
	}
	for _, site := range p.Sites {
		every := site.Every
		if every == 0 {
			every = c.Every
		}
		if order.Seeds = site.URLs(); every > 0 {
			list = append(list, store.Schedule{ID: "s-" + store.Digest(site.Name)[:12], Site: site.Name, Every: every.Std(), Order: order})
		}
	}
	return list
}

func (s *session) startNode(clientOnly bool) (*node.Node, error) {
	// A closed pipe must end the crawl in good order, not kill the process.
	signal.Ignore(syscall.SIGPIPE)
	return node.Start(s.ctx, node.Options{
		Home: s.home, Store: s.store, ClientOnly: clientOnly, Slots: node.DefaultSlots, Grace: 3 * time.Second,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, nil)), TemporalLogger: slog.New(slog.DiscardHandler),
	})
}

func (s *session) crawlOnce(n *node.Node, laid store.NewCrawl, schedules []store.Schedule, detach bool) error {
	laid.Foreground = !detach
	begun, continued, err := s.store.BeginCrawl(s.ctx, laid)
	if err != nil {
		return err
	}
	n.Nudge()
	for i := range schedules {
		schedules[i].LastRun = begun.StartedAt
	}
	if _, err := s.saveSchedules(schedules); err != nil {
		return err
	}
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
	return s.follow(n, begun, s.recordPrinter())
}

func (s *session) saveSchedules(schedules []store.Schedule) (saved []store.Schedule, err error) {
	for _, schedule := range schedules {
		kept, err := s.store.SaveSchedule(s.ctx, schedule)
		if err != nil {
			return nil, err
		}
		if kept.Cancelled {
			say("No schedule for %s: it is opted out.", schedule.Seeds[0])
			continue
		}
		say("Schedule %s repeats %s every %s while a worker runs; `starter cancel %[1]s` ends it.", kept.ID, kept.Seeds[0], profile.Duration(kept.Every))
		saved = append(saved, kept)
	}
	return saved, nil
}

// repeat stores the schedules. In the foreground it then stands in for a worker,
// and prints each run until they are cancelled.
func (s *session) repeat(n *node.Node, schedules []store.Schedule, foreground bool) error {
	since, err := s.store.Now(s.ctx)
	if err == nil {
		schedules, err = s.saveSchedules(schedules)
	}
	if n.Nudge(); err != nil {
		return err
	}
	if len(schedules) == 0 {
		return exitError{errors.New("every seed is opted out"), exitNothingRead}
	}
	if !foreground {
		var rows []statusRow
		for _, schedule := range schedules {
			rows = append(rows, scheduleRow(schedule, false))
		}
		return printList(s, statusColumns, rows)
	}
	say("No worker is running, so this command stays until Ctrl-C.")
	return s.followSchedules(n, schedules, since)
}
