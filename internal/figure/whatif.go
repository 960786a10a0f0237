package figure

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/nsysq/nsysq/internal/table"
)

// gainCurve is the share of the run that is saved, against the logarithm of the factor.
type gainCurve struct {
	what string
	x, y []float64
}

var factorTicks = plot.ConstantTicks{
	{Value: 0, Label: "1"}, {Value: 1, Label: "2"}, {Value: 2, Label: "4"},
	{Value: 3, Label: "8"}, {Value: 4, Label: "16"},
}

// WhatIf draws the gain against the factor. Where a curve goes flat, something else binds the run.
func WhatIf(r *table.Result, o Options) (*Figure, error) {
	curves := readCurves(r)
	if len(curves) == 0 {
		return nil, ErrNothing
	}
	if len(curves) > len(curveLines) {
		return nil, fmt.Errorf("a figure holds %d curves, and there are %d; name fewer", len(curveLines), len(curves))
	}
	ch := newChart(o.Width, "Times as fast (log scale)", "Run time saved (%)")
	highest := 1.0
	var names []string
	for _, c := range curves {
		highest = max(highest, slices.Max(c.y))
		names = append(names, c.what)
	}
	for i, name := range fittedApart(names, textStyle(), ch.width-markWidth-markGap-entryGap) {
		ch.legend = append(ch.legend, lineEntry(name, curveLines[i]))
	}
	setRange(&ch.X, 0, slices.Max(curves[0].x))
	setRange(&ch.Y, 0, headroom*highest)
	ch.X.Tick.Marker = factorTicks
	ch.dataHeight = seriesHeight
	ch.drawData = func(a area) {
		for i, c := range curves {
			var points []vg.Point
			for k := range c.x {
				points = append(points, a.point(c.x[k], c.y[k]))
			}
			a.StrokeLines(curveLines[i], points)
		}
	}
	return single(ch), nil
}

// readCurves starts a curve at each factor of 1.
func readCurves(r *table.Result) []*gainCurve {
	var curves []*gainCurve
	for _, row := range allRows(r.Table("curve")) {
		factor := row.Get("factor").Number()
		if factor == 1 {
			curves = append(curves, &gainCurve{what: row.Get("what").Str})
		}
		c := curves[len(curves)-1]
		c.x = append(c.x, math.Log2(factor))
		c.y = append(c.y, row.Get("gain_pct").Number())
	}
	return curves
}
