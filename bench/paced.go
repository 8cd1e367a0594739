package main

import (
	"fmt"
	"time"
)

const pace = 2 * time.Second

// paced crawls many hosts at the default pace, and compares the rate with the
// ideal from when the last host has started until the first one ends.
func (b *bench) paced() error {
	for _, size := range []struct{ hosts, pages int }{{200, 15}, {1000, 40}} {
		f, err := newFarm(size.hosts, b.pages)
		if err != nil {
			return err
		}
		var runs []sample
		seeds, err := f.seeds(b.dir, size.pages)
		for i := 0; i < b.Runs && err == nil; i++ {
			var s sample
			s, err = b.measure(crawlJob(b.newHome(), seeds, "--depth", "0"), f)
			runs = append(runs, s)
		}
		if f.server.Close(); err != nil {
			return err
		}
		ideal, shortest := float64(size.hosts)/pace.Seconds(), time.Hour
		for _, s := range runs {
			shortest = min(shortest, s.shortestGap)
		}
		rate := median(runs, func(s sample) float64 { return s.steadyRate(pace) })
		fmt.Printf("%d hosts at %s: first request after %.2f s; %.0f pages/s, %.1f%% of the ideal; shortest gap %.3f s; %.2f ms CPU a page; peak %.0f MB\n",
			size.hosts, pace, median(runs, func(s sample) float64 { return s.firstRequest.Sub(s.start).Seconds() }), rate, 100*rate/ideal,
			shortest.Seconds(), median(runs, sample.cpuPerPage), median(runs, func(s sample) float64 { return s.peakMB }))
	}
	return nil
}

// crawlDelay is paced for hosts whose pause is a durable timer. The cost of a page is
// what the pages of a long crawl add to a short one, which leaves out the hosts' start.
func (b *bench) crawlDelay() error {
	const hosts, few, many, delay = 300, 3, 18, 3 * time.Second
	f, err := newFarm(hosts, b.pages)
	if err != nil {
		return err
	}
	defer f.server.Close()
	f.moreRules = fmt.Sprintln("Crawl-delay:", delay.Seconds())
	var runs [2]sample
	for i, pages := range []int{few, many} {
		seeds, err := f.seeds(b.dir, pages)
		if err == nil {
			runs[i], err = b.measure(crawlJob(b.newHome(), seeds, "--depth", "0"), f)
		}
		if err != nil {
			return err
		}
	}
	short, long := runs[0], runs[1]
	fmt.Printf("%d hosts with Crawl-delay %s, one run: %.1f%% of the ideal; shortest gap %.3f s; %.1f ms CPU a page, %.1f ms with the hosts' start; peak %.0f MB\n",
		hosts, delay, 100*long.steadyRate(delay)*delay.Seconds()/hosts, long.shortestGap.Seconds(),
		(long.cpu-short.cpu).Seconds()*1000/float64(len(long.served)-len(short.served)), long.cpuPerPage(), long.peakMB)
	return nil
}

// turns crawls more hosts than a worker has slots, each for longer than a turn.
func (b *bench) turns() error {
	size := crawlSize{hosts: 3000, pages: 25}
	s, err := b.crawlTinyPages(size, "--depth", "0")
	if err != nil {
		return err
	}
	var lastToStart time.Duration
	for _, host := range s.hosts {
		lastToStart = max(lastToStart, host.firstPage.Sub(s.start))
	}
	fmt.Printf("%d hosts at %s, one run: all had a page after %.0f s of %.0f s; longest wait %.0f s; shortest gap %.3f s; peak %.0f MB\n",
		size.hosts, pace, lastToStart.Seconds(), s.wall.Seconds(), s.longestWait(), s.shortestGap.Seconds(), s.peakMB)
	return nil
}

func (s sample) steadyRate(pace time.Duration) float64 {
	from, until := s.start, s.start.Add(s.wall)
	for _, host := range s.hosts {
		if host.firstPage.After(from) {
			from = host.firstPage
		}
		if host.lastEnd.Before(until) {
			until = host.lastEnd
		}
	}
	// Hosts move in step, so a part of a pause would count too many or too few.
	span, pages := until.Sub(from).Truncate(pace), 0
	for _, at := range s.served {
		if at.After(from) && at.Sub(from) <= span {
			pages++
		}
	}
	if span <= 0 {
		return 0 // the hosts were never all at work together
	}
	return float64(pages) / span.Seconds()
}
