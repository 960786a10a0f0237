package util

import (
	"math"
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

func span(start, end int64) interval.Span { return interval.Span{Start: start * us, End: end * us} }

// Kernels cover 0 to 30, and a copy extends that to 45. A graph and a memset add 20 and 5.
const mixed = `
	kernel 0 20
	kernel 10 30 stream=8
	memcpy 20 45
	graph 60 80
	memset 95 100`

func TestUsageIsUnions(t *testing.T) {
	gpu := GPUs(modeltest.Of(t, mixed), model.MergeNone)[0]
	testkit.Equal(t, Usage{
		Span: span(0, 100), Observed: 100 * us, Busy: 70 * us, Kernel: 30 * us, Copy: 25 * us, Graph: 20 * us,
	}, gpu.In(interval.Always))
	testkit.Equal(t, Usage{
		Span: span(25, 70), Observed: 45 * us, Busy: 30 * us, Kernel: 5 * us, Copy: 20 * us, Graph: 10 * us,
	}, gpu.In(span(25, 70)))
}

func TestOnlySelectedTimeIsObserved(t *testing.T) {
	window := model.Selection{From: new(int64(40 * us)), To: new(int64(65 * us))}
	gpu := GPUs(modeltest.With(t, model.Options{Selection: window}, mixed), model.MergeNone)[0]
	testkit.Equal(t, Usage{
		Span: span(40, 65), Observed: 25 * us, Busy: 10 * us, Copy: 5 * us, Graph: 5 * us,
	}, gpu.In(interval.Always))
}

// The example on type Windows, 100 µs later.
const twoGPUs = "kernel 100 130\nkernel 124 143 device=1"

func TestWindowsCountFromTheEarliestOp(t *testing.T) {
	windows := NewWindows(GPUs(modeltest.Of(t, twoGPUs), model.MergeNone), 10*us)
	spans := map[int32][]interval.Span{}
	for i := range windows.Len() {
		gpu, usage := windows.At(i)
		spans[gpu.Members[0]] = append(spans[gpu.Members[0]], usage.Span)
		testkit.Equal(t, usage.Len(), usage.Kernel)
	}
	testkit.Equal(t, map[int32][]interval.Span{
		0: {span(100, 110), span(110, 120), span(120, 130)},
		1: {span(124, 130), span(130, 140), span(140, 143)},
	}, spans)
	testkit.Equal(t, 0, NewWindows(nil, 10).Len())
}

func TestTheWidestWindowHoldsAll(t *testing.T) {
	_, usage := NewWindows(GPUs(modeltest.Of(t, twoGPUs), model.MergeNone), math.MaxInt64).At(1)
	testkit.Equal(t, span(124, 143), usage.Span)
}

func TestWidth(t *testing.T) {
	gpus := GPUs(modeltest.Of(t, twoGPUs), model.MergeNone)
	for options, want := range map[Options]int64{
		{}:                      0,
		{Window: 7, Windows: 2}: 7,
		{Windows: 2}:            21_500,
		{Windows: 3}:            14_334, // 43,000 / 3, rounded up
		{Windows: 1e6}:          1,
	} {
		testkit.Equal(t, want, options.Width(gpus))
	}
}

func TestAddKeepsEveryTerm(t *testing.T) {
	sum := Usage{Span: span(0, 1), Observed: 1, Busy: 2, Kernel: 3, Copy: 4, Graph: 5}
	sum.Add(&Usage{Span: span(5, 6), Observed: 10, Busy: 20, Kernel: 30, Copy: 40, Graph: 50})
	testkit.Equal(t, Usage{Span: span(0, 1), Observed: 11, Busy: 22, Kernel: 33, Copy: 44, Graph: 55}, sum)
}

func TestMostlyCopiesMeansUnderHalfCompute(t *testing.T) {
	testkit.Equal(t, true, (&Usage{Busy: 100, Kernel: 30, Graph: 19}).MostlyCopies())
	testkit.Equal(t, false, (&Usage{Busy: 100, Kernel: 30, Graph: 20}).MostlyCopies())
}
