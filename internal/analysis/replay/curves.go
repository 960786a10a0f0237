package replay

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/base/parallel"
)

// curveFactors lie closest where the gain changes most.
var curveFactors = []float64{1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 6, 8, 12, 16}

// CurvePoint is the length of the run with a target so many times as fast.
type CurvePoint struct {
	Target Target
	Factor float64
	Length int64
}

// Curves replays each target alone at rising factors, on top of some other changes.
func (g *Graph) Curves(targets []Target, besides []Change, overrides []classes.Override) []CurvePoint {
	var points []CurvePoint
	for _, target := range targets {
		for _, factor := range curveFactors {
			points = append(points, CurvePoint{Target: target, Factor: factor})
		}
	}
	parallel.Each(len(points), func(i int) {
		p := &points[i]
		p.Length, _ = g.Predict(append(slices.Clip(besides), p.Target.Faster(p.Factor, overrides))...)
	})
	return points
}
