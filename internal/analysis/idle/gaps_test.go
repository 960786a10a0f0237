package idle

import (
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

// from selects the time from that many µs on.
func from(start int64) model.Options {
	return model.Options{Selection: model.Selection{From: new(start * us)}}
}

// twoGaps has gaps from 30 to 50 and from 70 to 100. Op 1 ends before op 0, and op 3 was launched before op 2.
const twoGaps = `
	gpu 0 A100
	range load 0 42
	range step 42 130
	call cudaLaunchKernel 4 5 id=1
	kernel 10 30 id=1
	call cudaLaunchKernel 6 7 id=2
	kernel 15 20 id=2
	call cudaLaunchKernel 44 45 id=4
	call cudaLaunchKernel 46 49 id=3
	kernel 50 60 id=3
	kernel 50 70 id=4
	memcpy 100 110 kind=11`

func TestTheAccountOfAGPU(t *testing.T) {
	report := Analyse(modeltest.Of(t, twoGaps), Options{MinGap: 30 * us, Evidence: true})
	gpu := report.GPUs[0]
	testkit.Equal(t, 30*us, gpu.Evidence.Migrations)
	gpu.Evidence = nil
	testkit.Equal(t, GPU{
		Members: []int32{0}, PIDs: []int64{1}, Model: "A100",
		Start: 10 * us, End: 110 * us, Busy: 50 * us, Idle: 50 * us,
		Gaps: 2, ListedGaps: 1, Listed: 30 * us,
		Before: 10 * us, After: 20 * us,
		Causes: Causes{Host: 14 * us, Launch: 1 * us, Queued: 5 * us, Unknown: 30 * us},
	}, gpu)
}

func TestGapsAndWhereTheProgramWas(t *testing.T) {
	report := Analyse(modeltest.Of(t, twoGaps), Options{ByRange: true})
	load := &trace.Label{Name: "load"}
	testkit.Equal(t, []Gap{
		{Start: 70 * us, Duration: 30 * us, Causes: Causes{Unknown: 30 * us}, Previous: 3, Next: 4, NextShape: 1},
		{
			Start: 30 * us, Duration: 20 * us, Range: load, Previous: 0, Next: 3, Held: 15 * us,
			Causes: Causes{Host: 14 * us, Launch: 1 * us, Queued: 5 * us},
		},
	}, report.Gaps)
	testkit.Equal(t, []Place{
		{nil, Causes{Unknown: 30 * us}},
		{load, Causes{Host: 12 * us}},
		{&trace.Label{Name: "step"}, Causes{Host: 2 * us, Launch: 1 * us, Queued: 5 * us}},
	}, report.Ranges)
}

func TestASelectionClipsAGap(t *testing.T) {
	gpu := onlyGPU(t, modeltest.With(t, from(43), twoGaps))
	testkit.Equal(t, Causes{Host: 1 * us, Launch: 1 * us, Queued: 5 * us, Unknown: 30 * us}, gpu.Causes)
	testkit.Equal(t, []int64{43 * us, 30 * us, 0}, []int64{gpu.Start, gpu.Busy, gpu.Before})
}

func TestAGapAfterTheLaunchGoesToTheOpsOwner(t *testing.T) {
	report := Analyse(modeltest.Of(t, `
		range owner 0 5
		range later 5 300
		call cudaLaunchKernel 1 2 id=1
		kernel 3 10 id=1
		call cudaLaunchKernel 3 4 id=2
		kernel 110 120 id=2
		call cudaLaunchKernel 4 5 id=3
		kernel 221 230 id=3`), Options{ByRange: true, Evidence: true})
	testkit.Equal(t, []Place{{&trace.Label{Name: "owner"}, Causes{Queued: 201 * us}}}, report.Ranges)
	testkit.Equal(t, 101*us, report.GPUs[0].Evidence.LongQueued) // a gap of 100 may still be latency
}

func TestMergedProcessesFillEachOthersGaps(t *testing.T) {
	m := modeltest.Of(t, "kernel 0 10\nkernel 50 60\nkernel 5 35 pid=2")
	testkit.Equal(t, 40*us, Analyse(m, Options{}).GPUs[0].Idle)
	merged := Analyse(m, Options{MergeProcesses: true}).GPUs
	testkit.Equal(t, 1, len(merged))
	testkit.Equal(t, []int64{1, 2}, merged[0].PIDs)
	testkit.Equal(t, []int64{45 * us, 15 * us}, []int64{merged[0].Busy, merged[0].Idle})
}

func TestEachCauseTakesWhatTheEarlierOnesLeave(t *testing.T) {
	// All begin with the gap at 100, and each ends later than the one before it in blame order.
	gpu := onlyGPU(t, modeltest.Of(t, `
		kernel 90 100
		overhead 100 101
		module 100 103
		mpi MPI_Wait 100 106
		call cudaStreamSynchronize 100 110
		call cudaLaunchKernel 100 115 id=1
		kernel 300 310 id=1
		call cudaMalloc 100 121
		call cudaSetDevice 100 128
		os read 100 136
		sched 100 out
		sched 145 in
		call cudaLaunchKernel 155 155 id=2
		kernel 166 300 id=2`))
	testkit.Equal(t, Causes{
		Profiler: 1 * us, Load: 2 * us, MPI: 3 * us, Wait: 4 * us, Launch: 5 * us, Alloc: 6 * us,
		API: 7 * us, OS: 8 * us, OffCPU: 9 * us, Host: 10 * us, Queued: 11 * us,
	}, gpu.Causes)
}

func TestLongestCallTakesOverAQuarter(t *testing.T) {
	// The gap runs from 100 to 200, and its launch returns at 190.
	const gap = "kernel 0 100\ncall cudaLaunchKernel 189 190 id=1\nkernel 200 210 id=1\n"
	for calls, want := range map[string]string{
		"call cudaMalloc 0 126":                       "cudaMalloc",
		"call cudaMalloc 0 125":                       "",
		"call cudaMalloc 100 180 tid=2":               "",
		"os read 165 300":                             "",
		"call cudaMalloc 100 130\nos read 140 171":    "read",
		"call cudaFree 110 150\nmpi MPI_Send 110 150": "MPI_Send",
	} {
		m := modeltest.Of(t, gap+calls)
		if got := LongestCall(m.Facts, &Analyse(m, Options{}).Gaps[0]); got != want {
			t.Errorf("%s: %q, want %q", calls, got, want)
		}
	}
}

func TestLongestCallMayHaveBegunLongBeforeTheGap(t *testing.T) {
	// The wait goes on until 1,900. Meanwhile it makes a call of its own, and another thread makes 600.
	m := modeltest.Of(t, modeltest.Launch(0, "kernel 1 1000")+modeltest.Launch(1950, "kernel 2000 2010")+
		"call cudaDeviceSynchronize 5 1900\ncall cuCtxGetCurrent 6 7\n"+
		modeltest.Repeat(600, 1, "call cudaEventQuery @100 @101 tid=2"))
	testkit.Equal(t, "cudaDeviceSynchronize", LongestCall(m.Facts, &Analyse(m, Options{}).Gaps[0]))
}

func TestIdleTimeAddsUpOnTangledTraces(t *testing.T) {
	for seed := range uint64(10) {
		m := modeltest.Of(t, strings.Join(testkit.Tangled(seed), "\n"))
		report := Analyse(m, Options{ByRange: true})
		var byGPU, byGap, byRange Causes
		for _, gpu := range report.GPUs {
			testkit.Equal(t, m.Busy(gpu.Members[0]).Len(), gpu.Busy)
			testkit.Equal(t, gpu.Idle, gpu.Causes.Sum())
			byGPU.Add(&gpu.Causes)
		}
		for _, gap := range report.Gaps {
			byGap.Add(&gap.Causes)
		}
		for _, place := range report.Ranges {
			byRange.Add(&place.Causes)
		}
		testkit.Equal(t, byGPU, byGap)
		testkit.Equal(t, byGPU, byRange)
	}
}

func BenchmarkAnalyse(b *testing.B) {
	path := filepath.Join(b.TempDir(), "training.sqlite")
	testkit.Must(b, fixtures.Training{Steps: 200, Operators: true}.Write(path))
	var preparation prepare.Options
	loaded, err := trace.Read(b.Context(), path, trace.Options{Parts: EvidenceParts, Fold: preparation.FoldOnLoad()})
	testkit.Must(b, err)
	options := Options{MinGap: DefaultThreshold, MinWait: DefaultThreshold, ByRange: true, Evidence: true}
	b.ReportAllocs()
	for b.Loop() {
		// A model remembers what was derived from it, so each round needs a new one.
		m, err := prepare.Model(loaded, preparation)
		testkit.Must(b, err)
		if len(Analyse(m, options).Gaps) == 0 {
			b.Fatal("the slow loader left no gap")
		}
	}
}

// BenchmarkLongestCall takes the gaps in no order of time, as a list by length has them.
func BenchmarkLongestCall(b *testing.B) {
	m := modeltest.OfTraining(b, fixtures.Training{Steps: 20_000})
	gaps := Analyse(m, Options{MinWait: Never}).Gaps
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(gaps), reflect.Swapper(gaps))
	for b.Loop() {
		for i := range gaps {
			LongestCall(m.Facts, &gaps[i])
		}
	}
}
