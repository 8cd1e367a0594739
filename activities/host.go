package activities

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// HostStatus is the answer to the status query.
type HostStatus struct {
	Host  string           `json:"host"`
	State politeness.State `json:"state"`
	// Doing and Until say what the workflow is at, and when a wait ends.
	Doing string    `json:"doing,omitempty"`
	Until time.Time `json:"until,omitzero"`
	Crawl string    `json:"crawl,omitempty"`
	// Requests counts those since the workflow first started.
	Requests int `json:"requests"`
	// Recording says that an opt-out signal is not in the store yet.
	Recording bool `json:"recording_opt_out,omitempty"`
}

// PlanHost returns what a host does next, from the store alone.
func (a *Activities) PlanHost(ctx context.Context, host string) (crawl.Step, error) {
	return a.crawler.Plan(ctx, host)
}

// ReadRobots reads the robots.txt that the host's next page needs.
func (a *Activities) ReadRobots(ctx context.Context, host string) (crawl.Step, error) {
	return a.takeTurn(ctx, host, crawl.ReadRobots)
}

// ReadPages checks the origin's TDM reservations and reads a short run of
// pages at the profile's pace. It returns early for any longer wait.
func (a *Activities) ReadPages(ctx context.Context, host string) (crawl.Step, error) {
	return a.takeTurn(ctx, host, crawl.ReadPages)
}

func (a *Activities) takeTurn(ctx context.Context, host string, do crawl.Action) (crawl.Step, error) {
	defer heartbeat(ctx)()
	if found, ok := a.quickTurns.Load(host); ok {
		slow := found.(*quickTurn)
		<-slow.done
		return slow.step, slow.err
	}
	// The browsers bound rendering.
	if do != crawl.Render {
		if err := a.slots.Acquire(ctx, 1); err != nil {
			return crawl.Step{}, err
		}
		defer a.slots.Release(1)
	}
	stalls, info := a.stalls.count(), activity.GetInfo(ctx)
	late := info.Attempt > 1 || info.StartedTime.Sub(info.ScheduledTime) > min(2*time.Second, time.Since(a.stalls.awakeSince()))
	if err := a.awaitSignals(ctx, host, late); err != nil {
		return crawl.Step{}, err
	}
	return a.run(ctx, crawl.Turn{Host: host, Do: do, Quit: activity.GetWorkerStopChannel(ctx)}, stalls)
}

// run takes a turn, which ends if the process has more stalls than so many.
func (a *Activities) run(ctx context.Context, turn crawl.Turn, stalls int) (crawl.Step, error) {
	began := time.Now()
	turn.ShouldYield = func() bool { return a.stalls.count() != stalls }
	step, err := a.crawler.Run(ctx, turn)
	if turn.Do == crawl.ReadPages && step.Do == crawl.ReadPages && step.Wait > 2*timerLead && step.Wait < quickWait {
		step.Wait, step.Quick = step.Wait-timerLead, time.Since(began) < quickTime
	}
	return step, err
}

// RecordSilence stores a wait that a site asked for while the store was down.
func (a *Activities) RecordSilence(ctx context.Context, u gate.Unrecorded) error {
	return a.store.Hosts.Silence(ctx, u.Host, u.Silence, max(time.Since(u.Since), 0))
}

// awaitSignals keeps an activity from overtaking an opt-out signal that was sent
// while no worker was there to record it. A query is answered only after the
// workflow has seen its signals; it is costly, and so is made only in doubt.
func (a *Activities) awaitSignals(ctx context.Context, host string, late bool) error {
	var doubtful []string
	if late {
		doubtful = append(doubtful, host)
	}
	if time.Since(a.stalls.awakeSince()) < time.Minute {
		doubtful = append(doubtful, weburl.Domains(host)[1:]...) // their opt-outs cover this host
	}
	for len(doubtful) > 0 {
		var status HostStatus
		answer, err := a.client.QueryWorkflow(ctx, HostID(doubtful[0]), "", StatusQuery)
		if err == nil {
			err = answer.Get(&status)
		}
		if unlessAbsent(err) != nil {
			return fmt.Errorf("ask %s for opt-out signals: %w", doubtful[0], err)
		}
		if status.Recording {
			time.Sleep(50 * time.Millisecond)
		} else {
			doubtful = doubtful[1:]
		}
	}
	return nil
}

// OptOutInput is an opt-out signal, checked.
type OptOutInput struct {
	// ID makes a repeated attempt add nothing.
	ID   string
	Host string
	// Paths are normalised prefixes, of which "" is the whole site.
	Paths      []string
	By, Reason string
}

// RecordOptOut writes a signal into the register.
func (a *Activities) RecordOptOut(ctx context.Context, input OptOutInput) error {
	var entries []politeness.OptOut
	for i, path := range input.Paths {
		entries = append(entries, politeness.OptOut{
			ID: digest.Of(input.ID, fmt.Sprint(i)), Target: weburl.Target{Host: input.Host, Path: path},
			By: input.By, Reason: input.Reason, How: "signal",
		})
	}
	_, err := app.OptOut(ctx, a.store, entries...)
	return err
}

// PauseInput is a host to hold until staff decide.
type PauseInput struct{ Host, Why string }

// PauseHost holds a host.
func (a *Activities) PauseHost(ctx context.Context, input PauseInput) error {
	return a.store.Hosts.Pause(ctx, input.Host, input.Why)
}
