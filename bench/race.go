package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const pagesPerHost = 100

var (
	raceFlags = []string{"--depth", "0", "--pace", "0s"}
	linkFlags = []string{"--depth", "9", "--pace", "0s", "--max-pages", fmt.Sprint(pagesPerHost)}
)

// race runs Colly and Galateo in turn over the same sites.
func (b *bench) race() error {
	f, err := newFarm(b.Hosts, b.pages)
	if err != nil {
		return err
	}
	defer f.server.Close()
	seeds, errSeeds := f.seeds(b.dir, pagesPerHost)
	starts, errStarts := f.seeds(b.dir, 0)
	if err := errors.Join(errSeeds, errStarts, build("colly", "bench/colly", ".")); err != nil {
		return err
	}
	var storeBytes int64
	lanes := []struct {
		name string
		on   bool
		// whole says that the lane must ask for every seed exactly once.
		whole bool
		run   func() (sample, error)
	}{
		{"Colly", true, true, func() (sample, error) { return b.measure(job{program: "colly", args: []string{seeds}}, f) }},
		{"local", b.wants("race"), true, func() (sample, error) {
			s, err := b.measure(crawlJob(b.newHome(), seeds, raceFlags...), f)
			if info, err := os.Stat(filepath.Join(b.home(), "galateo.db")); err == nil {
				storeBytes = info.Size()
			}
			return s, err
		}},
		{"revisit", b.wants("race"), true, func() (sample, error) { return b.measure(crawlJob(b.home(), seeds, raceFlags...), f) }},
		{"links", b.wants("links"), false, func() (sample, error) { return b.measure(crawlJob(b.newHome(), starts, linkFlags...), f) }},
		{"postgres", b.wants("postgres"), true, func() (sample, error) { return b.raceInProduction(f, seeds, raceFlags) }},
		{"pg links", b.wants("postgres") && b.wants("links"), false, func() (sample, error) { return b.raceInProduction(f, starts, linkFlags) }},
	}
	samples := map[string][]sample{}
	for range b.Runs {
		for _, lane := range lanes {
			if !lane.on {
				continue
			}
			s, err := lane.run()
			if want := b.Hosts * pagesPerHost; err == nil && (lane.whole && len(s.served) != want || s.lines == 0) {
				err = fmt.Errorf("%s asked for %d pages of %d, and printed %d lines", lane.name, len(s.served), want, s.lines)
			}
			if err != nil {
				return err
			}
			samples[lane.name] = append(samples[lane.name], s)
		}
	}
	fmt.Printf("\n%-9s %7s %6s %8s %8s %8s %7s %8s %8s\n", "", "pages", "304s", "lines", "pages/s", "x Colly", "CPU ms", "x Colly", "peak MB")
	for _, lane := range lanes {
		if runs := samples[lane.name]; len(runs) > 0 {
			rate, cpu := median(runs, sample.rate), median(runs, sample.cpuPerPage)
			fmt.Printf("%-9s %7d %6d %8d %8.0f %8.2f %7.2f %8.2f %8.0f\n", lane.name, len(runs[0].served), runs[0].notModified, runs[0].lines,
				rate, rate/median(samples["Colly"], sample.rate), cpu, cpu/median(samples["Colly"], sample.cpuPerPage),
				median(runs, func(s sample) float64 { return s.peakMB }))
		}
	}
	for _, s := range samples["postgres"] {
		fmt.Println("CPU on PostgreSQL:", s.split)
	}
	if storeBytes > 0 {
		fmt.Printf("SQLite store after the local race: %.1f KB a page\n", float64(storeBytes)/1000/float64(b.Hosts*pagesPerHost))
	}
	return nil
}
