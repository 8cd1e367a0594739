package main

import (
	"fmt"
	"time"
)

// scale compares crawls with those of a tenth of their size. The pages are tiny,
// so that what grows with size is not hidden behind parsing.
func (b *bench) scale() error {
	const readOfQueue = 10_000
	tiny := []page{madeUpPage(1, 0)}
	for _, size := range []struct{ hosts, pages int }{{1000, 3}, {10_000, 3}, {1, 100_000}, {1, 1_000_000}} {
		f, err := newFarm(size.hosts, tiny)
		if err != nil {
			return err
		}
		var s sample
		seeds, err := f.seeds(b.dir, size.pages)
		if err == nil {
			crawl := crawlJob(b.newHome(), seeds, raceFlags...)
			if size.hosts == 1 {
				crawl.enough = func() bool { return f.served() >= readOfQueue }
			}
			s, err = b.measure(crawl, f)
		}
		if f.server.Close(); err != nil {
			return err
		}
		if len(s.hosts) != size.hosts || len(s.served) < min(size.hosts*size.pages, readOfQueue) {
			return fmt.Errorf("only %d pages on %d hosts were read", len(s.served), len(s.hosts))
		}
		var longest time.Duration
		for _, host := range s.hosts {
			longest = max(longest, host.longestGap)
		}
		reading := s.served[len(s.served)-1].Sub(s.firstRequest)
		fmt.Printf("%d hosts with %d URLs each: first request after %.1f s; %d pages at %.2f ms each; longest wait of a started host %.1f s; peak %.0f MB\n",
			size.hosts, size.pages, s.firstRequest.Sub(s.start).Seconds(), len(s.served), reading.Seconds()*1000/float64(len(s.served)), longest.Seconds(), s.peakMB)
	}
	return nil
}
