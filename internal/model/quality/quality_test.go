package quality_test

import (
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

func TestWhichEmptyLaunchesAreLost(t *testing.T) {
	m := modeltest.Of(t, `call cudaLaunchKernel 0 1 id=1
		call cudaMemcpyAsync 2 3 id=2
		call cudaLaunchKernel 4 5 id=3 error=1
		call cudaStreamBeginCapture 6 7
		call cudaLaunchKernel 8 9 id=4
		call cudaStreamEndCapture 10 11
		call cudaLaunchKernel 12 13 id=5
		kernel 14 15 id=5
		call cudaLaunchKernel 16 17 id=6
		call cudaMemcpyAsync 18 19 id=7 pid=2`)
	losses := quality.AllLosses(m.Facts)
	// The failed call asked for nothing, and the other process's copy may have been empty.
	testkit.Equal(t, quality.Losses{Lost: []int32{0, 1, 7}, Captured: []int32{4}}, losses.Losses)
	testkit.Equal(t, []bool{true, false}, []bool{losses.Midway(0), losses.Midway(7)})
	start, found := losses.FirstBefore(6)
	if !found || start != 0 {
		t.Errorf("the losses before the recorded launch begin at %d (%v), want 0", start, found)
	}
	testkit.Equal(t, quality.BlindSpots{Lost: 2}, quality.BlindSpotsOf(m, 0))
}

func TestACopyAfterALostKernelIsLostToo(t *testing.T) {
	m := modeltest.Of(t, "call cudaLaunchKernel 0 1 id=1\ncall cudaMemcpyAsync 2 3 id=2")
	testkit.Equal(t, []int32{0, 1}, quality.AllLosses(m.Facts).Lost)
}

func TestSurvey(t *testing.T) {
	m := modeltest.Of(t, "kernel 0 3 id=77\ncall cudaGraphLaunch 40 41 id=1\ngraph 50 57 id=1\nkernel 0 1 pid=2"+
		modeltest.Launch(20, "kernel 18 30")+modeltest.Launch(35, "kernel 30 32"))
	want := &quality.Survey{
		Ops:        5,
		Orphans:    2,
		OrphanTime: 4 * us,
		Early:      2,
		Skew:       5 * us,
		Graphs:     1,
		GraphTime:  7 * us,
	}
	testkit.Equal(t, want, quality.SurveyOf(m), cmpopts.IgnoreUnexported(*want))
	testkit.Equal(t, quality.BlindSpots{Shared: true, WholeGraphs: true}, quality.BlindSpotsOf(m, 0))
}

func TestOnlyLaunchesDuringARangeAreMissed(t *testing.T) {
	m := modeltest.Of(t, "range r 10 20"+modeltest.Launch(11, "kernel 30 31")+
		modeltest.Launch(12, "kernel 40 43", "tid=2")+modeltest.Launch(20, "kernel 50 57", "tid=3"))
	want := quality.Missed{Ops: 1, Time: 3 * us, Threads: []bool{false, true, false}}
	testkit.Equal(t, want, quality.MissedByScope(m))
}
