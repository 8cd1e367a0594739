package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/pgtest"
)

const (
	scheduledSites = 1500
	// calmTime lets what a crawl has left to do count towards it.
	calmTime = 5 * time.Second
)

// runningWorker is a worker on the bench's data folder.
type runningWorker struct {
	pid     int
	console string
	stop    func()
}

func (b *bench) startWorker() (w runningWorker, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), runLimit)
	w.console = fmt.Sprintf("127.0.0.1:%d", pgtest.FreePort())
	cmd := job{program: "worker", home: b.home(), args: []string{"--console", w.console}}.command(ctx)
	w.stop = func() {
		cancel()
		_ = cmd.Wait() // killed
	}
	if err = cmd.Start(); err == nil {
		w.pid, err = cmd.Process.Pid, retry(func() error { return isReady(w.console) })
	}
	if err != nil {
		w.stop()
	}
	return w, err
}

// schedules compares the first runs of many sites' own schedules with one crawl of
// the same profile, each on a worker, and then measures that worker while they wait.
func (b *bench) schedules() error {
	if err := build("worker", ".", "./worker"); err != nil {
		return err
	}
	together, _, err := b.readSites(scheduledSites, false, "--detach")
	if err != nil {
		return err
	}
	apart, idle, err := b.readSites(scheduledSites, true, "--every", "24h")
	fmt.Printf("%d sites of one page, one run: one crawl %.1f s of CPU; a schedule each %.1f s, %.2f times that; idle %.1f%% of a core\n",
		scheduledSites, together.Seconds(), apart.Seconds(), apart.Seconds()/together.Seconds(), 100*idle.Seconds()/idleTime.Seconds())
	return err
}

// readSites returns the CPU of the command and the worker until each site is read.
func (b *bench) readSites(sites int, thenIdle bool, flags ...string) (cpu, idle time.Duration, err error) {
	f, w, command, err := b.giveSites(sites, flags...)
	if err != nil {
		return 0, 0, err
	}
	defer f.server.Close()
	defer w.stop()
	if err := f.await(sites); err != nil {
		return 0, 0, err
	}
	time.Sleep(calmTime)
	if cpu = command + cpuOf(w.pid); thenIdle {
		time.Sleep(settleTime)
		before := cpuOf(w.pid)
		time.Sleep(idleTime)
		idle = cpuOf(w.pid) - before
	}
	return cpu, idle, isReady(w.console)
}

// giveSites starts sites and a worker, and crawls a profile with an entry for each.
// The CPU is the command's, less what the worker took to start.
func (b *bench) giveSites(sites int, flags ...string) (f *farm, w runningWorker, cpu time.Duration, err error) {
	if f, err = newFarm(sites, b.pages); err != nil {
		return nil, w, 0, err
	}
	var entries strings.Builder
	for i, origin := range f.origins {
		fmt.Fprintf(&entries, "[[site]]\nname = 'site%d'\nseeds = ['%s/p/0']\n", i, origin)
	}
	profile, home := filepath.Join(b.dir, "sites.toml"), b.newHome()
	if err = os.WriteFile(profile, []byte(entries.String()), 0o600); err == nil {
		w, err = b.startWorker()
	}
	if err == nil {
		startUp := cpuOf(w.pid)
		var s sample
		s, err = b.measure(job{program: "starter", home: home,
			args: append([]string{"crawl", "--allow-private", "--pace", "0s", "--depth", "0", "--profile", profile}, flags...)}, nil)
		if cpu = s.cpu - startUp; err != nil {
			w.stop()
		}
	}
	if err != nil {
		f.server.Close()
	}
	return f, w, cpu, err
}

func (f *farm) await(pages int) error {
	for deadline := time.Now().Add(runLimit); f.served() < pages; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("only %d of %d pages were read", f.served(), pages)
		}
	}
	return nil
}

// growth measures what a scheduled run adds to the embedded Temporal's files.
func (b *bench) growth() error {
	const sites, warmUp, runs = 20, 300, 600
	if err := build("worker", ".", "./worker"); err != nil {
		return err
	}
	f, w, _, err := b.giveSites(sites, "--every", "1s")
	if err != nil {
		return err
	}
	defer f.server.Close()
	defer w.stop()
	var sizes [2]int64
	for i, pages := range []int{warmUp, warmUp + runs} {
		if err := f.await(pages); err != nil {
			return err
		}
		err = filepath.Walk(filepath.Join(b.home(), "temporal"), func(_ string, file fs.FileInfo, err error) error {
			if err == nil {
				sizes[i] += file.Size()
			}
			return err
		})
	}
	fmt.Printf("Temporal's files grew by %.0f KB a run, over %d runs\n", float64(sizes[1]-sizes[0])/runs/1000, runs)
	return err
}
