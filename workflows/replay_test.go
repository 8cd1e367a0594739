package workflows

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
)

var silent = sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler))

// Host workflows stay open for years, so every release must replay the histories
// of those before it. Guard a change with workflow.GetVersion, keep the old files
// and add new ones: go test ./e2e -run Histories -record-histories VERSION.
func TestRecordedHistoriesReplay(t *testing.T) {
	files, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			replayer := worker.NewWorkflowReplayer()
			Register(replayer)
			require.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(silent, file))
		})
	}
}
