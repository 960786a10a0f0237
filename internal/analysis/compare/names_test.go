package compare

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/testkit"
)

// rounds runs each kernel for its time, in each of 7 steps.
func rounds(names []string, times ...int) func(*modeltest.Program) {
	return func(p *modeltest.Program) {
		for range 7 {
			p.Range("step", func() {
				for i, name := range names {
					p.Run(name, times[i])
				}
			})
		}
	}
}

func TestDistinctNamesPairTheKernelsOfTwoRuns(t *testing.T) {
	// Tile has another size in the new run. Map is two kernels in the base, of which the new run has one.
	c := compared(t, Options{By: ByKernel, Naming: symbol.Distinct},
		rounds([]string{"tile<16>", "map<float>", "map<long>"}, 100, 50, 10),
		rounds([]string{"tile<32>", "map<float>"}, 80, 50))
	got := map[string]Change{}
	for _, row := range c.Rows {
		got[row.String()] = row.Change
	}
	testkit.Equal(t, map[string]Change{"tile": Faster, "map<float>": NoneShown, "map<long>": OnlyBase}, got)
}

func TestATileSizeInTheTellingPartMayChange(t *testing.T) {
	c := compared(t, Options{By: ByKernel, Naming: symbol.Distinct},
		rounds([]string{"k<sgemm_128x128>", "k<dgemm_8x8>"}, 100, 50),
		rounds([]string{"k<sgemm_128x64>", "k<dgemm_8x8>"}, 150, 50))
	got := map[string]Change{}
	for _, row := range c.Rows {
		got[row.String()] = row.Change
	}
	testkit.Equal(t, map[string]Change{"k<sgemm_*>": Slower, "k<dgemm_8x8>": NoneShown}, got)
}

func TestChangesByClass(t *testing.T) {
	c := compared(t, Options{By: ByClass},
		rounds([]string{"ampere_sgemm_64", "relu"}, 100, 20),
		rounds([]string{"ampere_s1688gemm_64", "relu"}, 30, 25))
	testkit.Equal(t, []Part{
		{"kernels: gemm (fp32, no tensor cores)", 100 * us, 0},
		{"kernels: gemm (tf32, tensor cores)", 0, 30 * us},
		{"kernels: elementwise", 20 * us, 25 * us},
	}, c.Verdicts[0].Changes[:3])
}

func TestClassesThatOverlapShareTheTime(t *testing.T) {
	b := breakdown{kernels: 90, classes: map[string]float64{"a": 80, "b": 40}}
	testkit.Equal(t, []int64{60, 30, 0}, b.parts([]string{"a", "b"})[:3])
}
