package emittest

import (
	"runtime"
	"sync"
	"testing"
)

// ReportHeld reports the most memory that a call of the sink holds beside its release. It
// collects garbage to find that, at the first and the last piece of work of each step.
func (e *Environment) ReportHeld(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	var mu sync.Mutex
	before, most := heap(), 0.0
	e.OnProgress = func(_ string, done, total int) {
		if done == 0 || done == total {
			mu.Lock()
			defer mu.Unlock()
			most = max(most, heap()-before)
		}
	}
	e.Publish(b)
	e.OnProgress = nil
	b.ReportMetric(most, "held-MiB")
}
