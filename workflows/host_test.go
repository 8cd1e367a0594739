package workflows

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/politeness"
)

var (
	idle  = crawl.Step{Do: crawl.Idle, State: politeness.Idle}
	pages = crawl.Step{Do: crawl.ReadPages, State: politeness.Crawling, Crawl: "c-1"}
)

func waitFor(d time.Duration, why string) crawl.Step {
	return crawl.Step{Do: crawl.ReadPages, State: politeness.Waiting, Crawl: "c-1", Wait: d, Why: why, Requests: 1}
}

// hostTest runs a host on a clock that skips ahead. Its activities return the
// given steps in order, and then are idle.
type hostTest struct {
	*testsuite.TestWorkflowEnvironment
	t     *testing.T
	start time.Time
	// storeFailures is how often recording an opt-out fails first.
	storeFailures int
	turns         []time.Duration
	optOuts       []activities.OptOutInput
	pauses        []string
}

func newHostTest(t *testing.T, steps ...crawl.Step) *hostTest {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(silent)
	h := &hostTest{TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment(), t: t}
	h.start = h.Now()
	h.SetTestTimeout(time.Minute)
	Register(h)
	h.RegisterActivity(&activities.Activities{})
	next := func(context.Context, string) (step crawl.Step, _ error) {
		if step = idle; len(steps) > 0 {
			step, steps = steps[0], steps[1:]
		}
		return step, nil
	}
	turn := func(ctx context.Context, host string) (crawl.Step, error) {
		h.turns = append(h.turns, h.Now().Sub(h.start).Truncate(time.Minute))
		return next(ctx, host)
	}
	h.OnActivity(a.PlanHost, mock.Anything, "park.example").Return(next)
	h.OnActivity(a.ReadRobots, mock.Anything, "park.example").Return(turn)
	h.OnActivity(a.ReadPages, mock.Anything, "park.example").Return(turn)
	h.OnActivity(a.RecordOptOut, mock.Anything, mock.Anything).Return(func(_ context.Context, input activities.OptOutInput) error {
		if h.storeFailures--; h.storeFailures >= 0 {
			return errors.New("the store is down")
		}
		h.optOuts = append(h.optOuts, input)
		return nil
	})
	h.OnActivity(a.PauseHost, mock.Anything, mock.Anything).Return(func(_ context.Context, input activities.PauseInput) error {
		h.pauses = append(h.pauses, input.Why)
		return nil
	})
	return h
}

func (h *hostTest) optOutAt(at time.Duration, payload any) {
	h.RegisterDelayedCallback(func() { h.SignalWorkflow(activities.OptOutSignal, payload) }, at)
}

func (h *hostTest) statusAt(at time.Duration) *activities.HostStatus {
	var status activities.HostStatus
	h.RegisterDelayedCallback(func() {
		answer, err := h.QueryWorkflow(activities.StatusQuery)
		require.NoError(h.t, err)
		require.NoError(h.t, answer.Get(&status))
	}, at)
	return &status
}

// run reports whether the workflow lasted a day, when it is cancelled.
func (h *hostTest) run() (lasted bool) {
	h.RegisterDelayedCallback(h.CancelWorkflow, 24*time.Hour)
	h.ExecuteWorkflow(activities.HostWorkflow, activities.HostInput{Host: "park.example"})
	return h.Now().Sub(h.start) >= 24*time.Hour
}

func TestLongWaitsAreTimersAndTheQueryNamesThem(t *testing.T) {
	h := newHostTest(t, crawl.Step{Do: crawl.ReadRobots}, waitFor(time.Hour, "Crawl-delay 1h"), waitFor(5*time.Minute, "Retry-After 5m"))
	delayed, throttled, idle := h.statusAt(30*time.Minute), h.statusAt(62*time.Minute), h.statusAt(2*time.Hour)
	require.True(t, h.run(), "an idle host stays open")
	require.Equal(t, []time.Duration{0, time.Hour, 65 * time.Minute}, h.turns)
	require.Equal(t, politeness.Waiting, delayed.State)
	require.Equal(t, "Crawl-delay 1h", delayed.Doing)
	require.WithinDuration(t, h.start.Add(time.Hour), delayed.Until, time.Minute)
	require.Equal(t, "Retry-After 5m", throttled.Doing)
	require.Equal(t, activities.HostStatus{Host: "park.example", State: politeness.Idle, Requests: 2}, *idle)
	require.Empty(t, h.optOuts, "a cancellation is no opt-out")
}

func TestAWakeDoesNotCutAWaitShort(t *testing.T) {
	h := newHostTest(t, waitFor(time.Hour, "Crawl-delay 1h"), waitFor(50*time.Minute, "Crawl-delay 1h"))
	h.RegisterDelayedCallback(func() { h.SignalWorkflow(activities.WakeSignal, "not a wake's payload") }, 10*time.Minute)
	h.run()
	require.Equal(t, []time.Duration{time.Hour}, h.turns)
}

