package check

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

var gpuIdle = Rule{
	Code: "gpu-idle",
	Doc: "The GPUs were idle for --max-idle of the time from first to last op. " +
		"At stake: the idle time, less that after lost launches.",
	needs: needsOps,
	find:  findIdleGPUs,
}

func findIdleGPUs(c *checker) []Finding {
	gpus := c.GPUs()
	var idleTime, observed int64
	// Processes that share a GPU fill each other's gaps.
	for _, sharers := range c.byHardware(gpus) {
		busy, whole := c.measureAsOne(sharers)
		idleTime += whole - busy
		observed += whole
	}
	spots := quality.BlindSpotsOf(c.Model, gpus...)
	if spots.Lost > 0 {
		idleTime = max(idleTime-c.idleAfterLost(), 0)
	}
	if float64(idleTime) < c.Idle*float64(observed) {
		return nil
	}
	return c.ifMatters(Finding{
		AtStake: idleTime,
		Of:      observed,
		Evidence: fmt.Sprintf("The GPU %s for %s of %s.",
			ranNothing(spots.MayHideWork()), human.Duration(idleTime), human.Duration(observed)),
		Cure: "`nsysq idle` gives the causes, and the longest gaps.",
	})
}

func (c *checker) byHardware(gpus []int32) map[model.Hardware][]int32 {
	groups := map[model.Hardware][]int32{}
	for _, gpu := range gpus {
		hardware := c.Hardware(gpu)
		groups[hardware] = append(groups[hardware], gpu)
	}
	return groups
}

// measureAsOne gives the time in which any of some GPUs was observed, and the part of it in which any was busy.
func (c *checker) measureAsOne(gpus []int32) (busy, observed int64) {
	if len(gpus) == 1 { // the usual case, which needs no list of all its spans
		watched := c.Observed(gpus[0])
		return c.Busy(gpus[0]).WithinSet(watched), watched.Len()
	}
	var running []interval.Span
	var watched interval.Set
	for _, gpu := range gpus {
		running = c.Busy(gpu).Parts(interval.Always, new(int), running)
		watched = interval.Merge(watched, c.Observed(gpu))
	}
	return interval.Union(running).Intersect(watched).Len(), watched.Len()
}

// idleAfterLost is the time in gaps that follows lost launches, whose work may have run there.
func (c *checker) idleAfterLost() int64 {
	var total int64
	for _, gpu := range c.idleReport().GPUs {
		total += gpu.Evidence.AfterLost
	}
	return total
}
