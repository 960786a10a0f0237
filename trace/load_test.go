package trace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/testkit"
)

// cutCounters is a Fold that removes what PyTorch appends to a name.
func cutCounters(name []byte) []byte {
	folded, _, _ := bytes.Cut(name, []byte(", "))
	return folded
}

func TestLimits(t *testing.T) {
	path := testkit.Export(t, sample)
	for want, options := range map[LimitError]Options{
		{Events: true, Limit: 3}: {MaxEvents: 3},
		{Limit: 100}:             {MaxNameBytes: 100},
	} {
		_, err := Read(t.Context(), path, options)
		var limit *LimitError
		if !errors.As(err, &limit) || *limit != want {
			t.Errorf("got %v, want %v", err, &want)
		}
	}
}

func TestCancelledLoadFails(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, testkit.Export(t, sample), Options{}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestIDsDoNotDependOnTheOrderOfRows(t *testing.T) {
	loaded := readScript(t, `
		thread 640 worker
		range main 0 - type=39 tid=512
		range ignored 0 - type=39 tid=640
		call f 1 2 tid=907
		call f 3 4 tid=512
		call f 5 6 tid=640
		alloc 1 16 pid=0`)
	same(t, []Process{{PID: 0, Host: 1}, {PID: 1, Host: 1}}, loaded.Processes)
	same(t, []Thread{
		{Process: 1, TID: 512, Name: "main"},
		{Process: 1, TID: 640, Name: "worker"},
		{Process: 1, TID: 907},
	}, loaded.Threads)
	same(t, []int32{2, 0, 1}, []int32{loaded.Calls[0].Thread, loaded.Calls[1].Thread, loaded.Calls[2].Thread})
}

func TestOpsAreLinkedToLaunches(t *testing.T) {
	loaded := readScript(t, `
		call cudaLaunchKernel 0 1 id=7 pid=2
		call cudaLaunchKernel 1 4 id=7
		call cuLaunchKernel 2 3 id=7
		call cudaMemsetAsync 5 6 id=8
		call cudaLaunchKernel 7 8 id=9
		call cudaGetDevice 9 10 id=0
		kernel 10 20 id=7
		memset 21 21 id=8
		memcpy 22 23 id=0
		kernel 24 25 id=10`)
	var launches []int32
	for _, op := range loaded.Ops {
		launches = append(launches, op.Launch)
	}
	same(t, []int32{1, noCall, noCall}, launches)

	var launched, recorded []int
	for i, call := range loaded.Calls {
		if call.Launched() {
			launched = append(launched, i)
		}
		if call.Recorded() {
			recorded = append(recorded, i)
		}
	}
	same(t, []int{1}, launched)
	same(t, []int{1, 2, 3, 5}, recorded)
	same(t, 1, loaded.Dropped)
}

func TestShapesHaveDetailsOnlyIfAsked(t *testing.T) {
	path := testkit.Export(t, "kernel 1 2 name=gemm<float> stream=9 grid=4\nmemcpy 3 4 bytes=-5 kind=2 src=2 dst=99")
	for parts, want := range map[Parts]string{
		always:    "gemm -1 [-1 -1 -1]",
		FullNames: "gemm<float>(float *) -1 [-1 -1 -1]",
		OpDetails: "gemm<float>(float *) 9 [4 1 1]",
	} {
		loaded, err := Read(t.Context(), path, Options{Parts: parts})
		testkit.Must(t, err)
		kernel := loaded.Shapes[0]
		same(t, want, fmt.Sprintf("%s %d %v", kernel.FullName, kernel.Stream, kernel.Grid))

		copied := loaded.Shapes[1]
		same(t, "[CUDA memcpy Device-to-Host]", copied.Name)
		same(t, [2]MemoryKind{Device, UnknownMemory}, [2]MemoryKind{copied.Source, copied.Destination})
		same(t, -1, copied.Bytes)
		same(t, 1, loaded.BadSizes)
	}
}

func TestEqualLabelsAreMerged(t *testing.T) {
	path := testkit.Export(t, `
		domain 1 MPI
		domain 3 MPI pid=2
		range "step, seq = 1" 1 2 registered=1
		range step 3 4
		range send 5 6 domain=1
		range send 7 8 domain=3 pid=2
		range "send, seq = 2" 9 10 domain=4
		range "send, x" 11 12`)
	loaded, err := Read(t.Context(), path, Options{Parts: MPICalls, Fold: cutCounters})
	testkit.Must(t, err)
	same(t, []Label{{"", "step"}, {"MPI", "send"}, {"domain 4", "send"}, {"", "send"}}, loaded.Labels)
	same(t, []bool{true, false, true, false}, loaded.Suffixed)
	var labels []int32
	for _, r := range loaded.Ranges {
		labels = append(labels, r.Label)
	}
	same(t, []int32{0, 0, 1, 1, 2, 3}, labels)
	same(t, []Call{{Start: 5000, End: 6000}, {Start: 7000, End: 8000, Thread: 1}}, loaded.MPICalls)
}

func TestOpenRangesEndWithTheTrace(t *testing.T) {
	loaded := readScript(t, `
		duration 8
		range closed 1 5 type=60 endtid=2
		range open 1 -
		range cut 2 8
		range backwards 4 3
		kernel 6 9`)
	same(t, []Range{
		{Start: 1000, End: 9000, Label: 1, bits: rangeUnclosed},
		{Start: 1000, End: 5000, Label: 0, bits: rangeStartEnd | rangeClosedElsewhere},
		{Start: 2000, End: 8000, Label: 2, bits: rangeUnclosed},
	}, loaded.Ranges)
	same(t, 1, loaded.Dropped)
}

func TestStalls(t *testing.T) {
	loaded := readScript(t, `
		overhead 1 2
		overhead 3 4 flush=1
		overhead 5 6 name=Unknown
		module 7 8
		module 9 10 type=8
		sched 12 in
		sched 11 out
		sched 13 out`)
	same(t, []Stall{
		{Start: 1000, End: 2000, Kind: ProfilerOverhead},
		{Start: 3000, End: 4000, Kind: BufferFlush},
		{Start: 7000, End: 8000, Kind: ModuleLoad},
		{Start: 11000, End: 12000, Kind: OffCPU},
	}, loaded.Stalls)
}

func TestChainOffsetIsFoundPerFile(t *testing.T) {
	const script = `
		call cudaMemcpy 0 10 id=1 class=67 chain=1
		call cudaMemcpy_v3020 1 9 id=1
		call cudaMemcpyAsync 20 30 id=2 class=67 chain=2
		call cudaMemcpyAsync_v3020 21 29 id=2
		frame %[1]d cudaMemcpy libcudart.so
		frame %[1]d first app
		frame %[2]d cudaMemcpyAsync libcudart.so
		frame %[2]d second app`
	for offset, want := range map[int][]string{
		-1: {"first", "second"},
		0:  {"first", "second"},
		1:  {"first", "second"},
		2:  nil, // too far: call 2 must not get the stack of call 1
	} {
		var callers []string
		for _, backtrace := range readScript(t, fmt.Sprintf(script, 1+offset, 2+offset)).Backtraces {
			callers = append(callers, backtrace.Frames[1].Function)
		}
		same(t, want, callers)
	}
}

func TestTablesThatAreNotReadAreNoted(t *testing.T) {
	path := testkit.Export(t, "kernel 1 2")
	testkit.Edit(t, path,
		"CREATE TABLE NVTX_EVENTS_V2 (x)",
		"CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL_COPY (x)",
		"CREATE TABLE CUPTI_ACTIVITY_KIND_JIT AS SELECT 1",
		"CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_HOST_NODE_AND_HOST_LAUNCH (x)")
	loaded := read(t, path)
	same(t, []string{"NVTX_EVENTS_V2"}, loaded.Unread)
	same(t, true, loaded.HasJIT)
	same(t, false, loaded.HasHostCallbacks)
}

// BenchmarkLoad loads about 200,000 ops, calls and ranges.
func BenchmarkLoad(b *testing.B) {
	path := filepath.Join(b.TempDir(), "training.sqlite")
	testkit.Must(b, fixtures.Training{Steps: 1700, Operators: true}.Write(path))
	file, err := Open(path)
	testkit.Must(b, err)
	defer file.Close()
	for _, c := range []struct {
		name  string
		parts Parts
	}{{"plain", 0}, {"everything", everything.Parts}} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(file.pages.Size())
			for b.Loop() {
				_, err := file.Load(b.Context(), Options{Parts: c.parts, Fold: cutCounters})
				testkit.Must(b, err)
			}
		})
	}
}
