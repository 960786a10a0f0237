package timeline

import (
	"fmt"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

func span(start, end int64) interval.Span { return interval.Span{Start: start * us, End: end * us} }

// drawn is a script in full detail, with a line for each lane, and the number of ranges that were left out.
func drawn(t *testing.T, limits Limits, script string) (lanes []string, hidden int) {
	t.Helper()
	m := modeltest.Of(t, script)
	layer := &Layer{Span: Extent(m)}
	picture := Draw(m, limits, Gaps(m, 0), layer)
	for i, lane := range picture.Lanes {
		line := fmt.Sprintf("%s | %s | %s |", lane.Group, lane.Title, lane.Class)
		for _, s := range layer.Tracks[i].Slices {
			line += fmt.Sprintf(" %s %d-%d", s.Name, s.Start/us, s.End/us)
		}
		lanes = append(lanes, line)
	}
	return lanes, picture.Hidden
}

func TestLanesGoByProcessThenThreadsThenGPUs(t *testing.T) {
	lanes, _ := drawn(t, DefaultLimits, `
		kernel 0 5 pid=2
		thread 1 main
		range side 0 9 tid=2
		range step 0 50
		range inner 10 20
		call cudaMemsetAsync 1 2 id=1
		memset 2 10 id=1
		call cudaLaunchKernel 11 12 id=2
		kernel 15 30 id=2
		graph 70 80`)
	testkit.Equal(t, []string{
		"Thread 1 main | ranges | range | step 0-50",
		"Thread 1 main | ranges | range | inner 10-20",
		"Thread 2 | ranges | range | side 0-9",
		"GPU 0 (pid 1) | projected | projection | step 2-30",
		"GPU 0 (pid 1) | projected | projection | inner 15-30",
		"GPU 0 (pid 1) | kernels | kernel | work 15-30",
		"GPU 0 (pid 1) | memsets | memset | [CUDA memset] 2-10",
		"GPU 0 (pid 1) | graphs | graph | [CUDA graph] 70-80",
		"GPU 0 (pid 1) | idle | gap | queued 10-15 unknown 30-70",
		"GPU 0 (pid 2) | kernels | kernel | work 0-5",
	}, lanes)
}

func TestLimitsHideRanges(t *testing.T) {
	// A, B and C are the example on depthFor. At the limit, the push/pop range does not look for a free row,
	// and D finds none. The other thread has fewer ranges.
	lanes, hidden := drawn(t, Limits{Threads: 1, Depth: 2}, `
		range A 0 20 type=60
		range B 10 40 type=60
		range pushed 22 24
		range C 30 50 type=60
		range D 35 60 type=60
		range E 50 60
		range other 0 60 tid=2`)
	testkit.Equal(t, []string{
		"Thread 1 | ranges | range | A 0-20 C 30-50 E 50-60",
		"Thread 1 | ranges | range | B 10-40",
	}, lanes)
	testkit.Equal(t, 3, hidden)
}

func TestTheBusiestStreamsGetLanes(t *testing.T) {
	// Stream 9 has 10 + 15 in two shapes, which beats the 20 of stream 7.
	const script = `
		kernel 0 20 name=a stream=7
		kernel 1 11 name=b stream=9
		kernel 2 17 name=c stream=9
		kernel 3 4 name=d stream=8`
	lanes, _ := drawn(t, Limits{Streams: 1}, script)
	testkit.Equal(t, []string{
		"GPU 0 | kernels, stream 9 | kernel | b 1-11 c 2-17",
		"GPU 0 | kernels, other streams | kernel | a 0-20 d 3-4",
	}, lanes)
	lanes, _ = drawn(t, Limits{}, script)
	testkit.Equal(t, []string{"GPU 0 | kernels | kernel | a 0-20 b 1-11 c 2-17 d 3-4"}, lanes)
	lanes, _ = drawn(t, Limits{Streams: 1}, "kernel 0 20")
	testkit.Equal(t, []string{"GPU 0 | kernels | kernel | work 0-20"}, lanes)
}

func TestWhatIsShortGoesIntoBins(t *testing.T) {
	layer := NewLayer(interval.Span{Start: 100, End: 138}, 4, 2) // 38 / 4 rounds up to bins of 10
	testkit.Equal(t, []int64{10, 20, 4}, []int64{layer.Bin, layer.Least, int64(layer.Bins())})
	add := func(start, end int64, cause idle.Cause) {
		layer.add(0, Slice{Span: interval.Span{Start: start, End: end}, Cause: cause}, true)
	}
	add(108, 123, idle.Host)   // 2, 10 and 3
	add(95, 103, idle.Wait)    // 3 inside the layer, which beats the 2
	add(112, 115, idle.Launch) // into a bin that is full
	add(124, 126, idle.OS)     // 2 more, which does not beat the 3
	add(130, 150, idle.MPI)    // just long enough
	add(138, 170, idle.API)    // outside
	track := layer.Tracks[0]
	testkit.Equal(t, []int64{5, 10, 5, 0}, track.Covered)
	testkit.Equal(t, []idle.Cause{idle.Wait, idle.Host, idle.Host, idle.Unknown}, track.Causes)
	testkit.Equal(t, []Slice{{Span: interval.Span{Start: 130, End: 150}, Cause: idle.MPI}}, track.Slices)
}

func TestALaneOutsideEveryLayerIsDropped(t *testing.T) {
	m := modeltest.Of(t, "range early 0 10\nkernel 20 30\nmemset 50 60")
	testkit.Equal(t, span(0, 60), Extent(m))
	first := &Layer{Span: span(10, 30)}
	second := &Layer{Span: span(50, 60)}
	picture := Draw(m, DefaultLimits, nil, first, second)
	testkit.Equal(t, 2, len(picture.Lanes))
	testkit.Equal(t, []Slice{{Span: span(20, 30), Name: "work"}}, first.Tracks[0].Slices)
	testkit.Equal(t, 0, len(first.Tracks[1].Slices)+len(second.Tracks[0].Slices))
	testkit.Equal(t, 1, second.Tracks[1].Slices[0].Index)
}

func TestGapsFromSomeLengthOn(t *testing.T) {
	m := modeltest.Of(t, "kernel 0 9\n"+modeltest.Repeat(2, 100, "kernel @0 @1 device=1\nkernel @10 @80 device=1"))
	gaps := Gaps(m, 10*us)
	testkit.Equal(t, []GPUGap{{Span: span(80, 100), GPU: 1, Cause: idle.Unknown, Facts: gaps[0].Facts}}, gaps)
	testkit.Equal(t, 20*us, gaps[0].Facts.Causes[idle.Unknown])
}

func TestSketch(t *testing.T) {
	// 6,000 µs make bins of 10. The first has 4 of a kernel, 3 of a gap, and the start of a long kernel.
	sketch := NewSketch(modeltest.Of(t, "kernel 0 4\nkernel 7 6000"), DefaultLimits)
	testkit.Equal(t, span(0, 6000), sketch.Window)
	var marks []string
	for _, mark := range sketch.Marks {
		marks = append(marks, fmt.Sprintf("%d %s %q %d-%d %g%%",
			mark.Row, mark.Lane.Title, mark.Name, mark.Start/us, mark.End/us, mark.Filled))
	}
	wantMarks := []string{`0 kernels "" 0-10 40%`, `0 kernels "work" 7-6000 100%`, `1 idle "unknown" 0-10 30%`}
	testkit.Equal(t, wantMarks, marks)
}

func TestOnlyALargeSketchLeavesOutGaps(t *testing.T) {
	// 192 ms make bins of 320 µs, of which a sixteenth is 20.
	testkit.Equal(t, 20*us, leastGap(span(0, 192_000), manyOps+1))
	testkit.Equal(t, 0, leastGap(span(0, 192_000), manyOps))
	testkit.Equal(t, 0, leastGap(span(0, 96_000), manyOps+1))
}

func TestTheCriticalPathHasALanePerResource(t *testing.T) {
	m := modeltest.Of(t, `range step 0 600
		call cudaLaunchKernel 0 10 id=1
		kernel 20 300 id=1
		call cudaDeviceSynchronize 10 300
		call cudaLaunchKernel 490 500 id=2
		kernel 500 600 id=2`)
	sketch := NewSketch(m, DefaultLimits)
	rows := sketch.rows()
	sketch.AddPath(replay.PathOf(m).In(0))
	var got []string
	for _, mark := range sketch.Marks {
		if mark.Lane.Class == Path {
			got = append(got, fmt.Sprint(mark.Row-rows, " ", mark.Lane.Title, " ", mark.Start/1000, mark.End/1000))
		}
	}
	testkit.Equal(t, []string{"0 GPU 20 300", "0 GPU 500 600", "1 host 0 10", "1 host 300 500"}, got)
}

func TestCallsHaveLanesUnderTheirThread(t *testing.T) {
	// The driver's call lies inside the runtime's, and the other thread only sleeps.
	lanes, _ := drawn(t, Limits{Threads: 4, Depth: 1, AllCalls: true}, `
		range step 0 50
		call cudaLaunchKernel_v7000 10 14 id=1
		call cuLaunchKernel 11 13
		kernel 15 30 id=1
		os read 20 40
		os poll 0 50 tid=2`)
	testkit.Equal(t, []string{
		"Thread 1 | ranges | range | step 0-50",
		"Thread 1 | CUDA calls | cuda | cudaLaunchKernel 10-14",
		"Thread 1 | OS calls | os | read 20-40",
	}, lanes[:3])
	testkit.Equal(t, "GPU 0 | projected | projection | step 15-30", lanes[3])
}
