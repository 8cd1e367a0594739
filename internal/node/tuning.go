package node

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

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
	limitMemory(slots)
	// Idle hosts beyond this many leave memory. The process's first worker fixes
	// the size, and the embedded Temporal starts one of its own.
	worker.SetStickyWorkflowCacheSize(slots + 200)
	// Otherwise the SDK hashes the whole executable at each start.
	worker.SetBinaryChecksum(home.Version())
}

// limitMemory sets a soft limit: near it the collector works harder, and nothing fails.
// It stays clear of what is in use, or a large file would keep the collector running.
func limitMemory(slots int) {
	if os.Getenv("GOMEMLIMIT") == "" {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(int64(max(240<<20+max(slots, DefaultSlots)*200<<10, 2*int(live[0].Value.Uint64()))))
	}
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
