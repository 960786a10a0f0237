package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
)

// mostRanges is how many ranges get a finding of one kind.
const mostRanges = 3

// worstRanges lists the program's own ranges that have time at stake, but not those inside one that has.
func (c *checker) worstRanges(of int64, atStake func(name int32) int64) (names []int32) {
	if !c.HasOps() {
		return nil
	}
	usages, library := meter.ByName(c.Model), framework.FromLibrary(c.Facts)
	flagged := make([]bool, len(usages))
	for name := range usages {
		if u := &usages[name]; u.Lost == 0 && u.Unclosed == 0 && c.matters(atStake(int32(name)), of) && !library[name] {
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
		return cmp.Or(cmp.Compare(atStake(b), atStake(a)), cmp.Compare(c.Names[a].String(), c.Names[b].String()))
	})
	return names[:min(len(names), mostRanges)]
}

func (c *checker) closedEarly() (findings []Finding) {
	// A thread that feeds several GPUs has that many times its wall time to fill.
	perProcess, gpus := map[int32]int64{}, int64(1)
	for _, gpu := range c.Trace.GPUs {
		perProcess[gpu.Process]++
		gpus = max(gpus, perProcess[gpu.Process])
	}
	excess := func(name int32) int64 {
		u := &meter.ByName(c.Model)[name]
		if float64(u.Busy/gpus) < c.Flatter*float64(u.Wall) {
			return 0
		}
		return u.Busy - gpus*u.Wall
	}
	for _, name := range c.worstRanges(c.observed, excess) {
		u := &meter.ByName(c.Model)[name]
		findings = append(findings, Finding{AtStake: excess(name), Of: c.observed,
			Evidence: fmt.Sprintf("Range %q closes before its work has finished, so its wall time of %s flatters: the work takes %s on the GPU.",
				human.Clip(c.Names[name].String()), human.Duration(u.Wall), human.Duration(u.Busy)),
			Cure: "Quote its GPU time, or `elapsed` from `nsysq steps`, and not a CPU timer around it."})
	}
	return findings
}
