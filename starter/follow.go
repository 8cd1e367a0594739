package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/galateo-crawler/galateo/internal/node"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/store"
)

const (
	pollEvery = 100 * time.Millisecond
	// storePatience is how long a foreground crawl waits for a database that is down.
	storePatience = time.Minute
)

func (s *session) recordPrinter() *output.Printer[store.Record] {
	return output.NewPrinter(os.Stdout, s.outputFormat(), recordColumns)
}

// follow keeps a foreground crawl running and prints its records, progress and
// summary. If it fails or is interrupted, the crawl is suspended.
func (s *session) follow(n *node.Node, crawl store.Crawl, printer *output.Printer[store.Record]) error {
	// Apart from printing, which a slow reader of the output may hold up.
	release := s.store.Crawls.KeepAlive(s.ctx, crawl.ID)
	before := printer.Rows
	ended, err := s.watch(n, crawl, printer)
	release()
	if err == nil {
		return s.summarise(ended, printer.Rows-before)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), 2*time.Second)
	defer cancel()
	_ = s.store.Crawls.Suspend(ctx, crawl.ID) // the hold lapses by itself
	if s.ctx.Err() != nil {
		return errors.New("the crawl is suspended; the same command continues it")
	}
	return err
}

func (s *session) watch(n *node.Node, crawl store.Crawl, printer *output.Printer[store.Record]) (store.Crawl, error) {
	progress := newProgress(s, n, crawl.ID)
	defer progress.clear()
	var cursor int64
	var unprintable error
	print := func(record store.Record) error {
		progress.clearFor(os.Stdout)
		unprintable = printer.Print(record)
		return unprintable
	}
	for lastGood := time.Now(); ; {
		current, err := s.store.Crawls.Conclude(s.ctx, crawl.ID)
		if err == nil {
			cursor, err = s.store.Records.OfCrawl(s.ctx, crawl.ID, cursor, print)
		}
		if fatal := errors.Join(s.ctx.Err(), unprintable, printer.Flush(), s.store.DiskError()); fatal != nil {
			return crawl, fatal
		}
		switch {
		case err == nil && current.Ended():
			return current, nil
		case err == nil:
			lastGood = time.Now()
			progress.update()
		case time.Since(lastGood) > storePatience:
			return crawl, err
		}
		if err := s.pause(n); err != nil {
			return crawl, err
		}
	}
}

// pause waits until the next look at the store.
func (s *session) pause(n *node.Node) error {
	select {
	case <-time.After(pollEvery):
		return nil
	case <-s.ctx.Done():
		return s.ctx.Err()
	case <-n.Done():
		return errors.New("the crawl cannot go on")
	}
}

// followSchedules prints the schedules' runs, one after another, until Ctrl-C or
// until all are cancelled.
func (s *session) followSchedules(n *node.Node, schedules []schedule.Schedule, since time.Time) error {
	var ids []string
	for _, each := range schedules {
		ids = append(ids, each.ID)
	}
	printer, printed := s.recordPrinter(), map[string]bool{}
	for live, lastGood := true, time.Now(); live; {
		runs, anyLeft, err := s.store.Schedules.Runs(s.ctx, ids, since)
		if err == nil {
			for _, run := range runs {
				if err == nil && !printed[run.ID] {
					printed[run.ID] = true
					err = s.followRun(n, run, printer)
				}
			}
			live, lastGood = anyLeft, time.Now()
		} else if time.Since(lastGood) < storePatience {
			err = nil
		}
		if err == nil {
			err = cmp.Or(s.store.DiskError(), s.pause(n))
		}
		select {
		case <-s.ctx.Done():
			live = false // Ctrl-C is how this command ends, whatever it broke off
		default:
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) followRun(n *node.Node, run store.Crawl, printer *output.Printer[store.Record]) error {
	say("Crawl %s: %s", run.ID, run.Title)
	before := printer.Rows
	ended, err := s.watch(n, run, printer)
	if err != nil {
		return err
	}
	if err := s.summarise(ended, printer.Rows-before); err != nil {
		say("%v", err) // the next run may do better
	}
	return nil
}
