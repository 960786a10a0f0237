package check

import (
	"cmp"
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

var noTensorCores = Rule{
	Code: "no-tensor-cores",
	Doc: "By their names, FP32 matrix products use no tensor cores, on a GPU that has TF32. " +
		"At stake: the time in which they ran.",
	needs:  needsKernels,
	find:   findNoTensorCores,
	remedy: &remedy{assumes: "those products became twice as fast", change: fasterProducts},
}

// fasterProducts is cautious: on an A100, the peak rate of TF32 is eight times that of FP32.
func fasterProducts(*pricer, *Finding) replay.Change {
	return replay.FasterOps{Of: func(m *model.Model) func(*trace.Op) float64 {
		isMeant := lacksTensorCores(m.Facts)
		return func(op *trace.Op) float64 {
			if isMeant(op) {
				return 2
			}
			return 0
		}
	}}
}

var readingsOf = model.PerTrace(func(f *model.Facts) []classes.Reading { return classes.OfShapes(f.Trace, nil) })

// lacksTensorCores says of an op whether it could use TF32, and does not.
func lacksTensorCores(f *model.Facts) func(*trace.Op) bool {
	readings := readingsOf(f)
	return func(op *trace.Op) bool {
		if op.Kind != trace.Kernel || !readings[op.Shape].CouldUseTF32 {
			return false
		}
		gpu := f.Trace.GPUs[op.GPU].Multiprocessors
		return kernels.HasTF32(gpu) || gpu.Major == 0 && readings[op.Shape].ShowsTF32
	}
}

func findNoTensorCores(c *checker) []Finding {
	t := c.Trace
	couldBeFaster := lacksTensorCores(c.Facts)
	var atStake int64
	byShape := make([]int64, len(t.Shapes))
	for _, sharers := range c.Groups(model.MergeCertain) {
		var running interval.Set
		for _, i := range c.OpsOnAll(sharers) {
			if op := &t.Ops[i]; c.OpSelected(int(i)) && couldBeFaster(op) {
				running = running.Add(model.OpSpan(op))
				byShape[op.Shape] += op.End - op.Start
			}
		}
		atStake += running.Intersect(c.ObservedAsOne(sharers)).Len()
	}
	if !c.matters(atStake, c.observed) {
		return nil
	}
	return []Finding{{
		AtStake: atStake,
		Of:      c.observed,
		Evidence: fmt.Sprintf("FP32 matrix products ran without tensor cores for %s, most of all %s.",
			human.Duration(atStake), costliest(t, byShape).name),
		Cure: "If fewer digits will do, allow TF32 (torch.set_float32_matmul_precision(\"high\"), " +
			"CUBLAS_TF32_TENSOR_OP_MATH), or use bf16.",
	}}
}

// culprit is a kernel's distinct name, and the costliest of its shapes.
type culprit struct {
	name  string
	shape int
}

// costliest takes a time for each shape, and finds the kernel that has most.
func costliest(t *trace.Trace, byShape []int64) culprit {
	names := symbol.Names(t, symbol.Distinct)
	totals := map[string]int64{}
	for shape, time := range byShape {
		totals[names[shape]] += time
	}
	best := 0
	for shape, time := range byShape {
		if cmp.Or(cmp.Compare(totals[names[shape]], totals[names[best]]), cmp.Compare(time, byShape[best])) > 0 {
			best = shape
		}
	}
	return culprit{names[best], best}
}
