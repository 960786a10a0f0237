package check

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/trace"
)

var closedEarly = Rule{
	Code:  "closed-early",
	Doc:   "A range of the program's own has --flatter times as much GPU time as wall time. At stake: the difference.",
	needs: needsRanges,
	find:  findClosedEarly,
}

func findClosedEarly(c *checker) []Finding {
	if !c.HasOps() {
		return nil
	}
	usages := ownUsages(c.Model)
	// A thread that feeds several GPUs has that many times its wall time to fill.
	gpus := mostGPUsPerProcess(c.Trace)
	excess := func(name int32) int64 {
		usage := &usages[name]
		if float64(usage.Busy/gpus) < c.Flatter*float64(usage.Wall) {
			return 0
		}
		return usage.Busy - gpus*usage.Wall
	}
	var findings []Finding
	for _, name := range c.worstRanges(c.observed, excess) {
		findings = append(findings, Finding{
			subject: c.Names[name].String(),
			AtStake: excess(name),
			Of:      c.observed,
			Evidence: fmt.Sprintf("Range %q closes before its work has finished, so its wall time of %s flatters: "+
				"the work takes %s on the GPU.",
				c.shortName(name), human.Duration(usages[name].Wall), human.Duration(usages[name].Busy)),
			Cure: "Quote its GPU time, or `elapsed` from `nsysq steps`, and not a CPU timer around it.",
		})
	}
	return findings
}

// mostGPUsPerProcess is at least 1.
func mostGPUsPerProcess(t *trace.Trace) int64 {
	counts := make([]int64, len(t.Processes))
	most := int64(1)
	for _, gpu := range t.GPUs {
		counts[gpu.Process]++
		most = max(most, counts[gpu.Process])
	}
	return most
}
