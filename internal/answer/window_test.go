package answer

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/calls"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/analysis/util"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/testkit"
)

// localQuestions are all those whose Needs are Local, in their several forms.
var localQuestions = []Question{
	Ranges{},
	Ranges{View: ByInstance},
	Ranges{View: ByPath},
	Ranges{View: ByAnnotation, Split: ranges.Split{Payload: true}},
	Kernels{Options: kernels.Options{Naming: symbol.Distinct, ByRange: true}},
	Kernels{Options: kernels.Options{ByClass: true}},
	Kernels{Each: true},
	Transfers{},
	Util{},
	Util{Options: util.Options{Windows: 3}, MergeProcesses: true},
	Calls{},
	Calls{Options: calls.Options{OS: true}},
	everyGap,
	Idle{Options: idle.Options{MinGap: 1, MinWait: 1, MergeProcesses: true}},
}

var everyGap = Idle{Options: idle.Options{MinGap: 1, MinWait: 1, ByRange: true}, ByFunction: true, ShowsLists: true}

// inFull is every word and cell of an answer, and how many ops were loaded for it.
func inFull(
	t *testing.T, path string, settings session.Settings, q Question, needs session.Needs,
) (text string, ops int) {
	s := &session.Session{Context: t.Context(), Settings: settings}
	c, err := s.Load(path, needs)
	if err != nil {
		return err.Error(), 0
	}
	r, err := Ask(c, q)
	testkit.Must(t, err)
	var all strings.Builder
	fmt.Fprintln(&all, r.Headline, r.Lead, r.Warnings, r.Notes, r.Hints, r.UsageHints, r.BriefLead)
	for _, one := range r.Tables {
		fmt.Fprintln(&all, one.Name, one.IfEmpty, one.Quiet)
		for _, row := range one.Rows {
			fmt.Fprintln(&all, row.Cells)
			if one.Footnotes != nil {
				fmt.Fprintln(&all, one.Footnotes(row))
			}
		}
	}
	return all.String(), len(c.Trace.Ops)
}

// expectTheSame reports whether the window left any op out.
func expectTheSame(t *testing.T, path string, settings session.Settings, q Question) (saved bool) {
	t.Helper()
	needs := q.Needs()
	got, kept := inFull(t, path, settings, q, needs)
	needs.Local = false
	want, all := inFull(t, path, settings, q, needs)
	testkit.Equal(t, want, got)
	return kept < all
}

// randomWindow lies in some stretch, in whole microseconds so that events fall on its edges. One end may be open.
func randomWindow(r *rand.Rand, within interval.Span) session.Settings {
	const us = 1000
	settings := session.Defaults
	settings.Scope = model.Scopes[r.IntN(len(model.Scopes))]
	from := (within.Start + r.Int64N(within.Len())) / us * us
	to := from + us + r.Int64N(within.Len()/8)/us*us
	settings.Selection = model.Selection{From: &from, To: &to}
	switch r.IntN(10) {
	case 0:
		settings.Selection.From = nil
	case 1:
		settings.Selection.To = nil
	case 2:
		settings.Selection.Devices = []int64{0}
	}
	return settings
}

// oddities are what Tangled lacks: each makes the answer depend on something that may lie outside a window.
var oddities = []string{
	"range open %d -",
	"range lonely %d 1000 pid=3",
	"range \"autograd::engine::evaluate_function: X\" %d %[1]d tid=3",
	"range tagged %d 1000 payload=7",
	"range nothing 1000 %d",
	"call cudaStreamBeginCapture %d %[1]d id=9001",
	"call cudaStreamEndCapture %d %[1]d id=9002",
	"call cudaMemsetAsync %d %[1]d id=9003",
	"call cudaLaunchKernel %d %[1]d id=9004\nkernel 1400 1500 id=9004 name=late",
	"call cudaGraphLaunch %d %[1]d id=9005\nkernel 1010 1020 id=9005\nkernel 1100 1120 id=9005 stream=8",
	"call cudaLaunchKernel %d %[1]d id=0\nmemcpy 1200 1300 id=0",
	"call cudaMemcpy %d 1000 id=9006\nmemcpy 1000 1001 id=9006",
	"memcpy %d 1250",
	"call cudaLaunchKernel %d 2500 id=9007\nkernel 600 610 id=9007 name=slow",
	"os poll %d 1000",
	"mpi MPI_Allreduce %d 1000",
	"mpi MPI_Barrier 0 %d",
	"range load %d 1000 pid=4\nrange a 5 6 pid=5",
	"sample 1 %d\nsampled 1 spin app\n" + modeltest.Repeat(30, 33, "sample 10# @3\nsampled 10# f# app"),
	"domain 1 MPI\nrange MPI_Bcast %d %[1]d domain=1",
}

