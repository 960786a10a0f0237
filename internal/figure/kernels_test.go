package figure

import "testing"

func TestKernelsHaveABarPerClassAndPrecision(t *testing.T) {
	r := resultOf(makeTable("kernels", "class precision tensor_cores total_ns",
		cells{"communication", nil, nil, 6 * ms},
		cells{"gemm", "fp16", true, 5 * ms},
		cells{"gemm", "fp16", false, 4 * ms},
		cells{"reduction", nil, nil, 2 * ms},
		cells{"gemm", "fp32", false, 1 * ms}))
	checkEqual(t, must(readKernels(r, Options{Top: 3})).rows, []barRow{
		{"gemm, fp16", [][]float64{{5 * ms, 4 * ms, 0, 0}}},
		{"communication", [][]float64{{0, 0, 0, 6 * ms}}},
		{"2 others", [][]float64{{0, 1 * ms, 2 * ms, 0}}},
	})
}
