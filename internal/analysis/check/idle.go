package check

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/human"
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
	for _, sharers := range c.Groups(model.MergeAll) {
		watched := c.ObservedAsOne(sharers)
		idleTime += watched.Len() - c.BusyAny(sharers).WithinSet(watched)
		observed += watched.Len()
	}
	spots := quality.BlindSpotsOf(c.Model, gpus...)
	if spots.Lost > 0 {
		idleTime = max(idleTime-idle.AfterLost(c.Model), 0) // their work may have run there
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
