package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/loop"
)

// Basis says what of two runs is compared. Its values are released.
type Basis string

// The bases.
const (
	ByPeriod Basis = "period"
	// ByWhole is the time from the first op to the last.
	ByWhole Basis = "whole"
)

// Verdict says whether a new side is faster as a whole, and why.
type Verdict struct {
	Basis Basis
	// Unlike is set if the basis is the whole because the sides' loops cannot be the same one.
	Unlike bool
	Test
	// BaseLoop and NewLoop are those of each side's first run, or nil if any of its runs has none.
	BaseLoop, NewLoop *Loop
	// Mean compares the mean periods, and so sees long steps that come again and again. It is nil for too few steps.
	Mean *Test
	// Second compares the periods of another loop, SecondLoop, if both sides have one.
	Second     *Test
	SecondLoop loop.Mark
	// Changes has the largest first. It is empty unless all runs have GPU work.
	Changes []Part
	// Comm is nil unless there are Changes, and both sides communicate.
	Comm *Comm
	// These are the shares of the sides' time that lie in tested rows.
	BaseCompared, NewCompared float64
	// BaseRuns and NewRuns count a job as one.
	BaseRuns, NewRuns int
}

// Inconclusive reports whether most of a side's time lies in rows that could not be paired or tested.
func (v *Verdict) Inconclusive() bool { return min(v.BaseCompared, v.NewCompared) < 0.5 }

// disagrees is the factor between the ratios of the median and of the mean from which both are worth telling.
const disagrees = 1.1

// MeanDisagrees reports whether the mean period changed, and by something else than the median.
func (v *Verdict) MeanDisagrees() bool {
	return v.Mean != nil && v.Mean.Changed() && max(v.Mean.Ratio/v.Ratio, v.Ratio/v.Mean.Ratio) >= disagrees
}

func (p pair) verdict() Verdict {
	main := p.matchLoops()
	v := Verdict{BaseLoop: loopOf(p.base, main), NewLoop: loopOf(p.changed, main)}
	v.BaseRuns = len(p.base)
	v.NewRuns = len(p.changed)
	if v.BaseLoop != nil && v.NewLoop != nil {
		v.Unlike = p.anyUnlike(main, v.BaseLoop)
	}
	if v.BaseLoop == nil || v.NewLoop == nil || v.Unlike {
		v.Basis = ByWhole
		v.Test = p.test((*Run).lengthAsCosts)
		v.Changes, v.Comm = p.changes(func(r *Run) *breakdown { return r.whole })
		return v
	}
	v.Basis = ByPeriod
	v.Test = p.testPeriods(main)
	v.Mean = p.testMeans(main)
	v.Changes, v.Comm = p.changes(func(r *Run) *breakdown { return main(r).perStep })
	if second := p.secondLoops(main); second != nil {
		v.Second = new(p.testPeriods(second))
		v.SecondLoop = second(&p.base[0]).Mark
	}
	return v
}

// anyUnlike reports whether the loop of any run cannot be the base's. All runs must have one.
func (p pair) anyUnlike(pick picker, base *Loop) bool {
	return slices.ContainsFunc(p.all(), func(r Run) bool {
		own := pick(&r)
		return own.IsOtherLevel(base.Likeness) || own.Threads != base.Threads
	})
}

// picker gives one of a run's loops, or nil.
type picker func(*Run) *loopPace

// matchLoops picks a loop that all runs have and that is the main one of any, or else each run's main one. So a change
// that makes the second loop the costlier does not set one loop against the other.
func (p pair) matchLoops() picker {
	for _, wanted := range p.base[0].loops {
		same := func(r *Run) *loopPace { return r.find(wanted) }
		isMain := func(r Run) bool { return same(&r) == r.loops[0] }
		if loopOf(p.all(), same) != nil && slices.ContainsFunc(p.all(), isMain) {
			return same
		}
	}
	return func(r *Run) *loopPace {
		if len(r.loops) == 0 {
			return nil
		}
		return r.loops[0]
	}
}

// secondLoops picks the loop before or after another, or is nil unless all runs have one.
func (p pair) secondLoops(main picker) picker {
	other := func(r *Run) *loopPace {
		i := slices.IndexFunc(r.loops, func(l *loopPace) bool { return l.beside && main(r).beside && l != main(r) })
		if i < 0 {
			return nil
		}
		return r.loops[i]
	}
	first := other(&p.base[0])
	differs := func(r Run) bool { return other(&r) == nil || other(&r).IsOtherLevel(first.Likeness) }
	if first == nil || slices.ContainsFunc(p.all(), differs) {
		return nil
	}
	return other
}

// loopOf is that of the first run, or nil if any run lacks one.
func loopOf(runs []Run, pick picker) *Loop {
	if slices.ContainsFunc(runs, func(r Run) bool { return pick(&r) == nil }) {
		return nil
	}
	return &pick(&runs[0]).Loop
}

func (p pair) testPeriods(pick picker) Test {
	return p.test(func(r *Run) *Costs {
		return cmp.Or(costsOf(slices.Clone(pick(r).periods)), &Costs{Count: 1}) // unknown, if all steps are skipped
	})
}

// blocks is into how many testMeans cuts the shorter side: enough for a test, in which one may be an outlier.
const blocks = 6

// testMeans takes the mean period of each block of steps as one value or, with several runs, that of each run.
// If every fourth step of 4 ms waits 20 ms for its data, the median stays 4, and each block of four has the mean 9.
func (p pair) testMeans(pick picker) *Test {
	shortest := math.MaxInt
	for _, run := range p.all() {
		shortest = min(shortest, len(pick(&run).means))
	}
	if shortest < blocks {
		return nil
	}
	return new(p.test(func(r *Run) *Costs {
		all := pick(r).means
		size := shortest / blocks
		if p.byRuns {
			size = len(all)
		}
		var means []int64
		for block := range slices.Chunk(all[:len(all)-len(all)%size], size) {
			means = append(means, meanOf(block))
		}
		return costsOf(means)
	}))
}

func (r *Run) lengthAsCosts() *Costs {
	if r.length == 0 {
		return &Costs{Count: 1}
	}
	return costsOf([]int64{r.length})
}
