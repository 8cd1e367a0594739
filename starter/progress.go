package main

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/node"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
)

// progress keeps one live line on a terminal, and prints plain lines elsewhere.
type progress struct {
	session  *session
	node     *node.Node
	crawl    string
	terminal bool
	drawn    bool
	next     time.Time
	lastText string
	lastWait string
	saidAt   time.Time
}

func newProgress(s *session, n *node.Node, crawl string) *progress {
	return &progress{session: s, node: n, crawl: crawl, terminal: isTerminal(os.Stderr), saidAt: time.Now()}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (p *progress) update() {
	start := time.Now()
	if start.Before(p.next) {
		return
	}
	counts, err := p.session.store.Crawls.Progress(p.session.ctx, p.crawl)
	if err != nil {
		return
	}
	wait, until := p.waitsFor()
	// On a very large crawl, counting must not become the work.
	p.next = time.Now().Add(max(500*time.Millisecond, 100*time.Since(start)))
	text := fmt.Sprintf("%d of %s done, %d of %s, %s read", counts.HostsDone, count(counts.Hosts, "host"),
		counts.Settled, count(counts.Queued, "URL"), count(counts.Read, "page"))
	if wait != "" {
		text += "; " + wait
	}
	if !until.IsZero() {
		text += fmt.Sprintf(" (%s left)", time.Until(until).Round(time.Second))
	}
	switch {
	case p.terminal:
		width, _, _ := term.GetSize(int(os.Stderr.Fd()))
		fmt.Fprint(os.Stderr, "\r\x1b[K", excerpt.Of(text, max(width-2, 40)))
		p.drawn = true
	case text != p.lastText && (time.Since(p.saidAt) > 10*time.Second || wait != "" && wait != p.lastWait):
		say("%s", text)
		p.lastText, p.lastWait, p.saidAt = text, wait, time.Now()
	}
}

// waitsFor names the first thing that the crawl waits for, beyond the pace.
func (p *progress) waitsFor() (what string, until time.Time) {
	s := p.session
	if workers, _, err := s.store.Workers.Count(s.ctx); p.node.ClientOnly && err == nil && workers == 0 {
		return "waiting for a worker to start", until
	}
	hosts, _ := s.store.Hosts.List(s.ctx, store.HostFilter{Crawl: p.crawl, Filter: store.Filter{Limit: 50}})
	for _, host := range hosts {
		if host.State == politeness.Waiting || host.State == politeness.Paused {
			return host.Host + " waits for " + host.WaitsFor, host.Until
		}
	}
	return "", until
}

// clearFor makes room for output to the same terminal.
func (p *progress) clearFor(file *os.File) {
	if p.drawn && isTerminal(file) {
		p.clear()
	}
}

func (p *progress) clear() {
	if p.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		p.drawn = false
	}
}
