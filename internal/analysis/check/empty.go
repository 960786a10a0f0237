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

// helpers stands for all the processes that use no GPU, such as data loaders. Their ranges are held
// against every GPU, and as one: three loaders do not leave a GPU idle three times over.
const helpers = model.None

// emptiness is how long a range was open, and how much of that its GPUs ran nothing.
type emptiness struct {
	open, idle int64
	// doubtful is set if those GPUs may have run work that left no record.
	doubtful bool
}

func (c *checker) emptyRanges() (findings []Finding) {
	if !c.HasOps() {
		return nil
	}
	usages := meter.ByName(c.Model)
	// The CPU-only time is added over threads and knows only the range's own process, so it is an upper bound.
	candidates := make([]bool, len(usages))
	for name := range usages {
		u := &usages[name]
		launches := u.Ops > 0 || u.Reach > 0 // another thread may be launching on its behalf
		candidates[name] = !launches && c.matters(u.CPUOnly(), c.gpuLife)
	}
	measured := c.measureEmptiness(candidates)
	atStake := func(name int32) int64 {
		return min(measured[name].idle, usages[name].CPUOnly(), c.gpuLife)
	}
	for _, name := range c.worstRanges(c.gpuLife, atStake) {
		if c.holdsCapture(name) {
			continue
		}
		findings = append(findings, Finding{
			AtStake: atStake(name),
			Of:      c.gpuLife,
			Evidence: fmt.Sprintf("Range %q launched nothing, and the GPU %s for %s of the %s in which it was open (%s).",
				human.Clip(c.Names[name].String()), ranNothing(measured[name].doubtful), human.Duration(atStake(name)),
				human.Duration(measured[name].open), human.Plural(usages[name].Count, "call")),
			Cure: "If it should use the GPU, check where its data lives; if it is CPU work, overlap it with the GPU's.",
		})
	}
	return findings
}

// ranNothing is what may be said of a GPU without a recorded op.
func ranNothing(doubtful bool) string {
	if doubtful {
		return "shows no work"
	}
	return "ran nothing"
}

// measureEmptiness measures the names that are candidates, per process with a GPU and added over those.
func (c *checker) measureEmptiness(candidates []bool) map[int32]emptiness {
	if !slices.Contains(candidates, true) {
		return nil
	}
	type key struct{ name, process int32 }
	open := map[key]interval.Set{}
	for i := range c.Ranges {
		r := &c.Ranges[i]
		if !candidates[c.NameID(r)] {
			continue
		}
		k := key{c.NameID(r), c.ProcessOf(r.Thread())}
		if c.Running()[k.process].Count() == 0 {
			k.process = helpers
		}
		open[k] = open[k].Add(model.RangeSpan(r))
	}
	measured := map[int32]emptiness{}
	for k, set := range open {
		gpus := c.gpusConcerning(k.process)
		e := measured[k.name]
		e.open += set.Len()
		e.idle += c.idleOn(gpus, set).Len()
		e.doubtful = e.doubtful || quality.BlindSpotsOf(c.Model, gpus...).MayHideWork()
		measured[k.name] = e
	}
	return measured
}

// gpusConcerning lists a process's GPUs with those of others on the same hardware, or all for helpers.
func (c *checker) gpusConcerning(process int32) (gpus []int32) {
	used := map[model.Hardware]bool{}
	for gpu, g := range c.Trace.GPUs {
		if process == helpers || g.Process == process {
			used[c.Hardware(int32(gpu))] = true
		}
	}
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
		var busy []interval.Span
		cursor := 0
		for _, span := range set {
			busy = c.Busy(gpu).Parts(span, &cursor, busy)
		}
		set, _ = set.Subtract(busy, new(int), nil)
	}
	return set
}

// holdsCapture reports whether a range encloses launches that went into a graph.
func (c *checker) holdsCapture(name int32) bool {
	var open interval.Set
	for _, i := range c.Instances(name) {
		open = open.Add(model.RangeSpan(&c.Ranges[i]))
	}
	return slices.ContainsFunc(quality.SelectedLosses(c.Model).Captured, func(call int32) bool {
		return open.Contains(c.Trace.Calls[call].Start)
	})
}
