package check

import (
	"fmt"
	"math"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

var tinyKernels = Rule{
	Code: "tiny-kernels",
	Doc: "--repeats or more kernels are shorter than their launch calls and follow a gap. " +
		"At stake: each gap, up to the length of the launch.",
	needs: needsLaunches,
	find:  findTinyKernels,
	remedy: &remedy{
		assumes: "launching took no time",
		change: func(*pricer, *Finding) replay.Change {
			return replay.FasterCPU{Kind: replay.Launch, Factor: math.Inf(1), Where: outsideLongCalls}
		},
	},
}

// outsideLongCalls leaves out each thread's calls that wait or load, which no graph would save.
func outsideLongCalls(m *model.Model, _ interval.Span) []interval.Set {
	sets := make([]interval.Set, len(m.Trace.Threads))
	for i := range m.Trace.Calls {
		if call := &m.Trace.Calls[i]; call.End-call.Start >= m.BlockedAfter {
			sets[call.Thread] = sets[call.Thread].Add(model.CallSpan(call))
		}
	}
	for thread, long := range sets {
		sets[thread] = interval.Set{interval.Always}.Minus(long)
	}
	return sets
}

func findTinyKernels(c *checker) []Finding {
	tiny := &c.gapTallies().tiny
	if tiny.kernels < c.Repeats {
		return nil
	}
	return c.ifMatters(Finding{
		AtStake: tiny.starved,
		Of:      c.observed,
		Evidence: fmt.Sprintf("%s kernels are shorter than their launches while the GPU waits for them: "+
			"%s of work took %s to launch.",
			human.Count(tiny.kernels), human.Duration(tiny.work), human.Duration(tiny.launching)),
		Cure: "Fuse kernels, work on larger batches, or replay them as a CUDA graph.",
	})
}

// tinyTally counts the kernels that end a gap, and took longer to launch than to run.
type tinyTally struct {
	kernels int
	// work and launching are the sums of the kernels and of their launches.
	work, launching int64
	// starved is the part of the gaps that the launches can account for.
	starved int64

	blockedAfter int64
}

func (t *tinyTally) add(gap interval.Span, next *trace.Op, launch *trace.Call) {
	work := next.End - next.Start
	cost := launch.End - launch.Start
	if next.Kind != trace.Kernel || work >= cost {
		return
	}
	// A long launch is waiting or loading, and one that returned before the gap did not cause it.
	if cost >= t.blockedAfter || launch.End <= gap.Start {
		return
	}
	t.kernels++
	t.work += work
	t.launching += cost
	t.starved += min(gap.Len(), cost)
}
