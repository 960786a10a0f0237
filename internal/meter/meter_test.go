package meter

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

// sixKernels is the example of doc.go.
func sixKernels() string {
	script := "range r 2 6\nrange r 4 7"
	for i, ran := range []string{"10 20", "20 30", "25 40", "40 45", "50 60", "60 62"} {
		script += modeltest.Launch(i+1, "kernel "+ran)
	}
	return script
}

func TestAnInstanceOwnsARunOfItsLane(t *testing.T) {
	w := New(modeltest.Of(t, sixKernels()))
	in := w.Instance(0)
	testkit.Equal(
		t,
		[]int64{4, 40 * us, 35 * us, 40 * us, 35 * us},
		[]int64{in.Ops, in.Sum(), in.Busy, in.Span, in.SpanBusy},
	)
	testkit.Equal(t, interval.Span{Start: 20 * us, End: 60 * us}, in.Extent)
	testkit.Equal(t, []int32{1, 2, 3, 4}, w.Ops(0))
	testkit.Equal(t, []int32{1, 5}, w.Owned(0))
}

func TestARowCountsWhatItsInstancesShareOnce(t *testing.T) {
	row := ByName(modeltest.Of(t, sixKernels()))[0]
	// The second instance adds position 5, and the microsecond from 6 to 7.
	want := []int64{2, 5, 42 * us, 37 * us, 42 * us, 5 * us}
	testkit.Equal(t, want, []int64{row.Count, row.Ops, row.Sum(), row.Busy, row.Span, row.Wall})
}

func TestSpansAreAddedOverGPUs(t *testing.T) {
	m := modeltest.Of(t, "range r 0 5"+
		modeltest.Launch(1, "kernel 10 12")+
		modeltest.Launch(2, "kernel 17 20")+
		modeltest.Launch(3, "kernel 10 30 device=1")+
		modeltest.Launch(6, "kernel 13 14"))
	in := New(m).Instance(0)
	// GPU 0's span is 10 long. It holds 5 of the range's work, and 1 of the kernel that was launched afterwards.
	testkit.Equal(t, []int64{(10 + 20) * us, (6 + 20) * us}, []int64{in.Span, in.SpanBusy})
}

func TestWallTimeIsDividedByWaitingAndRunning(t *testing.T) {
	// The kernel runs from 10 to 40, and the thread waits from 30 to 45.
	m := modeltest.Of(t, "range r 0 100\ncall cudaDeviceSynchronize 30 45"+modeltest.Launch(1, "kernel 10 40"))
	in := New(m).Instance(0)
	testkit.Equal(
		t,
		[]int64{30 * us, 15 * us, 10 * us, 65 * us},
		[]int64{in.Running, in.Waiting, in.Both, in.CPUOnly()},
	)
}

func TestHelpersLendAndOtherThreadsOnlyReach(t *testing.T) {
	m := modeltest.Of(t, "range r 0 100\nthread 2 pt_autograd_0\ncall cudaLaunchKernel 9 10 id=99"+
		modeltest.Launch(1, "kernel 10 11")+
		modeltest.Launch(2, "kernel 20 22", "tid=2")+
		modeltest.Launch(3, "kernel 30 34", "tid=3")+
		modeltest.Launch(4, "kernel 40 48 device=1"))
	in := New(m).Instance(0)
	testkit.Equal(
		t,
		[]int64{11 * us, 2 * us, 15 * us, 1, 8 * us},
		[]int64{in.Sum(), in.Lent, in.Reach, in.Lost, in.MostBusy},
	)
}

// Runs of hundreds of ops use the marks and the segment tree, which short ones never reach.
func TestLongRunsAgreeWithVisitingEachOp(t *testing.T) {
	const kernels = 700
	var script strings.Builder
	for i := range kernels {
		start := 1000 + 10*i
		length := []int{4, 14, 25, 3, 9}[i*i%5]
		thread := 1 + i%37/36 // now and then another lane's op is in the chain
		op := fmt.Sprintf("kernel %d %d", start, start+length)
		script.WriteString(modeltest.Launch(i, op, fmt.Sprint("tid=", thread)))
		if i%9 == 0 {
			fmt.Fprintf(&script, "range r%d %d %d\n", i, i, i+60+i*7%300)
		}
	}
	m := modeltest.Of(t, script.String())
	w := New(m)
	for i := range m.Ranges.Len() {
		var spans []interval.Span
		var sum int64
		for op := range m.Trace.Ops {
			at := m.Launch(op)
			if at.Thread == m.Ranges.At(i).Thread() && m.Ranges.At(i).Start <= at.Time && at.Time < m.Ranges.At(i).End {
				spans = append(spans, model.OpSpan(&m.Trace.Ops[op]))
				sum += spans[len(spans)-1].Len()
			}
		}
		union := interval.Union(slices.Clone(spans))
		in := w.Instance(i)
		testkit.Equal(t, []int64{int64(len(spans)), sum, union.Len()}, []int64{in.Ops, in.Sum(), in.Busy})
		testkit.Equal(t, union[0].Hull(union[len(union)-1]), in.Extent)
	}
}

// The sample meets GPUs 0 and 2, and misses GPU 1, which was used second.
func TestProjectionsAreInTheOrderOfTheGPUsFirstOps(t *testing.T) {
	script := "range all 0 1000"
	for i := range sampleStride + 1 {
		script += modeltest.Launch(2*i, fmt.Sprintf("kernel %d %d device=%d", 2*i+1, 2*i+2, min(i, 2)))
	}
	var gpus []int32
	for _, p := range New(modeltest.Of(t, script)).Project(0) {
		gpus = append(gpus, p.GPU)
	}
	testkit.Equal(t, []int32{0, 1, 2}, gpus)
}

