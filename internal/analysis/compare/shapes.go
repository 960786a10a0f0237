package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/trace"
)

// This file tests a kernel shape by shape. A name such as "gemm" may stand for many small products and a few large
// ones. If the large ones double, most of its launches stay as they were, and a test of them all shows nothing.

// ShapeKey tells a kernel's shapes apart.
type ShapeKey struct {
	FullName string
	Grid     [3]int64
}

// Shape compares the launches of one shape.
type Shape struct {
	ShapeKey
	// Rest is set for all those together that one side lacks, or has too seldom for a test.
	Rest bool
	Test
}

// leastForTest is the fewest values a side with which a test can be significant.
const leastForTest = 4

// shapes is nil where the name is best tested whole: it has one shape, or none that both sides have.
func (p pair) shapes(label trace.Label) []Shape {
	paired := map[ShapeKey]bool{}
	for _, run := range p.all() {
		for key := range run.shapes[label] {
			paired[key] = p.allHave(label, key)
		}
	}
	var shapes []Shape
	for key, ok := range paired {
		if ok {
			test := p.test(func(r *Run) *Costs { return costsOf(r.shapes[label][key]) })
			shapes = append(shapes, Shape{ShapeKey: key, Test: test})
		}
	}
	if len(shapes) == 0 || len(paired) == 1 {
		return nil
	}
	slices.SortFunc(shapes, func(a, b Shape) int {
		return cmp.Or(
			cmp.Compare(b.Base.Total, a.Base.Total),
			cmp.Compare(a.FullName, b.FullName),
			slices.Compare(a.Grid[:], b.Grid[:]),
		)
	})
	if len(shapes) < len(paired) {
		shapes = append(shapes, Shape{Rest: true, Test: p.test(func(r *Run) *Costs { return r.rest(label, paired) })})
	}
	return shapes
}

func (p pair) allHave(label trace.Label, key ShapeKey) bool {
	least := leastForTest
	if p.byRuns {
		least = 1
	}
	tooFew := func(r Run) bool { return len(r.shapes[label][key]) < least }
	return !slices.ContainsFunc(p.base, tooFew) && !slices.ContainsFunc(p.changed, tooFew)
}

func (r *Run) rest(label trace.Label, paired map[ShapeKey]bool) *Costs {
	var values []int64
	for key, durations := range r.shapes[label] {
		if !paired[key] {
			values = append(values, durations...)
		}
	}
	return costsOf(values)
}

// decide gives a row the outcome of one shape: of those that changed, the one that moves most time, and else
// the costliest.
func (r *Row) decide() {
	moved := func(s *Shape) float64 {
		if !s.Changed() {
			return 0
		}
		return math.Abs(s.Shift) * float64(s.Base.Count)
	}
	cost := func(s *Shape) int64 { return max(s.Base.Total, s.New.Total) }
	mattersMore := func(a, b *Shape) bool {
		return cmp.Or(cmp.Compare(moved(a), moved(b)), cmp.Compare(cost(a), cost(b))) > 0
	}
	for i := range r.Shapes {
		if s := &r.Shapes[i]; r.Deciding == nil || mattersMore(s, r.Deciding) {
			r.Deciding = s
			r.Outcome = s.Outcome
		}
	}
	// A shape may be on one side only, but the name is on both.
	if r.Deciding != nil && (r.Change == OnlyBase || r.Change == OnlyNew) {
		r.Change = Untested
	}
}
