package compare

import (
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// partsOfShapes gives the part of the changes that each shape's kernels count under. That is "" for communication,
// which has parts of its own. It is nil unless the options ask for classes.
func partsOfShapes(t *trace.Trace, options Options) []string {
	if options.By != ByClass {
		return nil
	}
	isComm := comm.Kernels(t, options.Comm)
	parts := make([]string, len(t.Shapes))
	for shape, reading := range classes.OfShapes(t, options.Classes) {
		if !isComm[shape] {
			parts[shape] = KernelsPart + ": " + reading.String()
		}
	}
	return parts
}

// sumByClass adds up the time of a GPU's kernels inside a set.
func sumByClass(m *model.Model, gpu int32, set interval.Set, partOf []string) map[string]float64 {
	sums := map[string]float64{}
	cover := interval.CoverOf(set)
	var cursor interval.Cursor
	for _, i := range m.OpsOn(gpu) {
		op := &m.Trace.Ops[i]
		part := partOf[op.Shape]
		if op.Kind == trace.Graph {
			part = KernelsPart + ": whole graphs"
		}
		if model.Computes(op) && part != "" {
			sums[part] += float64(cover.Within(model.OpSpan(op), &cursor))
		}
	}
	return sums
}

// classesIn lists the parts that any of some breakdowns has.
func classesIn(all ...*breakdown) []string {
	var names []string
	for _, b := range all {
		names = slices.AppendSeq(names, maps.Keys(b.classes))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// divide gives the time of compute to each of some classes and, last, to no class. Kernels that overlap add up to more
// than that time, so each class gets its share of their sum.
func (b *breakdown) divide(compute float64, names []string) []float64 {
	var sum float64
	for _, name := range names {
		sum += b.classes[name]
	}
	times := make([]float64, len(names)+1)
	if sum == 0 {
		times[len(names)] = compute
		return times
	}
	for i, name := range names {
		times[i] = compute * b.classes[name] / sum
	}
	return times
}