func TestRowsAreDealtLargestFirstToTheIdlestWorker(t *testing.T) {
	// The lone row goes to worker 0. Then 9 goes to worker 1, and 5 and 3 to worker 0, which has 1 and then 6.
	d := deal([]int32{3, 9, 1, 5}, 2)
	testkit.Equal(t, [][]int32{{3, 0}, {1}}, d.sharedRows)
	testkit.Equal(t, []int32{1, 0, lone, 0}, d.slotOf)
}

func trainingRun(b *testing.B) *trace.Trace {
	path := filepath.Join(b.TempDir(), "run.sqlite")
	testkit.Must(b, fixtures.Training{Steps: 2000, Operators: true}.Write(path))
	t, err := trace.Read(b.Context(), path, trace.Options{Fold: framework.CutSuffixes, PackRanges: true})
	testkit.Must(b, err)
	return t
}

// BenchmarkByName includes laying out the lanes, which a model does once.
func BenchmarkByName(b *testing.B) {
	t := trainingRun(b)
	for b.Loop() {
		m, _ := prepare.Model(t, prepare.Options{})
		ByName(m)
	}
}

// BenchmarkManyLanes has 200 launching threads, for which a range asks what the others launched: see mostLanesAsked.
func BenchmarkManyLanes(b *testing.B) {
	var script strings.Builder
	for i := range 20_000 {
		thread := fmt.Sprint("tid=", 1+i%200)
		fmt.Fprintf(&script, "range r %d %d %s", 3*i, 3*i+2, thread)
		script.WriteString(modeltest.Launch(3*i, fmt.Sprintf("kernel %d %d", 3*i+1, 3*i+2), thread))
	}
	facts := modeltest.Of(b, script.String()).Facts
	for b.Loop() {
		ByName(facts.Unselected())
	}
}

func BenchmarkInstance(b *testing.B) {
	m, _ := prepare.Model(trainingRun(b), prepare.Options{})
	w := New(m)
	for i := 0; b.Loop(); i++ {
		w.Instance(i % m.Ranges.Len())
	}
}

func TestReachIsTheSameForFewLanesAndMany(t *testing.T) {
	for _, threads := range []int{2, mostLanesAsked + 2} {
		// The range is open for launches 10 to 109, each of a kernel of 3 µs, and launches none itself.
		script := "range watch 100 1100 tid=99\n"
		for i := range 150 {
			script += fmt.Sprintf("call cudaLaunchKernel %d %[1]d id=%d tid=%d\n", 10*i, i+1, 1+i%threads)
			script += fmt.Sprintf("kernel %d %d id=%d\n", 10*i+1, 10*i+4, i+1)
		}
		usage := New(modeltest.Of(t, script)).Instance(0)
		testkit.Equal(t, []int64{0, 300 * modeltest.Micro}, []int64{usage.Sum(), usage.Reach})
	}
}

// The second instance owns its kernel afresh, but the first has already reached it.
func TestARowReachesALaunchOnceThoughTwoThreadsHaveInstances(t *testing.T) {
	m := modeltest.Of(t, "range r 0 10\nrange r 5 20 tid=2\nrange r 30 40"+
		modeltest.Launch(1, "kernel 100 101")+
		modeltest.Launch(6, "kernel 110 112", "tid=2")+
		modeltest.Launch(15, "kernel 120 124")+
		modeltest.Launch(31, "kernel 130 138")+
		modeltest.Launch(35, "kernel 140 156", "tid=2"))
	row := ByName(m)[0]
	testkit.Equal(t, []int64{(1 + 2 + 8) * us, (1 + 2 + 4 + 8 + 16) * us}, []int64{row.Sum(), row.Reach})
}

// A graph's nodes share one launch, and a chain of overlaps can reach from the last of them into the next graph.
func TestOverlapsAmongOpsOfOneLaunch(t *testing.T) {
	const graphs, nodes = 40, 10
	script := "range some 5 35\n"
	for graph := range graphs {
		script += fmt.Sprintf("call cudaGraphLaunch %d %[1]d id=%d\n", graph, graph+1)
		for node := range nodes {
			start := 100 + 10*(graph*nodes+node)
			length := 5
			if node%3 == 0 {
				length = 12 // so it reaches 2 into the next node
			}
			script += fmt.Sprintf("kernel %d %d id=%d\n", start, start+length, graph+1)
		}
	}
	in := New(modeltest.Of(t, script)).Instance(0)
	// Each of the 30 graphs has four long nodes and six short ones. All long ones but the very last lose 2.
	const sum = 30 * (4*12 + 6*5)
	testkit.Equal(t, []int64{sum * us, (sum - 2*(30*4-1)) * us}, []int64{in.Sum(), in.Busy})
}

func TestASkippedRowStaysEmpty(t *testing.T) {
	m := modeltest.Of(t, "range skipped 0 9\nrange skipped 0 8\nrange kept 1 5"+modeltest.Launch(2, "kernel 10 13"))
	usages := Measure(m, Rows{Count: 2, Skipped: []bool{true, false}})
	testkit.Equal(t, Usage{}, usages[0])
	testkit.Equal(t, 3*us, usages[1].Busy)
}
