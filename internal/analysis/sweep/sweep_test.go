package sweep

import (
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

func options(t *testing.T, stepRange string) Options {
	parameter, err := ParseParameter(`batch=bs(\d+)`)
	testkit.Must(t, err)
	return Options{Parameter: parameter, Steps: steps.Options{Range: stepRange}, Metric: steps.Elapsed}
}

func TestThroughput(t *testing.T) {
	// A step of 4 ms has 1 ms of work on each of two GPUs.
	m := modeltest.Of(t, modeltest.Repeat(2, 5000, `range step @0 @4000
		call cudaLaunchKernel @1 @2 id=1#
		kernel @10 @1010 id=1#
		call cudaLaunchKernel @3 @4 id=2#
		kernel @10 @1010 id=2# device=1`))
	measured, err := OfExport(m, 32, options(t, ""))
	testkit.Must(t, err)
	p := measured.Point
	testkit.Near(t, 250, p.StepsPerSecond())
	testkit.Near(t, 8000, p.Throughput())
	testkit.Equal(t, []int64{4000 * us, 16000 * us}, []int64{p.Busy, p.Room})
}

func TestRunsOfOneValueGiveAMedianEach(t *testing.T) {
	point := func(value float64, hasOps bool, times ...int64) Point {
		run := sample.Of(times)
		return Point{Value: value, Runs: []sample.Sample{run}, Sample: run, Busy: 1, Room: 2, Lost: 3, HasOps: hasOps}
	}
	joined := Join([]Point{point(16, true, 10, 20, 90), point(8, true, 5, 6), point(16, false, 40, 50)})
	testkit.Equal(t, []float64{8, 16}, []float64{joined[0].Value, joined[1].Value})
	testkit.Equal(t, []float64{5, 6}, joined[0].Sample.Values())
	both := joined[1]
	testkit.Equal(t, []float64{20, 45}, both.Sample.Values())
	testkit.Equal(t, []int64{2, 4, 6}, []int64{both.Busy, both.Room, both.Lost})
	testkit.Equal(t, false, both.HasOps)
}

func TestTheParameterInRangeNames(t *testing.T) {
	m := modeltest.Of(t, `range train_bs8 0 100
		range step 0 10
		range step 10 40
		range test_bs16 100 300
		range step 100 150`)
	for stepRange, want := range map[string]map[float64]float64{
		"":      {8: 100 * us, 16: 200 * us},
		"step":  {8: 20 * us, 16: 50 * us},
		"test_": {16: 200 * us},
	} {
		all, err := OfRanges(m, options(t, stepRange))
		testkit.Must(t, err)
		medians := map[float64]float64{}
		for _, measured := range all {
			medians[measured.Point.Value] = measured.Point.Sample.Median()
		}
		testkit.Equal(t, want, medians)
	}
	_, err := OfRanges(modeltest.Of(t, "range a_bs8 0 1\nrange b_bs8 1 2"), options(t, ""))
	testkit.Fails(t, err, `same value in ranges "a_bs8" and "b_bs8"`)
}

func TestTheParameterInPaths(t *testing.T) {
	parameter := options(t, "").Parameter
	values, err := parameter.InPaths([]string{"bs1/bs32.sqlite", "bs64/report.sqlite"})
	testkit.Must(t, err)
	testkit.Equal(t, map[string]float64{"bs1/bs32.sqlite": 32, "bs64/report.sqlite": 64}, values)
	_, err = parameter.InPaths([]string{"bs8.sqlite", "other.sqlite"})
	testkit.Fails(t, err, "but not other.sqlite")
	_, err = ParseParameter(`batch=bs\d+`)
	testkit.Fails(t, err, "in a group")
}