func TestAWindowGivesTheSameAnswer(t *testing.T) {
	const seeds, windows = 24, 5
	saved := 0
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 2))
		script := strings.Join(testkit.Tangled(seed), "\n")
		if seed%4 > 0 { // with a second thread that launches, the whole would be loaded
			script = strings.ReplaceAll(script, "tid=3", "tid=1")
		}
		for _, oddity := range oddities {
			if r.IntN(4) == 0 {
				script += "\n" + fmt.Sprintf(oddity, r.IntN(1000))
			}
		}
		path := testkit.Export(t, script)
		for range windows {
			settings := randomWindow(r, interval.Span{End: 1_100_000})
			for _, q := range []Question{Ranges{}, everyGap, localQuestions[r.IntN(len(localQuestions))]} {
				if expectTheSame(t, path, settings, q) {
					saved++
				}
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d differs", seed)
		}
	}
	if saved < seeds*windows {
		t.Errorf("only %d loads left anything out, so little was compared", saved)
	}
}

// Each of these rests on one event far from the window, which runs from 1,000 to 2,000 µs.
func TestAWindowKeepsWhatItDependsOn(t *testing.T) {
	// With so many calls elsewhere, the window is worth loading by itself.
	elsewhere := "thread 2 pt_autograd_0\n" + modeltest.Repeat(40, 10, "call cudaMalloc @0 @1")
	const helped = "range r 900 2100\ncall cudaLaunchKernel 1100 1101 id=1 tid=2\nkernel 1110 1120 id=1\n" +
		"call cudaLaunchKernel 1200 1201 id=2\nkernel 1210 1220 id=2\n"
	for name, script := range map[string]string{
		"a later launch shows that a loss is midway": `call cudaLaunchKernel 1100 1101 id=1
			call cudaLaunchKernel 4000 4001 id=2
			call cudaLaunchKernel 500 501 id=3
			kernel 510 520 id=3
			kernel 3000 3010
			kernel 4010 4020 id=2
			kernel 5000 5010`,
		"a late call ends an open range": "range open 1500 -\nkernel 1100 1200\ncall cudaFree 5000 5001",
		"the next op has no launch, and so the gap no range": `range r 900 2100
			kernel 500 510
			kernel 2510 2520
			call cudaLaunchKernel 3500 3501 id=3
			kernel 3510 3520 id=3`,
		"another thread launches more": helped + "kernel 0 1\nkernel 9000 9001\n" +
			modeltest.Repeat(3, 10, "call cudaLaunchKernel @500 @501 id=1# tid=3\nkernel @502 @503 id=1#") +
			"call cudaMemcpy 600 601 id=20 tid=3\nmemcpy 602 603 id=20",
	} {
		t.Run(name, func(t *testing.T) {
			expectTheSame(t, testkit.Export(t, elsewhere+script), secondMillisecond(), Ranges{})
		})
	}
}

