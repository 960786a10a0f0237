package sweep

import (
	"math"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

func options(t *testing.T) Options {
	parameter, err := ParseParameter(`batch=bs(\d+)`)
	testkit.Must(t, err)
	return Options{Parameter: parameter, Metric: steps.Elapsed}
}

func TestRatesIncludeTheTimeBetweenSteps(t *testing.T) {
	// A range of 4 ms comes every 5 ms, and has 1 ms of work on each of two GPUs.
	m := modeltest.Of(t, modeltest.Repeat(2, 5000, `range step @0 @4000
		call cudaLaunchKernel @1 @2 id=1#
		kernel @10 @1010 id=1#
		call cudaLaunchKernel @3 @4 id=2#
		kernel @10 @1010 id=2# device=1`))
	l, err := loop.Find(m, loop.Options{})
	testkit.Must(t, err)
	measured, err := OfExport(m, l, 32, options(t))
	testkit.Must(t, err)
	p := measured.Point
	testkit.Equal(t, []float64{4000 * us, 5000 * us}, []float64{p.Sample.Median(), p.Period()})
	testkit.Near(t, 200, p.StepsPerSecond())
	testkit.Near(t, 0.2, p.BusyShare())
}

func TestRunsOfOneValueGiveAMedianEach(t *testing.T) {
	point := func(value, busy float64, times ...int64) Point {
		s := sample.Of(times)
		run := Run{Sample: s, pace: 2 * s.Median(), Paced: true, busyShare: busy}
		for _, time := range times {
			run.periods = append(run.periods, 2*time)
		}
		return Point{Value: value, Runs: []Run{run}, Sample: s, Lost: 3}
	}
	joined := Join([]Point{point(16, 0.5, 10, 20, 90), point(8, 0.5, 5, 6), point(16, math.NaN(), 40, 50)}, jobs.Auto)
	testkit.Equal(t, []float64{8, 16}, []float64{joined[0].Value, joined[1].Value})
	testkit.Equal(t, []float64{5, 6}, joined[0].Sample.Values())
	both := joined[1]
	testkit.Equal(t, []float64{20, 45}, both.Sample.Values())
	testkit.Equal(t, 65, both.Period())
	testkit.Equal(t, 6, both.Lost)
	testkit.Equal(t, true, math.IsNaN(both.BusyShare()))

	ranks := []Point{point(16, 0.5, 10, 30, 50), point(16, 0.7, 20, 40, 60), point(16, math.NaN(), 1)}
	job := Join(ranks, jobs.OneJob)[0]
	testkit.Equal(t, []float64{20, 40, 60}, job.Sample.Values())
	testkit.Equal(t, []float64{1, 70}, []float64{float64(len(job.Runs)), job.Period()})
	testkit.Near(t, 0.6, job.BusyShare())
}

func TestAJobHasOnePeriodForEachStep(t *testing.T) {
	rank := func(periods ...int64) Point {
		run := Run{Sample: sample.Of(slices.Clone(periods)), Paced: true, periods: periods, ofPeriods: true}
		return Point{Runs: []Run{run}}
	}
	// Each step is slow on one rank. Pooled, one of the three values would be slow.
	job := Join([]Point{rank(500, 90, 11, 12), rank(10, 90, 12), rank(10, 11, 90)}, jobs.OneJob)[0]
	testkit.Equal(t, []float64{10, 11, 12}, job.Sample.Values())
	testkit.Equal(t, 11, job.Period())
}

func TestAPeriodHoldsNoOtherValue(t *testing.T) {
	rates := func(script string) []float64 {
		all, err := OfRanges(modeltest.Of(t, script), loop.Options{}, options(t))
		testkit.Must(t, err)
		return []float64{all[0].Point.StepsPerSecond(), all[1].Point.StepsPerSecond()}
	}
	// One after the other, the sizes have the periods 20 and 50 µs. In turns, only their own 10 and 40 are known.
	inBlocks := "range bs1 0 10\nrange bs1 20 30\nrange bs2 100 140\nrange bs2 150 190"
	testkit.Equal(t, []float64{50_000, 20_000}, rates(inBlocks))
	testkit.Equal(t, []float64{100_000, 25_000}, rates(modeltest.Repeat(3, 100, "range bs1 @0 @10\nrange bs2 @20 @60")))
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
		all, err := OfRanges(m, loop.Options{Range: stepRange}, options(t))
		testkit.Must(t, err)
		medians := map[float64]float64{}
		for _, measured := range all {
			medians[measured.Point.Value] = measured.Point.Sample.Median()
		}
		testkit.Equal(t, want, medians)
	}
	_, err := OfRanges(modeltest.Of(t, "range a_bs8 0 1\nrange b_bs8 1 2"), loop.Options{}, options(t))
	testkit.Fails(t, err, `same value in ranges "a_bs8" and "b_bs8"`)
}

func TestTheParameterInPaths(t *testing.T) {
	parameter := options(t).Parameter
	labelOf := func(path string) string { return map[string]string{"bs2.sqlite": "bs4"}[path] }
	values, err := parameter.InPaths([]string{"bs1/bs32.sqlite", "bs64/report.sqlite", "bs2.sqlite"}, labelOf)
	testkit.Must(t, err)
	testkit.Equal(t, map[string]float64{"bs1/bs32.sqlite": 32, "bs64/report.sqlite": 64, "bs2.sqlite": 4}, values)
	_, err = parameter.InPaths([]string{"bs8.sqlite", "other.sqlite"}, labelOf)
	testkit.Fails(t, err, "but not other.sqlite")
	_, err = ParseParameter(`batch=bs\d+`)
	testkit.Fails(t, err, "in a group")
}
