package compare

import (
	"cmp"
	"math"
	"slices"
)

// Part is some of a mean step or, on that basis, of the whole.
type Part struct {
	Name      string
	Base, New int64
}

// Comm is the communication that no compute hides, in kernels or in MPI, in the same time as a Part.
type Comm struct {
	// Wait and Transfer are known only if IsSplit. Whole is the sum of all the Changes.
	Whole, Total, Wait, Transfer Part
	IsSplit                      bool
}

// Delta is above 0 if the part grew.
func (p *Part) Delta() int64 { return p.New - p.Base }

// changes takes the mean over each side's runs. It knows only the causes that all of them record, or else
// tracing OS calls on one side alone would show as a change.
func (p pair) changes(of func(*Run) *breakdown) ([]Part, *Comm) {
	runs := p.all()
	if slices.ContainsFunc(runs, func(r Run) bool { return of(&r) == nil }) {
		return nil, nil
	}
	recorded := of(&runs[0]).recorded
	for i := range runs {
		recorded = recorded.And(of(&runs[i]).recorded)
	}
	unsplit := slices.ContainsFunc(runs, func(r Run) bool { return of(&r).unsplit })
	mean := func(runs []Run) *breakdown {
		sum := &breakdown{recorded: recorded, unsplit: unsplit}
		for i := range runs {
			sum.add(of(&runs[i]), 1/float64(len(runs)))
		}
		return sum
	}
	base := mean(p.base)
	changed := mean(p.changed)
	classes := classesIn(base, changed)
	parts := partsOf(partNames(classes), base.parts(classes), changed.parts(classes))
	return parts, commOf(base, changed, parts)
}

func partsOf(names []string, base, changed []int64) []Part {
	var parts []Part
	for i, name := range names {
		if base[i] > 0 || changed[i] > 0 {
			parts = append(parts, Part{Name: name, Base: base[i], New: changed[i]})
		}
	}
	size := func(p Part) int64 { return max(p.Delta(), -p.Delta()) }
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(size(b), size(a)) })
	return parts
}

func commOf(base, changed *breakdown, parts []Part) *Comm {
	if base.exposed.total == 0 || changed.exposed.total == 0 {
		return nil
	}
	part := func(before, after float64) Part {
		return Part{Base: int64(math.Round(before)), New: int64(math.Round(after))}
	}
	c := &Comm{
		Total:    part(base.exposed.total, changed.exposed.total),
		Wait:     part(base.exposed.wait, changed.exposed.wait),
		Transfer: part(base.exposed.transfer, changed.exposed.transfer),
		IsSplit:  !base.unsplit,
	}
	for _, p := range parts {
		c.Whole.Base += p.Base
		c.Whole.New += p.New
	}
	return c
}
