package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/human"
	"github.com/nsysq/nsysq/internal/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// mostRanges is how many ranges get a finding of one kind.
const mostRanges = 3

// worstRanges lists the program's own ranges that have time at stake, but not those inside one that has.
func (c *checker) worstRanges(of int64, atStake func(*model.Usage) int64) (names []int32) {
	if !c.HasOps() {
		return nil
	}
	usages, library := c.MeasureNames(), c.FromLibrary()
	flagged := make([]bool, len(usages))
	for name := range usages {
		if u := &usages[name]; u.Lost == 0 && u.Unclosed == 0 && c.matters(atStake(u), of) && !library[name] {
			names, flagged[name] = append(names, int32(name)), true
		}
	}
	outermost, open := make([]bool, len(usages)), make([]interval.Span, len(c.Trace.Threads))
	for i := 0; len(names) > 0 && i < len(c.Ranges); i++ {
		if r := &c.Ranges[i]; flagged[c.NameID(r)] && (r.Start < open[r.Thread()].Start || r.End > open[r.Thread()].End) {
			outermost[c.NameID(r)], open[r.Thread()] = true, model.RangeSpan(r)
		}
	}
	names = slices.DeleteFunc(names, func(name int32) bool { return !outermost[name] })
	slices.SortFunc(names, func(a, b int32) int {
		return cmp.Or(cmp.Compare(atStake(&usages[b]), atStake(&usages[a])), cmp.Compare(c.Names[a].String(), c.Names[b].String()))
	})
	return names[:min(len(names), mostRanges)]
}

func (c *checker) emptyRanges() (findings []Finding) {
	cpuOnly := func(u *model.Usage) int64 {
		if u.Ops > 0 || u.Reach > 0 { // another thread may be launching on its behalf
			return 0
		}
		return u.CPUOnly()
	}
	for _, name := range c.worstRanges(c.life, cpuOnly) {
		if c.holdsCapture(name) {
			continue
		}
		u := &c.MeasureNames()[name]
		findings = append(findings, Finding{AtStake: min(cpuOnly(u), c.life), Of: c.life,
			Evidence: fmt.Sprintf("Range %q launched nothing, and the GPU ran nothing for %s of its %s (%s).",
				human.Clip(c.Names[name].String()), human.Duration(cpuOnly(u)), human.Duration(u.Wall), human.Plural(u.Count, "call")),
			Cure: "If it should use the GPU, check where its data lives; if it is CPU work, overlap it with the GPU's."})
	}
	return findings
}

// holdsCapture reports whether a range encloses launches that went into a graph.
func (c *checker) holdsCapture(name int32) bool {
	var open interval.Set
	for _, i := range c.Instances(name) {
		open = open.Add(model.RangeSpan(&c.Ranges[i]))
	}
	return slices.ContainsFunc(c.Losses().Captured, func(call int32) bool { return open.Contains(c.Trace.Calls[call].Start) })
}

func (c *checker) closedEarly() (findings []Finding) {
	// A thread that feeds several GPUs has that many times its wall time to fill.
	perProcess, gpus := map[int32]int64{}, int64(1)
	for _, gpu := range c.Trace.GPUs {
		perProcess[gpu.Process]++
		gpus = max(gpus, perProcess[gpu.Process])
	}
	excess := func(u *model.Usage) int64 {
		if float64(u.Busy/gpus) < c.Flatter*float64(u.Wall) {
			return 0
		}
		return u.Busy - gpus*u.Wall
	}
	for _, name := range c.worstRanges(c.observed, excess) {
		u := &c.MeasureNames()[name]
		findings = append(findings, Finding{AtStake: excess(u), Of: c.observed,
			Evidence: fmt.Sprintf("Range %q closes before its work has finished, so its wall time of %s flatters: the work takes %s on the GPU.",
				human.Clip(c.Names[name].String()), human.Duration(u.Wall), human.Duration(u.Busy)),
			Cure: "Quote its GPU time, or `elapsed` from `nsysq steps`, and not a CPU timer around it."})
	}
	return findings
}
