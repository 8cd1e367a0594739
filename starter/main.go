// Command starter is Galateo's command line: it starts crawls, prints what they
// found, and records opt-outs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/galateo-crawler/galateo/internal/home"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/web/public"
)

const description = `Galateo is a polite web crawler. It collects schema.org data with its source.

Examples:

  starter demo
  starter crawl https://park.example/ --depth 2 > records.jsonl
  starter offers --format csv > offers.csv
  starter optout add example.ch --by support --reason "email of 3 May"

Data goes to standard output, progress to standard error. The store is in GALATEO_DATA_DIR, or at GALATEO_DATABASE_URL; TEMPORAL_ADDRESS names an outside Temporal.

Exit status: 0 done, 1 failed, 2 wrong usage or profile, 3 no page could be read.`

type commands struct {
	ProfileFile string           `name:"profile" env:"GALATEO_PROFILE" placeholder:"FILE" help:"The bot's profile. 'crawl' puts it in force."`
	Format      output.Format    `placeholder:"jsonl|csv|table" help:"Default: a table on a terminal, else JSON Lines."`
	Version     kong.VersionFlag `help:"Print the version."`

	Demo   demoCommand   `cmd:"" group:"Crawling" help:"Crawl bundled fictional sites, offline."`
	Crawl  crawlCommand  `cmd:"" group:"Crawling" help:"Crawl URLs, or the profile's sites, and print the records."`
	Status statusCommand `cmd:"" group:"Crawling" help:"Show crawls, schedules and hosts, and what each waits for."`
	Cancel cancelCommand `cmd:"" group:"Crawling" help:"End a crawl or a schedule."`
	Pause  pauseCommand  `cmd:"" group:"Crawling" help:"Hold a host's requests."`
	Resume resumeCommand `cmd:"" group:"Crawling" help:"Let a paused host go on."`

	Records   recordsCommand   `cmd:"" group:"Results" help:"Print stored records."`
	Entities  entitiesCommand  `cmd:"" group:"Results" help:"Print one entry for each park, attraction or product."`
	Hours     hoursCommand     `cmd:"" group:"Results" help:"Print opening hours by day."`
	Offers    offersCommand    `cmd:"" group:"Results" help:"Print and review offers."`
	Changes   changesCommand   `cmd:"" group:"Results" help:"Print what was added, changed and withdrawn."`
	Evidence  evidenceCommand  `cmd:"" group:"Results" help:"Print what proves each version of an offer."`
	Reextract reextractCommand `cmd:"" group:"Results" help:"Read kept pages again, under the profile in force."`
	Forget    forgetCommand    `cmd:"" group:"Results" help:"Erase a host's data, without opting it out."`
	Log       logCommand       `cmd:"" group:"Results" help:"Print every request and refusal."`

	Optout  optOutCommand  `cmd:"" group:"The bot" help:"Record and list opt-outs."`
	Profile profileCommand `cmd:"" group:"The bot" help:"Set or show the profile in force."`
	Keys    keysCommand    `cmd:"" group:"The bot" help:"Manage signing keys."`
	Botpage botPageCommand `cmd:"" group:"The bot" help:"Write the bot's public page."`

	Check   checkCommand   `cmd:"" group:"Trying things" help:"Say whether a URL may be fetched, and why."`
	Robots  robotsCommand  `cmd:"" group:"Trying things" help:"Test URLs against a robots.txt file, offline."`
	Extract extractCommand `cmd:"" group:"Trying things" help:"Print the records of a saved page, offline."`
}

// The exit statuses.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitNothingRead = 3
)

// exitError carries a status other than exitFailed.
type exitError struct {
	error
	status int
}

func usageError(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

func main() {
	var cli commands
	parser := kong.Must(&cli, kong.Name("starter"), kong.Description(description), kong.Vars{"version": home.Version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}))
	args := os.Args[1:]
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	command, err := parser.Parse(gatherSeeds(parser.Model, args))
	if err != nil {
		exit(usageError("%w (see `starter --help`)", err))
	}
	if err := checkFormat(command.Command(), cli.Format); err != nil {
		exit(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	s := &session{ctx: ctx, home: home.FromEnvironment(), profileFile: cli.ProfileFile, format: cli.Format}
	err = command.Run(s)
	s.close()
	if err != nil {
		exit(err)
	}
}

func checkFormat(command string, format output.Format) error {
	allowed := []output.Format{output.JSONLines, output.CSV, output.Table}
	if command == "botpage" {
		allowed = []output.Format{output.Format(public.HTML), output.Format(public.Markdown)}
	}
	if format != "" && !slices.Contains(allowed, format) {
		return usageError("--format %q is not one of %q", format, allowed)
	}
	return nil
}

func exit(err error) {
	fmt.Fprintln(os.Stderr, "starter:", output.Line(err.Error()))
	_, badProfile := errors.AsType[*profile.Error](err)
	_, otherName := errors.AsType[*profile.RenameError](err)
	if chosen, ok := errors.AsType[exitError](err); ok {
		os.Exit(chosen.status)
	} else if badProfile || otherName {
		os.Exit(exitUsage)
	}
	os.Exit(exitFailed)
}
