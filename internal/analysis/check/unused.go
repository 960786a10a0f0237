package check

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model/quality"
)

var gpuUnused = Rule{
	Code:  "gpu-unused",
	Doc:   "CUDA was traced, and the job launched nothing. At stake: the whole capture.",
	needs: needsTracing,
	find:  findUnusedGPU,
}

func findUnusedGPU(c *checker) []Finding {
	if c.HasOps() || !wouldShowOps(c.Trace) || quality.HasLaunchCalls(c.Facts) {
		return nil
	}
	length := max(c.Trace.Info.Duration, c.life)
	return []Finding{{
		AtStake: length,
		Of:      length,
		Evidence: fmt.Sprintf("The GPU was never used: CUDA was traced for %s, and saw no kernel, copy or memset.",
			human.Duration(length)),
		Cure: "Check that the program picks the GPU (its device, CUDA_VISIBLE_DEVICES), " +
			"and does so inside the captured window. " + diag.TraceChildren,
	}}
}
