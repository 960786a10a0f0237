package figure

import "testing"

func TestWhatIfHasACurveForEachTarget(t *testing.T) {
	r := resultOf(makeTable("curve", "what factor gain_pct",
		cells{"copies", 1.0, 0.0}, cells{"copies", 4.0, 30.0}, cells{"copies", 16.0, 32.0},
		cells{"host code", 1.0, 0.0}, cells{"host code", 16.0, 10.0}))
	checkEqual(t, readCurves(r), []*gainCurve{
		{"copies", []float64{0, 2, 4}, []float64{0, 30, 32}},
		{"host code", []float64{0, 4}, []float64{0, 10}},
	})
	checkDrawing(t, must(WhatIf(r, testOptions)), `
		x "Times as fast (log scale)" 0..4
		tick 0 "1"
		tick 1 "2"
		tick 2 "4"
		tick 3 "8"
		tick 4 "16"
		y "Run time saved (%)" 0..34.56
		legend black "copies"
		legend black "host code"
		line black 0,0 2,30 4,32
		line black 0,0 4,10`)
}
