package kernels

import (
	"regexp"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

var script = "range r 0 3\nkernel 90 94 name=gemm grid=8 id=99" +
	modeltest.Launch(1, "kernel 10 20 name=gemm grid=2") +
	modeltest.Launch(2, "kernel 20 26 name=relu") +
	modeltest.Launch(3, "kernel 30 50 name=gemm grid=2") +
	modeltest.Launch(4, "memcpy 50 80")

func TestSummarise(t *testing.T) {
	rows := Summarise(modeltest.Of(t, script), Options{})
	testkit.Equal(t, 2, len(rows))
	gemm := rows[0]
	testkit.Equal(t, []int64{3, 34 * us, 40 * us}, []int64{gemm.Durations.N, gemm.Durations.Sum, gemm.All})
	// The kernel without a launch has no delay.
	testkit.Equal(t, []float64{9 * us, 27 * us}, gemm.Delays.Values())
	testkit.Equal(t, 2, len(gemm.Configs()))
	testkit.Equal(t, [3]int64{2, 1, 1}, gemm.Usual().Grid)
}

func TestAFilterLeavesTheSharesAsTheyAre(t *testing.T) {
	m := modeltest.Of(t, script)
	options := Options{Name: regexp.MustCompile("relu")}
	rows := Summarise(m, options)
	testkit.Equal(t, []int64{1, 40 * us}, []int64{int64(len(rows)), rows[0].All})
	testkit.Equal(t, []int32{1}, Launches(m, options))
}

func TestByRange(t *testing.T) {
	var totals []int64
	var inRange []bool
	for _, k := range Summarise(modeltest.Of(t, script), Options{ByRange: true}) {
		totals = append(totals, k.Durations.Sum/us)
		inRange = append(inRange, k.Range != nil)
	}
	testkit.Equal(t, []int64{24, 10, 6}, totals)
	testkit.Equal(t, []bool{false, true, true}, inRange)
}

func TestAddMergesAnotherExport(t *testing.T) {
	sum := Summarise(modeltest.Of(t, script), Options{})[0]
	other := modeltest.Repeat(2, 10, "call cudaLaunchKernel @0 @1 id=#\nkernel @5 @6 name=gemm grid=8 id=#")
	sum.Add(&Summarise(modeltest.Of(t, other), Options{})[0])
	testkit.Equal(t, []int64{36 * us, 4}, []int64{sum.Durations.Sum, sum.Delays.N})
	testkit.Equal(t, [3]int64{8, 1, 1}, sum.Usual().Grid)
	testkit.Equal(t, 1+2, sum.Configs()[sum.Usual().Config])
}

const templates = `kernel 0 10 name=K<cutlass_80_simt_sgemm_64>
	kernel 10 40 name=K<cutlass_80_simt_sgemm_128>
	kernel 40 60 name=K<cutlass_80_tensorop_d884gemm>
	kernel 60 100 name=mine`

func totalsByName(rows []Kernel) map[string]int64 {
	totals := map[string]int64{}
	for _, k := range rows {
		totals[k.Name] = k.Durations.Sum / us
	}
	return totals
}

func TestAPatternOnTheFullNameKeepsOnlyThoseLaunches(t *testing.T) {
	rows := Summarise(modeltest.Of(t, templates), Options{Name: regexp.MustCompile("simt")})
	testkit.Equal(t, map[string]int64{"K": 40}, totalsByName(rows))
	testkit.Equal(t, 100*us, rows[0].All)
}

func TestARowSaysOnlyWhatAllItsKernelsShare(t *testing.T) {
	row := Summarise(modeltest.Of(t, templates), Options{})[0]
	testkit.Equal(t, classes.Kind{Class: "gemm"}, row.Reading().Kind)
}

func TestByClass(t *testing.T) {
	rows := Summarise(modeltest.Of(t, templates), Options{ByClass: true, Naming: symbol.Distinct})
	want := map[string]int64{"K<cutlass_80_simt_sgemm_128>": 40, "K<cutlass_80_tensorop_d884gemm>": 20, "mine": 40}
	testkit.Equal(t, want, totalsByName(rows))
	testkit.Equal(t, []Portion{{classes.Kind{Class: "gemm"}, 60 * us}, {classes.Kind{Class: "other"}, 40 * us}}, Mix(rows))
}

func TestCombinedRowsAreNamedTogether(t *testing.T) {
	options := Options{Naming: symbol.Distinct}
	rows := slices.Concat(
		Summarise(modeltest.Of(t, "kernel 0 10 name=k<float>"), options),
		Summarise(modeltest.Of(t, "kernel 0 30 name=k<double>"), options))
	testkit.Equal(t, []string{"k", "k"}, []string{rows[0].Name, rows[1].Name})
	testkit.Equal(t, map[string]int64{"k<float>": 10, "k<double>": 30}, totalsByName(Settle(rows)))
	testkit.Equal(t, 40*us, rows[0].All)
}

func BenchmarkSummarise(b *testing.B) {
	m := modeltest.Of(b, modeltest.Repeat(20_000, 10, "call cudaLaunchKernel @0 @1 id=1#\nkernel @2 @5 id=1#"))
	b.ReportAllocs()
	for b.Loop() {
		Summarise(m, Options{})
	}
}
