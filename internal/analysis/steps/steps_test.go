package steps

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

// stepsOf is a script with a step every millisecond, which launches a kernel that ends after that many µs.
func stepsOf(lengths ...int) string {
	var script string
	for i, length := range lengths {
		start := 1000 * i
		script += fmt.Sprintf("range step %d %d", start, start+5)
		script += modeltest.Launch(start, fmt.Sprintf("kernel %d %d", start+2, start+length))
	}
	return script
}

func find(t *testing.T, script string, options Options) *Series {
	t.Helper()
	series, err := Find(modeltest.Of(t, script), options)
	testkit.Must(t, err)
	return series
}

func TestEveryMetricIsListedAndNamed(t *testing.T) {
	for metric := range MetricCount {
		if Metrics[metric] != metric || metric.String() == "" {
			t.Errorf("metric %d lacks its place or its name", metric)
		}
	}
}

func TestElapsedBeginsWhenEarlierWorkHasEnded(t *testing.T) {
	series := find(t, "range s 0 10\nrange s 10 20\nrange s 20 30"+
		modeltest.Launch(1, "kernel 5 50")+
		modeltest.Launch(11, "memcpy 50 57")+modeltest.Launch(12, "kernel 60 80")+
		modeltest.Launch(21, "kernel 25 65 stream=2"), Options{})
	// The second runs from 50 to 80. The third ends before that, and so gets its own GPU time.
	testkit.Equal(t, []int64{50 * us, 30 * us, 40 * us}, Values(series.Kept, Elapsed))
	want := [MetricCount]int64{
		Wall: 10 * us, Busy: 27 * us, Span: 30 * us, Kernel: 20 * us, Memcpy: 7 * us, Elapsed: 30 * us,
	}
	testkit.Equal(t, want, series.Kept[1].Values)
	testkit.Equal(t, 5*us, series.Kept[0].Values[CPUOnly])
}

func TestElapsedIsUnknownIfAllLaunchedWorkIsLost(t *testing.T) {
	const twice = "range s 0 10\nrange s 10 20\n"
	testkit.Equal(t, Known{Wall: true, Elapsed: true}, find(t, twice, Options{}).Known)
	lost := find(t, twice+"call cudaLaunchKernel 1 2 id=1", Options{})
	testkit.Equal(t, Wall, lost.Main())
	testkit.Equal(t, 0, lost.Sample(Elapsed).N)
}

func TestFence(t *testing.T) {
	spread := fenceOf([]int64{90, 100, 100, 110, 300})
	testkit.Near(t, 100, spread.median)
	testkit.Near(t, 51.891, spread.distance) // 3.5 × 1.4826 × 10
	testkit.Near(t, 50, fenceOf([]int64{1000, 1000, 1001}).distance)
}

func TestWarmUp(t *testing.T) {
	// The later half has the median 100 and the MAD 10, so warm-up is above 151.9.
	later := []int64{90, 100, 100, 110, 300}
	for want, first := range map[int][]int64{
		0: {151, 500, 100, 100, 100},
		2: {500, 152, 151, 500, 100},
		5: {500, 500, 500, 500, 500},
	} {
		testkit.Equal(t, want, CountWarmUp(append(first, later...)))
	}
	testkit.Equal(t, 0, CountWarmUp([]int64{500, 100, 100}))
	testkit.Equal(t, 1, CountWarmUp([]int64{500, 100, 100, 100}))
}

func TestSkippingIsPerProcess(t *testing.T) {
	script := stepsOf(500, 100, 100, 100) + "range step 0 1 pid=2\nrange step 1 2 pid=2\nrange step 3 - pid=2"
	for skip, want := range map[Skip][]int{{}: {0, 6}, {N: 1}: {2, 4}, {N: 3}: {5, 1}, {Auto: true}: {1, 5}} {
		series := find(t, script, Options{Skip: skip})
		testkit.Equal(t, want, []int{len(series.Skipped), len(series.Kept)})
		testkit.Equal(t, []int{1, 1}, []int{series.Partial, series.LookSlow})
	}
	_, err := Find(modeltest.Of(t, script), Options{Skip: Skip{N: 4}})
	testkit.Fails(t, err, "6 skipped, and 1 unclosed")
}

func TestDropWarmUp(t *testing.T) {
	rest, dropped := DropWarmUp(modeltest.Of(t, stepsOf(500, 100, 100)), model.None, Skip{N: 1})
	testkit.Equal(t, []int{2, 1}, []int{len(rest.Ranges), len(dropped.Series[0].Skipped)})
	testkit.Equal(t, []bool{false, true}, []bool{rest.OpSelected(0), rest.OpSelected(1)})
	_, dropped = DropWarmUp(modeltest.Of(t, "range once 0 1"), model.None, Skip{N: 1})
	testkit.Equal(t, true, dropped.NothingRepeats)
}

func TestAnOutlierNamesThePartThatMoved(t *testing.T) {
	// The last step copies for 40 µs more, which is all of its excess. The floor of 5% lets 104 pass.
	script := stepsOf(100, 104, 100, 60, 100, 100, 100) + modeltest.Launch(6002, "memcpy 6100 6140")
	want := []*Outlier{3: {Metric: Kernel, By: -40 * us}, 6: {Metric: Memcpy, By: 40 * us, Ops: 1}}
	testkit.Equal(t, want, find(t, script, Options{}).Outliers())
	testkit.Equal(t, make([]*Outlier, 4), find(t, stepsOf(100, 100, 100, 900), Options{}).Outliers())
}

func TestIntervalOfTheMedian(t *testing.T) {
	// Of 10 values, fewer than 2 lie below the median with a chance of 11/1024, and fewer than 3 with 56/1024.
	low, high := Interval(sample.Of([]int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}))
	testkit.Equal(t, []float64{2, 9}, []float64{low, high})
	low, _ = Interval(sample.Of([]int64{1, 2, 3, 4, 5}))
	testkit.Equal(t, math.Inf(-1), low)
}

func TestTheLikeliestStep(t *testing.T) {
	for want, body := range map[string]string{
		"outer":    "range outer @0 @90\nrange inner @1 @10\nrange inner @20 @30",
		"own":      "range aten::mm @0 @90\nrange own @1 @10",
		"aten::mm": "range aten::mm @0 @90",
		"longer":   "range short @0 @10\nrange longer @20 @90",
		"works":    "range waits @20 @90\nrange works @0 @5\ncall cudaLaunchKernel @1 @2 id=#\nkernel @3 @4 id=#",
	} {
		series := find(t, "range all 0 1000\n"+modeltest.Repeat(3, 100, body), Options{})
		testkit.Equal(t, want, series.Label.Name)
		testkit.Equal(t, []bool{true, want == "aten::mm"}, []bool{series.Guessed, series.OfLibrary})
	}
	_, err := Find(modeltest.Of(t, "range r 0 1\nrange r 0 1 pid=2"), Options{})
	testkit.Equal(t, true, errors.As(err, new(NoRepeatError)))
}