// The window is the same. Its margins reach from 750 to 2,250 µs, and each event that matters lies beyond them.
func TestAWindowKeepsWhatIdleTimeAndCallsDependOn(t *testing.T) {
	launch := modeltest.Launch
	// These make the window worth loading, and are the first and last of their kinds, which are kept anyway.
	elsewhere := modeltest.Repeat(90, 1, "call cudaMalloc @0 @1") + "call cudaMalloc 0 1 tid=4" +
		launch(100, "kernel 110 120") + launch(120, "kernel 120 130 name=b") + launch(130, "memcpy 130 140") +
		launch(140, "kernel 140 150 device=1") + launch(9000, "kernel 9010 9020") +
		launch(9100, "kernel 9110 9120 device=1") + launch(9200, "kernel 9210 9220", "tid=4")
	lost := func(at int) string { return fmt.Sprintf("call cudaLaunchKernel %d %[1]d id=1\n", at) }
	for name, script := range map[string]string{
		"the op before the gap": launch(300, "kernel 600 610 name=b") + launch(500, "kernel 510 520"),
		"a launch between a lost one and the window": lost(200) + launch(300, "kernel 310 320 device=1") +
			launch(400, "kernel 410 420 device=1", "tid=4") + launch(1500, "kernel 1510 1520"),
		"a launch between a lost one and the next op's": launch(1200, "kernel 3000 3010 device=1") + lost(1300) +
			launch(4000, "kernel 4010 4020 device=1") + launch(5000, "kernel 5010 5020"),
		"the ops of a long wait": "call cudaDeviceSynchronize 1900 6000" + launch(3000, "kernel 3010 3020", "tid=4") +
			launch(4000, "kernel 4010 4020", "tid=4") + launch(5000, "kernel 5010 5020 name=b", "tid=4"),
		"an MPI call follows its thread's first launch": launch(200, "memcpy 210 220", "tid=4") +
			launch(230, "kernel 230 232") + "mpi MPI_Wait 235 1500 tid=4" + launch(300, "kernel 310 320", "tid=4"),
		"later launches are as slow as the first": modeltest.Repeat(4, 1500,
			"call cudaLaunchKernel @1200 @2400 id=7#\nkernel @2410 @2420 id=7# name=slow"),
		"a thread is off its CPU throughout": "sched 200 in\nsched 400 out\nsched 3000 in\nsched 4000 out",
		"a process lives on after its last op": launch(1100, "kernel 1110 1120", "pid=2") +
			"call cudaMalloc 100 101 pid=2\ncall cudaFree 5000 5001 pid=2",
	} {
		t.Run(name, func(t *testing.T) {
			path := testkit.Export(t, elsewhere+script)
			for _, q := range []Question{everyGap, Calls{}} {
				expectTheSame(t, path, secondMillisecond(), q)
			}
		})
	}
}

func secondMillisecond() session.Settings {
	settings := session.Defaults
	settings.Selection = model.Selection{From: new(int64(1_000_000)), To: new(int64(2_000_000))}
	return settings
}

func TestADataLoaderNeedsNoWholeLoad(t *testing.T) {
	script := modeltest.Repeat(100, 100,
		"range step @0 @90\ncall cudaLaunchKernel @1 @2 id=1#\nkernel @3 @50 id=1#\nrange decode @0 @70 pid=2")
	testkit.Equal(t, true, expectTheSame(t, testkit.Export(t, script), secondMillisecond(), Ranges{}))
}

func TestAWindowOfARealExportGivesTheSameAnswer(t *testing.T) {
	folder := testkit.RealExports(t)
	paths, err := filepath.Glob(filepath.Join(folder, "*.sqlite"))
	testkit.Must(t, err)
	r := rand.New(rand.NewPCG(1, 3))
	for _, path := range append(paths, filepath.Join(folder, "jobs", "overlapped", "rank1.sqlite")) {
		c, err := (&session.Session{Context: t.Context(), Settings: session.Defaults}).Load(path, session.Needs{})
		testkit.Must(t, err)
		ops := c.Trace.Ops
		if len(ops) == 0 {
			continue
		}
		for _, q := range []Question{Ranges{}, everyGap, localQuestions[r.IntN(len(localQuestions))]} {
			// Most of a capture's time may be start-up, so the window is put near an op.
			near := ops[r.IntN(len(ops))].Start - c.Origin
			length := max(ops[len(ops)-1].End-ops[0].Start, 1e6) / 4
			expectTheSame(t, path, randomWindow(r, interval.Span{Start: max(near-length/8, 0), End: near + length}), q)
		}
	}
}

func TestAWindowOfDatesLoadsTheWhole(t *testing.T) {
	const start = "1700000000000000000"
	script := "session " + start + "\norigin " + start + "\n" +
		modeltest.Repeat(40, 10, "range r @0 @9\ncall cudaLaunchKernel @1 @2 id=#\nkernel @3 @5 id=#")
	settings := session.Defaults
	settings.Selection = model.Selection{From: new(int64(100_000)), To: new(int64(120_000))}
	testkit.Equal(t, false, expectTheSame(t, testkit.Export(t, script), settings, Ranges{}))
}
