package main

import (
	"fmt"
	"time"
)

const (
	// settleTime lets Temporal get through the timeouts that a crawl left behind.
	settleTime = time.Minute
	idleTime   = 30 * time.Second
)

// idle starts a worker on a data folder whose hosts have all been read, and
// measures what it uses with nothing to do. The embedded Temporal counts too.
func (b *bench) idle() error {
	if err := build("worker", ".", "./worker"); err != nil {
		return err
	}
	for _, hosts := range []int{10, 10_000} {
		if _, err := b.crawlTinyPages(crawlSize{hosts: hosts, pages: 1}, raceFlags...); err != nil {
			return err
		}
		if _, _, err := b.runWorker(settleTime); err != nil {
			return err
		}
		cpu, peak, err := b.runWorker(idleTime)
		if err != nil {
			return err
		}
		fmt.Printf("%d idle hosts, one run: %.1f%% of a core; peak %.0f MB\n", hosts, 100*cpu.Seconds()/idleTime.Seconds(), peak)
	}
	return nil
}

// runWorker returns a worker's CPU over a time after its start-up, and its peak memory.
func (b *bench) runWorker(length time.Duration) (cpu time.Duration, peak float64, err error) {
	w, err := b.startWorker()
	if err != nil {
		return 0, 0, err
	}
	defer w.stop()
	before := cpuOf(w.pid)
	time.Sleep(length)
	return cpuOf(w.pid) - before, peakMB(w.pid), isReady(w.console)
}
