package check

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

var emptyRange = Rule{
	Code: "empty-range",
	Doc: "A range of the program's own launched nothing while no op ran: " +
		"on its GPUs or, in a process without one, on any. At stake: that time.",
	needs: needsRanges,
	onCPU: true,
	find:  findEmptyRanges,
}

// helpers stands for all the processes that use no GPU, such as data loaders. Their ranges are held
// against every GPU, and as one: three loaders do not leave a GPU idle three times over.
const helpers = model.None

// emptiness is how long a range was open, and how much of that its GPUs ran nothing.
type emptiness struct {
	open, idle int64
	// doubtful is set if those GPUs may have run work that left no record.
	doubtful bool
}

func findEmptyRanges(c *checker) []Finding {
	if !c.HasOps() {
		return nil
	}
	usages := ownUsages(c.Model)
	measured := c.measureEmptiness(c.mayBeEmpty(usages))
	atStake := func(name int32) int64 {
		return min(measured[name].idle, usages[name].CPUOnly(), c.gpuLife)
	}
	var findings []Finding
	for _, name := range c.worstRanges(c.gpuLife, atStake) {
		if c.holdsCapture(name) {
			continue
		}
		findings = append(findings, Finding{
			subject: c.Names[name].String(),
			AtStake: atStake(name),
			Of:      c.gpuLife,
			Evidence: fmt.Sprintf(
				"Range %q launched nothing, and the GPU %s for %s of the %s in which it was open (%s).",
				c.shortName(name), ranNothing(measured[name].doubtful), human.Duration(atStake(name)),
				human.Duration(measured[name].open), human.Plural(usages[name].Count, "call")),
			Cure: "If it should use the GPU, check where its data lives; if it is CPU work, overlap it with the GPU's.",
		})
	}
	return findings
}

// mayBeEmpty marks the names that are worth measuring. It goes by the CPU-only time, which is added over
// threads and knows only the range's own process, and so is an upper bound.
func (c *checker) mayBeEmpty(usages []meter.Usage) []bool {
	candidates := make([]bool, len(usages))
	for name := range usages {
		usage := &usages[name]
		launches := usage.Ops > 0 || usage.Reach > 0 // another thread may be launching on its behalf
		candidates[name] = !launches && c.matters(usage.CPUOnly(), c.gpuLife)
	}
	return candidates
}

// measureEmptiness measures the names that are candidates, per process with a GPU and added over those.
func (c *checker) measureEmptiness(candidates []bool) map[int32]emptiness {
	if !slices.Contains(candidates, true) {
		return nil
	}
	measured := map[int32]emptiness{}
	for key, open := range c.openTimes(candidates) {
		gpus := c.gpusConcerning(key.process)
		sum := measured[key.name]
		sum.open += open.Len()
		sum.idle += c.idleOn(gpus, open).Len()
		sum.doubtful = sum.doubtful || quality.BlindSpotsOf(c.Model, gpus...).MayHideWork()
		measured[key.name] = sum
	}
	return measured
}

// nameInProcess is the instances of a range in one process, or in the helpers.
type nameInProcess struct{ name, process int32 }

// openTimes is when the names that are candidates were open.
func (c *checker) openTimes(candidates []bool) map[nameInProcess]interval.Set {
	running := c.Running()
	open := map[nameInProcess]interval.Set{}
	for i := range c.Ranges.Len() {
		r := c.Ranges.At(i)
		name := c.NameID(r)
		if !candidates[name] {
			continue
		}
		key := nameInProcess{name, c.ProcessOf(r.Thread())}
		if running[key.process].Count() == 0 {
			key.process = helpers
		}
		open[key] = open[key].Add(model.RangeSpan(r))
	}
	return open
}

// gpusConcerning lists a process's GPUs with those of others on the same hardware, or all for helpers.
func (c *checker) gpusConcerning(process int32) []int32 {
	used := map[model.Hardware]bool{}
	for gpu, g := range c.Trace.GPUs {
		if process == helpers || g.Process == process {
			used[c.Hardware(int32(gpu))] = true
		}
	}
	var gpus []int32
	for gpu := range int32(len(c.Trace.GPUs)) {
		if used[c.Hardware(gpu)] {
			gpus = append(gpus, gpu)
		}
	}
	return gpus
}

// idleOn is the part of a set in which none of the GPUs ran an op.
func (c *checker) idleOn(gpus []int32, set interval.Set) interval.Set {
	for _, gpu := range gpus {
		cover := c.Busy(gpu)
		var busy []interval.Span
		cursor := 0
		for _, span := range set {
			busy = cover.Parts(span, &cursor, busy)
		}
		set, _ = set.Subtract(busy, new(int), nil)
	}
	return set
}

// holdsCapture reports whether a range encloses launches that went into a graph.
func (c *checker) holdsCapture(name int32) bool {
	var open interval.Set
	for _, i := range c.Instances(name) {
		open = open.Add(model.RangeSpan(c.Ranges.At(int(i))))
	}
	return slices.ContainsFunc(quality.SelectedLosses(c.Model).Captured, func(call int32) bool {
		return open.Contains(c.Trace.Calls[call].Start)
	})
}
