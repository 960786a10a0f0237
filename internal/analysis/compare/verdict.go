package compare

import (
	"cmp"
	"slices"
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
	// Changes has the largest first. It is empty unless all runs have GPU work.
	Changes []Part
	// These are the shares of the sides' time that lie in tested rows.
	BaseCompared, NewCompared float64
}

// Part is some of a mean step or, on that basis, of the whole.
type Part struct {
	Name      string
	Base, New int64
}

// Delta is above 0 if the part grew.
func (p *Part) Delta() int64 { return p.New - p.Base }

// Inconclusive reports whether most of a side's time lies in rows that could not be paired or tested.
func (v *Verdict) Inconclusive() bool { return min(v.BaseCompared, v.NewCompared) < 0.5 }

func (p pair) verdict() Verdict {
	runs := p.all()
	looping := !slices.ContainsFunc(runs, func(r Run) bool { return len(r.periods) == 0 })
	unlike := looping && slices.ContainsFunc(runs, func(r Run) bool { return r.Loop.IsOtherLevel(runs[0].Loop) })
	if looping && !unlike {
		return Verdict{
			Basis:   ByPeriod,
			Test:    p.test(func(r *Run) *Costs { return costsOf(r.periods) }),
			Changes: p.changes(func(r *Run) *breakdown { return r.perStep }),
		}
	}
	return Verdict{
		Basis:   ByWhole,
		Unlike:  unlike,
		Test:    p.test((*Run).lengthAsCosts),
		Changes: p.changes(func(r *Run) *breakdown { return r.whole }),
	}
}

func (r *Run) lengthAsCosts() *Costs {
	if r.length == 0 {
		return &Costs{Count: 1}
	}
	return costsOf([]int64{r.length})
}

// changes takes the mean over each side's runs. It knows only the causes that all of them record, or else
// tracing OS calls on one side alone would show as a change.
func (p pair) changes(of func(*Run) *breakdown) []Part {
	runs := p.all()
	if slices.ContainsFunc(runs, func(r Run) bool { return of(&r) == nil }) {
		return nil
	}
	recorded := of(&runs[0]).recorded
	for i := range runs {
		recorded = recorded.And(of(&runs[i]).recorded)
	}
	mean := func(runs []Run) []int64 {
		sum := breakdown{recorded: recorded}
		for i := range runs {
			sum.add(of(&runs[i]), 1/float64(len(runs)))
		}
		return sum.parts()
	}
	base := mean(p.base)
	changed := mean(p.changed)
	var parts []Part
	for i, name := range partNames() {
		if base[i] > 0 || changed[i] > 0 {
			parts = append(parts, Part{Name: name, Base: base[i], New: changed[i]})
		}
	}
	size := func(p Part) int64 { return max(p.Delta(), -p.Delta()) }
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(size(b), size(a)) })
	return parts
}
