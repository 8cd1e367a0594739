package main

import (
	"fmt"
	"os"
	"time"
)

// readOfQueue is how many pages of one host's long queue are read.
const readOfQueue = 10_000

type crawlSize struct {
	hosts, pages int
	// inSitemaps has one host's pages listed by its sitemaps, not by a seed file.
	inSitemaps bool
}

func (b *bench) manyHosts() error {
	return b.scale(crawlSize{hosts: 1000, pages: 3}, crawlSize{hosts: 10_000, pages: 3})
}

func (b *bench) longQueue(inSitemaps bool) error {
	return b.scale(crawlSize{1, 100_000, inSitemaps}, crawlSize{1, 1_000_000, inSitemaps})
}

// scale compares a crawl with one of a tenth of its size. The pages are tiny, so
// that what grows with size is not hidden behind parsing.
func (b *bench) scale(tenth, whole crawlSize) error {
	samples := map[crawlSize][]sample{}
	for range b.Runs {
		for _, size := range []crawlSize{tenth, whole} {
			s, err := b.crawlTinyPages(size, raceFlags...)
			if err != nil {
				return err
			}
			samples[size] = append(samples[size], s)
		}
	}
	perPage := func(s sample) float64 {
		return s.served[len(s.served)-1].Sub(s.served[0]).Seconds() * 1000 / float64(len(s.served))
	}
	peak := func(s sample) float64 { return s.peakMB }
	fmt.Printf("\n%6s %10s %15s %14s %10s %8s %8s %8s\n", "hosts", "URLs each", "first page s", "longest wait s", "ms a page", "x tenth", "peak MB", "x tenth")
	for _, size := range []crawlSize{tenth, whole} {
		runs := samples[size]
		fmt.Printf("%6d %10d %15.1f %14.1f %10.2f %8.2f %8.0f %8.2f\n", size.hosts, size.pages,
			median(runs, func(s sample) float64 { return s.served[0].Sub(s.start).Seconds() }), median(runs, sample.longestWait),
			median(runs, perPage), median(runs, perPage)/median(samples[tenth], perPage), median(runs, peak), median(runs, peak)/median(samples[tenth], peak))
	}
	return nil
}

func (b *bench) crawlTinyPages(size crawlSize, flags ...string) (s sample, err error) {
	f, err := newFarm(size.hosts, []page{madeUpPage(1, 0)})
	if err != nil {
		return s, err
	}
	defer f.server.Close()
	seeds, err := f.seeds(b.dir, size.pages)
	if size.inSitemaps && err == nil {
		flags = append([]string{"--max-pages", fmt.Sprint(size.pages)}, flags...)
		err = os.WriteFile(seeds, fmt.Appendf(nil, "%s/sitemap.xml?pages=%d\n", f.origins[0], size.pages), 0o600)
	}
	if err != nil {
		return s, err
	}
	crawl := crawlJob(b.newHome(), seeds, flags...)
	if size.hosts == 1 {
		crawl.enough = func() bool { return f.served() >= readOfQueue }
	}
	if s, err = b.measure(crawl, f); err == nil && (len(s.hosts) != size.hosts || len(s.served) < size.hosts*min(size.pages, readOfQueue)) {
		err = fmt.Errorf("only %d pages on %d hosts were read", len(s.served), len(s.hosts))
	}
	return s, err
}

// longestWait returns the most seconds that a host, once started, went without a request.
func (s sample) longestWait() float64 {
	var longest time.Duration
	for _, host := range s.hosts {
		longest = max(longest, host.longestGap)
	}
	return longest.Seconds()
}
