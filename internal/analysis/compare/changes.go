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

// meanBreakdowns takes the mean over each side's runs, which is nil if any of them has no GPU work. It knows only the
// causes that all sides record, or else tracing OS calls on one side alone would show as a change.
func meanBreakdowns(sides [][]Run, of func(*Run) *breakdown) []*breakdown {
	lacksGPU := func(r Run) bool { return of(&r) == nil }
	runs := slices.DeleteFunc(slices.Concat(sides...), lacksGPU)
	means := make([]*breakdown, len(sides))
	if len(runs) == 0 {
		return means
	}
	recorded := of(&runs[0]).recorded
	for i := range runs {
		recorded = recorded.And(of(&runs[i]).recorded)
	}
	unsplit := slices.ContainsFunc(runs, func(r Run) bool { return of(&r).unsplit })
	for side, own := range sides {
		if slices.ContainsFunc(own, lacksGPU) {
			continue
		}
		means[side] = &breakdown{recorded: recorded, unsplit: unsplit}
		for i := range own {
			means[side].add(of(&own[i]), 1/float64(len(own)))
		}
	}
	return means
}

func (p pair) changes(of func(*Run) *breakdown) ([]Part, *Comm) {
	means := meanBreakdowns([][]Run{p.base, p.changed}, of)
	if slices.Contains(means, nil) {
		return nil, nil
	}
	base := means[0]
	changed := means[1]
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
