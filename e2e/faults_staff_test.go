package e2e

import (
	"context"
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/workflows"
)

// errand is a command that staff repeat until it works.
type errand struct {
	args    []string
	done    func(at time.Time)
	process *process
	ended   chan time.Time
}

func (s *storm) runErrands() {
	for i, e := range s.staff {
		switch {
		case e == nil && !s.closing:
			s.staff[i] = []func() *errand{s.nextCrawl, s.nextOptOutErrand}[i]()
		case e == nil:
		case e.process == nil && len(s.down("postgres")) == 0:
			p, ended := s.bot.start("starter", e.args...), make(chan time.Time, 1)
			e.process, e.ended = p, ended
			go func() {
				<-p.exited
				ended <- time.Now()
			}()
		case len(e.ended) > 0:
			if at := <-e.ended; e.process.cmd.ProcessState.Success() {
				e.done(at)
				s.staff[i] = nil
			}
			e.process = nil
		}
	}
}

// nextCrawl keeps two or three crawls going on every host. Each section is
// crawled twice, in scopes that differ, so that crawls overlap page by page.
func (s *storm) nextCrawl() *errand {
	if running := ask[string](s, `SELECT id FROM crawls WHERE ended_at = 0 AND schedule = ''`); running == nil || len(running) >= 3 || len(s.working()) == 0 {
		return nil
	}
	s.sections = s.crawls/2 + 1
	section := fmt.Sprintf("/s%d/", s.sections)
	args := []string{"crawl", "--detach", "--allow-private", "--pace", faultPace.String(), "--include", section, "--depth", fmt.Sprint(1 + s.crawls%2)}
	for _, site := range s.sites {
		args = append(args, site.URL(section+"start"))
	}
	return &errand{args: args, done: func(time.Time) { s.crawls++ }}
}

// nextOptOutErrand opts out by command and by signal in turn: some pages of the
// newest section, or now and then one of the first ten sites as a whole.
func (s *storm) nextOptOutErrand() *errand {
	if s.crawls == 0 || time.Now().Before(s.nextOptOut) {
		return nil
	}
	s.nextOptOut = time.Now().Add(3 * time.Second)
	s.asked++
	host, path := s.sites[(7*s.asked)%faultHosts].Host, fmt.Sprintf("/s%d/b", s.sections)
	if s.asked%3 == 0 {
		host, path = s.sites[s.asked/3%10].Host, "/"
	}
	if s.asked%2 == 0 {
		// It may be lost with Temporal's state; finish reads the register for those that were not.
		go func() {
			ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Second)
			defer cancel()
			_ = s.temporal.SignalWorkflow(ctx, activities.HostID(host), "", activities.OptOutSignal, workflows.OptOut{Paths: []string{path}})
		}()
		return nil
	}
	return &errand{
		args: []string{"optout", "add", host + path, "--by", "support", "--reason", "email"},
		done: func(at time.Time) { s.optOuts = append(s.optOuts, stormOptOut{host, path, at}) },
	}
}
