package figure

import "testing"

func TestVariantsStackTheirParts(t *testing.T) {
	r := resultOf(
		makeTable("variants", "variant basis", cells{"a", "period"}, cells{"b", "period"}, cells{"cpu", "period"}),
		makeTable("parts", "part title variant time_ns",
			cells{"kernels", "Kernels", "a", 60 * ms},
			cells{"kernels", "Kernels", "b", 50 * ms},
			cells{"kernels", "Kernels", "cpu", nil},
			cells{"idle: api", "Idle: calls", "a", 1 * ms},
			cells{"idle: api", "Idle: calls", "b", 0},
			cells{"idle: api", "Idle: calls", "cpu", nil},
			cells{"idle: host", "Idle: host code", "a", 39 * ms},
			cells{"idle: host", "Idle: host code", "b", 1 * ms},
			cells{"idle: host", "Idle: host code", "cpu", nil}))
	d := must(readVariants(r, testOptions))
	checkEqual(t, d.scale.label(d.what), "Mean time per step (ms)")
	// The calls are 1% of the longest bar, too little to be named.
	checkEqual(t, d.parts, [][]part{{
		{"kernels", "Kernels", kernelFill},
		{"idle: host", "Idle: host code", hostFill},
		{"", "Idle: other causes", idleFill},
	}})
	checkEqual(t, d.rows, []barRow{
		{"a", [][]float64{{60 * ms, 39 * ms, 1 * ms}}},
		{"b", [][]float64{{50 * ms, 1 * ms, 0}}},
		{"cpu (unknown)", [][]float64{{0, 0, 0}}},
	})
}
