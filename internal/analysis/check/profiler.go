package check

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/trace"
)

var profilerOverhead = Rule{
	Code:  "profiler-overhead",
	Doc:   "The profiler held up the launching thread while the GPU was idle. At stake: that idle time.",
	needs: needsLaunches,
	find:  findProfilerOverhead,
}

func findProfilerOverhead(c *checker) []Finding {
	// Mostly the bound settles it, and the causes of every gap need not be found.
	if !c.matters(mostOverhead(c.Trace), c.observed) {
		return nil
	}
	var heldUp int64
	for _, gpu := range idle.Analyse(c.Model, idle.Options{MinGap: idle.Never, MinWait: idle.Never}).GPUs {
		heldUp += gpu.Causes[idle.Profiler]
	}
	return c.ifMatters(Finding{
		AtStake: heldUp,
		Of:      c.observed,
		Evidence: fmt.Sprintf("The profiler held up the launching thread for %s of the GPU's idle time.",
			human.Duration(heldUp)),
		Cure: "Capture a shorter window, or trace less; without the profiler, the program does not pay this.",
	})
}

// mostOverhead is the idle time if each of the profiler's stalls had starved every GPU.
func mostOverhead(t *trace.Trace) int64 {
	var stalled int64
	for _, stall := range t.Stalls {
		if stall.Kind == trace.ProfilerOverhead || stall.Kind == trace.BufferFlush {
			stalled += stall.End - stall.Start
		}
	}
	return stalled * int64(len(t.GPUs))
}
