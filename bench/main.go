// Command bench measures the built programs against sites that it serves on
// loopback. docs/performance.md describes each measurement.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/alecthomas/kong"
)

type bench struct {
	Which []string `arg:"" optional:"" default:"race" enum:"race,links,postgres,paced,delay,schedules,growth,turns,hosts,seeds,sitemaps,idle,large,queries,extract" help:"Any of ${enum}."`
	Pages string   `type:"existingdir" placeholder:"DIR" help:"A folder of .html files. Without it, pages are made up."`
	Runs  int      `default:"3" help:"How many runs each median is of."`
	Hosts int      `default:"100" help:"How many hosts race, with 100 pages each."`

	dir   string
	pages []page
}

func main() {
	var b bench
	kong.Parse(&b, kong.Name("bench"), kong.Description("Run it from the repository's root: go run ./bench race"))
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() (err error) {
	if b.dir, err = os.MkdirTemp("", "galateo-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.pages, err = loadPages(b.Pages); err != nil {
		return err
	}
	size := 0
	for _, p := range b.pages {
		size += len(p.html)
	}
	fmt.Printf("%d pages of %d KB on average; medians of %d runs\n", len(b.pages), size/len(b.pages)/1000, b.Runs)
	if err := build("starter", ".", "./starter"); err != nil {
		return err
	}
	for _, measurement := range []struct {
		names []string
		run   func() error
	}{
		{[]string{"race", "links", "postgres"}, b.race},
		{[]string{"paced"}, b.paced},
		{[]string{"delay"}, b.crawlDelay},
		{[]string{"schedules"}, b.schedules},
		{[]string{"growth"}, b.growth},
		{[]string{"turns"}, b.turns},
		{[]string{"hosts"}, b.manyHosts},
		{[]string{"seeds"}, func() error { return b.longQueue(false) }},
		{[]string{"sitemaps"}, func() error { return b.longQueue(true) }},
		{[]string{"idle"}, b.idle},
		{[]string{"large"}, b.large},
		{[]string{"queries"}, b.queries},
		{[]string{"extract"}, b.extract},
	} {
		if slices.ContainsFunc(measurement.names, b.wants) {
			if err := measurement.run(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) wants(name string) bool { return slices.Contains(b.Which, name) }
