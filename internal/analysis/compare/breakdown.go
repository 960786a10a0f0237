package compare

import (
	"math"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// breakdown divides a GPU's time. Copies are copies and memsets with no kernel beside them.
type breakdown struct {
	kernels, copies float64
	idle            [idle.CauseCount]float64
	recorded        idle.Recorded
}

// breakDown gives the mean over some GPUs, so that the parts add up to the length of the set.
func breakDown(m *model.Model, explainer *idle.Explainer, gpus []int32, set interval.Set) *breakdown {
	mean := &breakdown{recorded: explainer.Recorded}
	for _, gpu := range gpus {
		kernels := m.CoverOf(gpu, model.Computes).WithinSet(set)
		one := breakdown{kernels: float64(kernels), copies: float64(m.Busy(gpu).WithinSet(set) - kernels)}
		for cause, ns := range explainer.During(gpu, set) {
			one.idle[cause] = float64(ns)
		}
		mean.add(&one, 1/float64(len(gpus)))
	}
	return mean
}

// add adds a multiple of another. A cause that this one does not record goes to its heir.
func (b *breakdown) add(other *breakdown, factor float64) {
	// The conversions stop a fused multiply-add, whose last digit would differ between processors.
	b.kernels += float64(factor * other.kernels)
	b.copies += float64(factor * other.copies)
	for cause, ns := range other.idle {
		b.idle[b.recorded.Heir(idle.Cause(cause))] += float64(factor * ns)
	}
}

// parts gives whole nanoseconds in the order of partNames. It rounds running sums, so that the total stays exact.
func (b *breakdown) parts() []int64 {
	exact := []float64{b.kernels, b.copies}
	for _, cause := range idle.BlameOrder {
		exact = append(exact, b.idle[cause])
	}
	var parts []int64
	var sum float64
	for _, ns := range exact {
		parts = append(parts, int64(math.Round(sum+ns)-math.Round(sum)))
		sum += ns
	}
	return parts
}

func partNames() []string {
	names := []string{"kernels", "copies"}
	for _, cause := range idle.BlameOrder {
		names = append(names, "idle: "+cause.String())
	}
	return names
}
