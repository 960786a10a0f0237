package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/trace"
)

// Lineup sets any number of variants of a program side by side, all on one basis.
type Lineup struct {
	Basis Basis
	// ByRuns is as in [Comparison].
	ByRuns   bool
	Variants []Variant
	// Parts names those that any variant has, in the order in which they are stacked.
	Parts []string
	// Labels are those that any variant has, the costliest first.
	Labels []trace.Label
}

// Variant is the runs of one.
type Variant struct {
	// Test sets its period, or on that basis its length, against the first variant's. The first has no Outcome.
	Test
	Runs int
	// Loop is that of its first run, or nil on the basis of the whole.
	Loop *Loop
	// Parts has a time for each of the lineup's. It is nil unless all its runs have GPU work.
	Parts []int64
	// Costs has what one instance of each of its ranges costs.
	Costs map[trace.Label]Side
}

// LineUp takes the runs of each variant, of which there is at least one.
func LineUp(variants [][]Run) *Lineup {
	byRuns := slices.ContainsFunc(variants, func(runs []Run) bool { return len(runs) > 1 })
	all := pair{sampler{byRuns}, variants[0], slices.Concat(variants...)}
	main := all.matchLoops()
	l := &Lineup{Basis: ByPeriod, ByRuns: byRuns}
	breakdownOf := func(r *Run) *breakdown { return main(r).perStep }
	if first := loopOf(all.changed, main); first == nil || all.anyUnlike(main, first) {
		l.Basis = ByWhole
		breakdownOf = func(r *Run) *breakdown { return r.whole }
	}

	for _, runs := range variants {
		p := pair{all.sampler, variants[0], runs}
		v := Variant{Runs: len(runs), Costs: map[trace.Label]Side{}}
		if l.Basis == ByPeriod {
			v.Test = p.testPeriods(main)
			v.Loop = loopOf(runs, main)
		} else {
			v.Test = p.test((*Run).lengthAsCosts)
		}
		for label := range labelsOf(runs) {
			v.Costs[label] = p.gather(runs, func(r *Run) *Costs { return r.costs[label] })
		}
		l.Variants = append(l.Variants, v)
	}
	var tests []*Test
	for i := range l.Variants[1:] {
		tests = append(tests, &l.Variants[i+1].Test)
	}
	judge(tests)
	l.divide(meanBreakdowns(variants, breakdownOf))
	l.orderLabels()
	return l
}

// divide takes a breakdown, or nil, for each variant.
func (l *Lineup) divide(breakdowns []*breakdown) {
	times := make([][]int64, len(breakdowns))
	for i, b := range breakdowns {
		if b != nil {
			times[i] = b.parts(nil)
		}
	}
	for k, name := range partNames(nil) {
		if !slices.ContainsFunc(times, func(parts []int64) bool { return parts != nil && parts[k] > 0 }) {
			continue
		}
		l.Parts = append(l.Parts, name)
		for i, parts := range times {
			if parts != nil {
				l.Variants[i].Parts = append(l.Variants[i].Parts, parts[k])
			}
		}
	}
}

func (l *Lineup) orderLabels() {
	most := map[trace.Label]int64{}
	for _, v := range l.Variants {
		for label, side := range v.Costs {
			most[label] = max(most[label], side.Total)
		}
	}
	l.Labels = slices.SortedFunc(maps.Keys(most), func(a, b trace.Label) int {
		return cmp.Or(cmp.Compare(most[b], most[a]), cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name))
	})
}
