package node

import (
	"os"
	"runtime"
	"runtime/debug"

	"go.temporal.io/sdk/worker"

	"github.com/galateo-crawler/galateo/internal/home"
)

// gcHeadroom is never touched, and so takes no memory itself. It makes the
// collector wait for this much more garbage, which spares a small heap most of
// its cycles without multiplying a large one as a higher GOGC would. It is in
// pieces, since Go clears the whole of an allocation that starts on a used page.
var gcHeadroom [96]*[1 << 20]byte

// tuneProcess is for a process that runs a worker with so many slots.
func tuneProcess(slots int) {
	for i := range gcHeadroom {
		gcHeadroom[i] = new([1 << 20]byte)
	}
	// A soft limit: near it the collector works harder, and nothing fails.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(330<<20 + max(slots, DefaultSlots)*200<<10))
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
