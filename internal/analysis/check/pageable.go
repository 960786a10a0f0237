package check

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/analysis/transfers"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

var pageableCopies = Rule{
	Code:  "pageable-copies",
	Doc:   "Copies of 64 kB or more use pageable memory. At stake: their time.",
	needs: needsOps,
	find:  findPageableCopies,
	remedy: &remedy{
		assumes: "those copies became twice as fast",
		change:  func(*pricer, *Finding) replay.Change { return fasterCopies(2, pinningWouldHelp) },
	},
}

func fasterCopies(factor float64, isMeant func(*trace.Shape) bool) replay.Change {
	return replay.FasterOps{Of: func(m *model.Model) func(*trace.Op) float64 {
		return func(op *trace.Op) float64 {
			if op.Kind == trace.Memcpy && isMeant(&m.Trace.Shapes[op.Shape]) {
				return factor
			}
			return 0
		}
	}}
}

const (
	// smallCopy is the size below which a copy costs its latency, whatever its memory.
	smallCopy = 64_000
	// highestBandwidth keeps that of a damaged export within an int64.
	highestBandwidth = 1 << 62
)

func findPageableCopies(c *checker) []Finding {
	var slowed transfers.Transfer
	for _, i := range c.SelectedOps(trace.Memcpy) {
		op := &c.Trace.Ops[i]
		shape := &c.Trace.Shapes[op.Shape]
		if pinningWouldHelp(shape) {
			slowed.Count += shape.Copies
			slowed.Bytes += shape.Bytes
			slowed.Time += op.End - op.Start
		}
	}
	if slowed.Time <= 0 {
		return nil
	}
	bandwidth := int64(min(slowed.Bandwidth(), highestBandwidth))
	return c.ifMatters(Finding{
		AtStake: min(slowed.Time, c.observed),
		Of:      c.observed,
		Evidence: fmt.Sprintf("Pageable memory slows %s and blocks the CPU: %s in %s (%s/s).",
			human.Plural(slowed.Count, "copy"), human.Bytes(slowed.Bytes), human.Duration(slowed.Time),
			human.Bytes(bandwidth)),
		Cure: "Use pinned memory (cudaMallocHost, pin_memory=True): it is faster, and lets copies overlap other work.",
	})
}

func pinningWouldHelp(copied *trace.Shape) bool {
	return model.Pageable(copied) && copied.Bytes/copied.Copies >= smallCopy && crossesBus(copied)
}
