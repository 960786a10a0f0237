package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestProfilerOverhead(t *testing.T) {
	// The gap runs from 1,000 to 3,000, so 1,500 of the overhead lies in it.
	f := raisesIfItMatters(t, profilerOverhead, oneGap+"overhead 500 2500", 1500, 4000)
	testkit.Equal(t, "The profiler held up the launching thread for 1.5 ms of the GPU's idle time.", f.Evidence)
	// Another thread's flush counts only while the launching one is in a call.
	raises(t, profilerOverhead, oneGap+"overhead 500 2500 flush=1 tid=2\ncall cudaMalloc 2200 2800", 300, 4000)
	spares(t, profilerOverhead, map[string]string{
		"while the GPU is busy": oneGap + "overhead 100 1000",
		"on another thread":     oneGap + "overhead 500 2500 tid=2",
	})
}
