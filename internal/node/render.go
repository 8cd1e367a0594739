package node

import (
	"fmt"
	"runtime"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/render"
)

const (
	mostBrowsers = 8
	// turnsPerBrowser keeps a browser busy, since a turn mostly sleeps through its host's pace.
	turnsPerBrowser = 16
)

func browsers() int { return min(runtime.GOMAXPROCS(0), mostBrowsers) }

// NewBrowsers returns this machine's Chromium, of which none is started yet.
func NewBrowsers() (*render.Pool, error) {
	program, err := render.FindProgram()
	if err != nil {
		return nil, err
	}
	return render.NewPool(program, browsers(), render.DefaultLimits), nil
}

// startRenderer takes the render queue, if the process has a browser.
func (n *Node) startRenderer(c client.Client, a *activities.Activities) (stop func(), err error) {
	if n.Browser == nil {
		return func() {}, nil
	}
	w := worker.New(c, activities.RenderQueue, worker.Options{
		DisableWorkflowWorker: true, MaxConcurrentActivityExecutionSize: turnsPerBrowser * browsers(), WorkerStopTimeout: n.Grace,
	})
	w.RegisterActivity(a.RenderPages)
	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start the Temporal worker for rendering: %w", err)
	}
	return w.Stop, nil
}