func TestAWaitThatTheStoreMissedIsRecordedBeforeAnyTurn(t *testing.T) {
	missed := pages
	missed.Unrecorded = &gate.Unrecorded{Host: "park.example", Silence: politeness.Silence{Wait: time.Hour, Why: "Retry-After 1h"}}
	h := newHostTest(t, pages, missed, waitFor(time.Hour, "Retry-After 1h"))
	h.OnActivity(a.RecordSilence, mock.Anything, mock.Anything).Return(errors.New("the store is down")).Times(3)
	h.OnActivity(a.RecordSilence, mock.Anything, *missed.Unrecorded).Return(nil).Once()
	h.run()
	h.AssertActivityNumberOfCalls(t, "RecordSilence", 4)
	require.Equal(t, []time.Duration{0, time.Hour}, h.turns)
}

func TestOptOutPayloads(t *testing.T) {
	whole := []string{""}
	for payload, paths := range map[string][]string{
		``: whole, `null`: whole, `{}`: whole, `{"by": "support"}`: whole, `{"paths": ["/a", "/"]}`: {"/a", ""},
		`{"paths": ["/tarife/", "/ü*"]}`: {"/tarife/", "/%C3%BC"},
		// Unclear ones.
		`{"path": "/a"}`: nil, `{"paths": "/a"}`: nil, `{"paths": []}`: nil, `{"paths": null}`: nil, `{"paths": [null]}`: nil,
		`{"paths": [""]}`: nil, `{"paths": ["tarife"]}`: nil, `{"paths": ["/*.pdf"]}`: nil, `["/a"]`: nil, `"/a"`: nil, `{"by": 1}`: nil,
	} {
		t.Run(payload, func(t *testing.T) {
			h := newHostTest(t, waitFor(time.Hour, "Crawl-delay 1h"), pages)
			if payload == "" {
				h.optOutAt(time.Minute, nil)
			} else {
				h.optOutAt(time.Minute, json.RawMessage(payload))
			}
			lasted := h.run()
			if paths == nil {
				require.Empty(t, h.optOuts)
				require.Len(t, h.pauses, 1)
				require.True(t, lasted)
				return
			}
			require.Len(t, h.optOuts, 1)
			require.Equal(t, paths, h.optOuts[0].Paths)
			require.Equal(t, paths[len(paths)-1] != "", lasted)
			require.Equal(t, lasted, len(h.turns) > 0)
			require.True(t, temporal.IsCanceledError(h.GetWorkflowError()))
		})
	}
}

func TestNothingIsReadUntilAnOptOutIsRecorded(t *testing.T) {
	h := newHostTest(t, waitFor(61*time.Second, "Crawl-delay 61s"))
	h.storeFailures = 3
	h.optOutAt(time.Minute, nil)
	require.False(t, h.run())
	require.Len(t, h.optOuts, 1)
	require.Empty(t, h.turns)
}

func TestSignalsAreDrainedBeforeTheWorkflowEnds(t *testing.T) {
	for name, end := range map[string]func(*hostTest){
		"continue-as-new": func(h *hostTest) {
			h.SetCurrentHistoryLength(busyHistory + 1)
			h.SignalWorkflow(activities.WakeSignal, nil)
		},
		"cancel": func(h *hostTest) { h.CancelWorkflow() },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHostTest(t, pages, waitFor(time.Hour, "Crawl-delay 1h"))
			h.RegisterDelayedCallback(func() {
				for _, path := range []string{"/a", "/b", "/a"} {
					h.SignalWorkflowSkippingWorkflowTask(activities.OptOutSignal, OptOut{Paths: []string{path}})
				}
				end(h)
			}, time.Minute)
			require.False(t, h.run())
			require.Len(t, h.optOuts, 3)
			require.NotEqual(t, h.optOuts[0].ID, h.optOuts[2].ID)
			next, continued := errors.AsType[*workflow.ContinueAsNewError](h.GetWorkflowError())
			if require.Equal(t, name != "cancel", continued); continued {
				var input activities.HostInput
				require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &input))
				require.Equal(t, activities.HostInput{Host: "park.example", Requests: 1}, input)
			}
		})
	}
}

func TestAnIdleHostKeepsAShortHistory(t *testing.T) {
	h := newHostTest(t)
	h.SetCurrentHistoryLength(idleHistory + 1)
	require.False(t, h.run())
	require.True(t, workflow.IsContinueAsNewError(h.GetWorkflowError()))
}

func TestAHostThatTheStoreHasOptedOutEndsCanceled(t *testing.T) {
	h := newHostTest(t, crawl.Step{Do: crawl.Stop, State: politeness.OptedOut})
	require.False(t, h.run())
	require.True(t, temporal.IsCanceledError(h.GetWorkflowError()))
	require.Empty(t, h.turns)
}
