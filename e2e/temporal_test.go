package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"

	"github.com/galateo-crawler/galateo/internal/pgtest"
)

// outsideTemporal is a Temporal in a process of its own, with a client.
type outsideTemporal struct {
	client.Client
	address string
	own     *bot
	process *process
}

func newOutsideTemporal(tb testing.TB) *outsideTemporal {
	port := fmt.Sprint(pgtest.FreePort())
	o := &outsideTemporal{address: "127.0.0.1:" + port, own: newBot(tb).with("GALATEO_TEMPORAL_PORT=" + port)}
	o.start()
	eventually(tb, "Temporal starts", o.started)
	var err error
	o.Client, err = client.NewLazyClient(client.Options{HostPort: o.address, Logger: sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	require.NoError(tb, err)
	tb.Cleanup(o.Close)
	return o
}

func (o *outsideTemporal) start() { o.process = o.own.start("e2e/temporald", o.own.dir) }

func (o *outsideTemporal) started() bool {
	return strings.Contains(o.process.stderr.String(), "temporal started")
}

// wipe kills the server and deletes its state.
func (o *outsideTemporal) wipe() {
	o.process.kill()
	require.NoError(o.own.tb, os.RemoveAll(filepath.Join(o.own.dir, "temporal")))
}

// bot returns an installation on this Temporal and a database.
func (o *outsideTemporal) bot(databaseURL string) *bot {
	return newBot(o.own.tb).with("TEMPORAL_ADDRESS="+o.address, "GALATEO_DATABASE_URL="+databaseURL)
}

// awaitStatus waits until the latest run of a workflow has a status.
func (o *outsideTemporal) awaitStatus(id string, status enums.WorkflowExecutionStatus) {
	o.own.tb.Helper()
	eventually(o.own.tb, id+" is "+status.String(), func() bool {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		found, _ := o.DescribeWorkflowExecution(ctx, id, "")
		return found.GetWorkflowExecutionInfo().GetStatus() == status
	})
}

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.exited
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}
