package node

import (
	"os"
	"runtime"
	"runtime/debug"

	"go.temporal.io/sdk/worker"

	"github.com/galateo-crawler/galateo/internal/home"
)

// gcPercent spares a small heap most of its cycles. The memory limit keeps it from
// multiplying a large one.
const gcPercent = 250

// TuneCollector is for a process that may run a worker, as it starts.
func TuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}

// tuneProcess is for a process that runs a worker with so many slots.
func tuneProcess(slots int) {
	// A soft limit: near it the collector works harder, and nothing fails.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(240<<20 + max(slots, DefaultSlots)*200<<10))
	}
	// Idle hosts beyond this many leave memory. The process's first worker fixes
	// the size, and the embedded Temporal starts one of its own.
	worker.SetStickyWorkflowCacheSize(slots + 200)
	// Otherwise the SDK hashes the whole executable at each start.
	worker.SetBinaryChecksum(home.Version())
}

// SpareMemory makes the collector keep the heap close to what is in use, until
// done is called. It is for holding a seed file, which would else count twice.
func SpareMemory() (done func()) {
	usual := debug.SetGCPercent(20)
	return func() {
		runtime.GC() // the next cycle's goal must not go by the seeds
		debug.SetGCPercent(usual)
	}
}
