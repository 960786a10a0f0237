package steps

import (
	"fmt"
	"math"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/loop"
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

func find(t *testing.T, script string, options loop.Options) *Series {
	t.Helper()
	m := modeltest.Of(t, script)
	l, err := loop.Find(m, options)
	testkit.Must(t, err)
	return Measure(m, l.Skipping(options.Skip))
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
		modeltest.Launch(21, "kernel 25 65 stream=2"), loop.Options{})
	// The second runs from 50 to 80. Nothing holds up the third, which is on another stream.
	testkit.Equal(t, []int64{50 * us, 30 * us, 45 * us}, Values(series.Kept, Elapsed))
	want := [MetricCount]int64{
		Wall: 10 * us, Busy: 27 * us, Span: 30 * us, Kernel: 20 * us, Memcpy: 7 * us, Elapsed: 30 * us,
	}
	testkit.Equal(t, want, series.Kept[1].Values)
	testkit.Equal(t, 5*us, series.Kept[0].Values[CPUOnly])
}

func TestElapsedIsUnknownIfAllLaunchedWorkIsLost(t *testing.T) {
	const twice = "range s 0 10\nrange s 10 20\n"
	testkit.Equal(t, Known{Wall: true, Elapsed: true, Period: true}, find(t, twice, loop.Options{}).Known)
	lost := find(t, twice+"call cudaLaunchKernel 1 2 id=1", loop.Options{})
	testkit.Equal(t, Wall, lost.Own())
	testkit.Equal(t, 0, lost.Sample(Elapsed).N)
}

func TestOnlyWorkThatHoldsARangeUpIsTakenOff(t *testing.T) {
	// A copy runs on stream 9 until 100, and the range is open from 10 to 20.
	earlier := modeltest.Launch(0, "memcpy 1 100 stream=9") + "range r 10 20\n"
	for name, c := range map[string]struct {
		script string
		want   int64
	}{
		"work beside it":           {modeltest.Launch(15, "kernel 16 30"), 20},
		"no work":                  {"", 10},
		"work behind it":           {modeltest.Launch(15, "kernel 105 130 stream=9"), 30},
		"work that waits for it":   {modeltest.Launch(15, "kernel 105 130"), 30},
		"a thread that waits":      {"call cudaStreamSynchronize 11 18" + modeltest.Launch(18, "kernel 19 25"), 8},
		"a short kernel behind it": {modeltest.Launch(15, "kernel 100 102 stream=9"), 10},
	} {
		got := NewTimer(modeltest.Of(t, earlier+c.script)).Measure(0).Values[Elapsed]
		if got != c.want*us {
			t.Errorf("%s: %d ns, want %d µs", name, got, c.want)
		}
	}
}

func TestARangeWhoseWorkAnotherThreadLaunches(t *testing.T) {
	work := modeltest.Launch(1, "kernel 2 50", "tid=2") + modeltest.Launch(11, "kernel 50 90", "tid=2")
	for line, want := range map[string]int64{
		"range solve 10 20":            40, // on the main thread, which launches nothing
		"range train_step 10 20 tid=3": 40,
		"range load 10 20 tid=3":       10,
	} {
		testkit.Equal(t, want*us, NewTimer(modeltest.Of(t, work+line)).Measure(0).Values[Elapsed])
	}
}

func TestAKernelsStepOwnsAllThatItsProcessLaunches(t *testing.T) {
	series := find(t, modeltest.Repeat(3, 100, `call cudaLaunchKernel @0 @1 id=1#
		kernel @10 @40 id=1#
		call cudaMemcpyAsync @5 @6 id=2# tid=2
		memcpy @30 @60 id=2# stream=9`), loop.Options{})
	want := [MetricCount]int64{
		Wall: 100 * us, Busy: 50 * us, Span: 50 * us, Kernel: 30 * us, Memcpy: 30 * us, CPUOnly: 50 * us,
		Elapsed: 100 * us, Period: 100 * us,
	}
	testkit.Equal(t, want, series.Kept[1].Values)
	testkit.Equal(t, []int64{100 * us, 100 * us}, Values(series.Kept, Period))
	testkit.Near(t, 0.5, series.BusyShare())
}

func TestSkippingIsPerProcess(t *testing.T) {
	script := stepsOf(500, 100, 100, 100) + "range step 0 1 pid=2\nrange step 1 2 pid=2\nrange step 3 - pid=2"
	for skip, want := range map[int][]int{0: {0, 6}, 1: {2, 4}, 3: {5, 1}} {
		series := find(t, script, loop.Options{Skip: loop.Skip{N: skip}})
		testkit.Equal(t, want, []int{len(series.Skipped), len(series.Kept)})
		testkit.Equal(t, 1, series.Partial)
	}
}

func TestAnOutlierNamesThePartThatMoved(t *testing.T) {
	// The last step copies for 60 µs more, which is all of its excess. The floor of 5% of a period lets 540 pass.
	script := stepsOf(500, 540, 500, 440, 500, 500, 500) + modeltest.Launch(6002, "memcpy 6500 6560")
	want := []*Outlier{3: {Metric: Kernel, By: -60 * us}, 6: {Metric: Memcpy, By: 60 * us, Ops: 1}}
	testkit.Equal(t, want, find(t, script, loop.Options{}).Outliers())
	testkit.Equal(t, make([]*Outlier, 4), find(t, stepsOf(100, 100, 100, 900), loop.Options{}).Outliers())
}

func TestAPauseBetweenRangesIsAnOutlier(t *testing.T) {
	script := modeltest.Repeat(5, 100, "range step @0 @10") + "range step 900 910"
	want := []*Outlier{4: {Metric: Period, By: 400 * us}, 5: nil}
	testkit.Equal(t, want, find(t, script, loop.Options{}).Outliers())
}

func TestIntervalOfTheMedian(t *testing.T) {
	// Of 10 values, fewer than 2 lie below the median with a chance of 11/1024, and fewer than 3 with 56/1024.
	low, high := Interval(sample.Of([]int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}))
	testkit.Equal(t, []float64{2, 9}, []float64{low, high})
	low, _ = Interval(sample.Of([]int64{1, 2, 3, 4, 5}))
	testkit.Equal(t, math.Inf(-1), low)
}
