package compare

import (
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// breakdown divides a GPU's time. Copies are copies and memsets with no kernel beside them.
type breakdown struct {
	kernels, copies float64
	idle            [idle.CauseCount]float64
	recorded        idle.Recorded
	// classes has the sum of each one's kernels, if the options ask for that.
	classes map[string]float64

	// stretches say whose time it is, until the job is joined.
	stretches []stretch
	// After that, exposed is the communication that no compute hides, and inKernels its part in kernels.
	exposed, inKernels split
	// unsplit is set if waiting could not be told from transfer.
	unsplit bool
}

// stretch is some time of a GPU, which counts so many times.
type stretch struct {
	gpu    int32
	time   interval.Set
	weight float64
}

// split divides communication. The rest of the total is neither.
type split struct{ total, wait, transfer float64 }

func (s *split) add(other split, factor float64) {
	s.total += float64(factor * other.total)
	s.wait += float64(factor * other.wait)
	s.transfer += float64(factor * other.transfer)
}

func splitOf(s ranks.Split) split {
	return split{float64(s.Total), float64(s.Wait), float64(s.Transfer)}
}

// addCommunication takes the ranks of its own export, once their job is joined.
func (b *breakdown) addCommunication(own []*ranks.Rank, job *ranks.Job) {
	for _, s := range b.stretches {
		if i := slices.IndexFunc(own, func(r *ranks.Rank) bool { return r.GPU == s.gpu }); i >= 0 {
			times := own[i].During(s.time)
			b.exposed.add(splitOf(times.Exposed), s.weight)
			b.inKernels.add(splitOf(times.ExposedKernels), s.weight)
		}
	}
	b.stretches = nil
	b.unsplit = !job.Total.All.Known()
}

// divider says what the time of a model went on.
type divider struct {
	*idle.Explainer
	// partOf is from partsOfShapes.
	partOf []string
}

// breakDown gives the mean over some GPUs, so that the parts add up to the length of the set.
func breakDown(m *model.Model, explainer divider, gpus []int32, set interval.Set) *breakdown {
	mean := &breakdown{recorded: explainer.Recorded}
	for _, gpu := range gpus {
		kernels := m.CoverOf(gpu, model.Computes).WithinSet(set)
		one := breakdown{kernels: float64(kernels), copies: float64(m.Busy(gpu).WithinSet(set) - kernels)}
		one.stretches = []stretch{{gpu, set, 1}}
		if explainer.partOf != nil {
			one.classes = sumByClass(m, gpu, set, explainer.partOf)
		}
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
	if b.classes == nil {
		b.classes = map[string]float64{}
	}
	for name, ns := range other.classes {
		b.classes[name] += float64(factor * ns)
	}
	for _, s := range other.stretches {
		b.stretches = append(b.stretches, stretch{s.gpu, s.time, s.weight * factor})
	}
	b.exposed.add(other.exposed, factor)
	b.inKernels.add(other.inKernels, factor)
	b.unsplit = b.unsplit || other.unsplit
}

// parts gives whole nanoseconds in the order of partNames. It rounds running sums, so that the total stays exact.
func (b *breakdown) parts(classes []string) []int64 {
	comm := b.inKernels
	if b.unsplit {
		comm = split{total: comm.total}
	}
	unmatched := max(comm.total-comm.wait-comm.transfer, 0)
	exact := append(b.divide(b.kernels-comm.total, classes), comm.wait, comm.transfer, unmatched, b.copies)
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

// The names of the parts. That of an idle cause is IdlePart and the cause.
const (
	KernelsPart   = "kernels"
	PeerWaitPart  = "communication: peer wait"
	TransferPart  = "communication: transfer"
	UnmatchedPart = "communication"
	CopiesPart    = "copies"
	IdlePart      = "idle: "
)

func partNames(classes []string) []string {
	names := append(slices.Clone(classes), KernelsPart, PeerWaitPart, TransferPart, UnmatchedPart, CopiesPart)
	for _, cause := range idle.BlameOrder {
		names = append(names, IdlePart+cause.String())
	}
	return names
}
