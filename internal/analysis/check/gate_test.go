package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestGate(t *testing.T) {
	const (
		busy      = "call cudaLaunchKernel 0 1 id=1\nkernel 1 5000 id=1"
		idling    = "kernel 0 1000\nkernel 9000 10000"
		onlyCalls = "call cudaLaunchKernel 0 1 id=1"
	)
	for name, c := range map[string]struct {
		gate   Gate
		script string
		want   Outcome
	}{
		"a named finding":   {Gate{"gpu-idle", "polling"}, idling, Outcome{Failed: []string{"gpu-idle"}}},
		"any finding":       {Gate{Any}, idling, Outcome{Failed: []string{"gpu-idle"}}},
		"another's finding": {Gate{"transfer-bound"}, idling, Outcome{}},
		"some unchecked": {Gate{Any}, busy, Outcome{
			Unchecked: []string{"empty-range", "closed-early", "small-grids"},
			Lacking:   []string{"NVTX ranges", "a description of the GPU"},
		}},
		"all unchecked": {Gate{"sync-loop", "polling"}, idling, Outcome{
			Unchecked: []string{"sync-loop", "polling"},
			Lacking:   []string{"launch calls", "CUDA calls"},
			Untested:  true,
		}},
		"no communication": {Gate{"peer-wait"}, busy, Outcome{
			Unchecked: []string{"peer-wait"},
			Lacking:   []string{"traced communication"},
			Untested:  true,
		}},
		"one rank of a job": {Gate{"peer-wait"}, "kernel 0 5000 nccl=1", Outcome{
			Unchecked: []string{"peer-wait"},
			Lacking:   []string{"the exports of all ranks"},
			Untested:  true,
		}},
		"a rule that needs no op": {Gate{"polling"}, onlyCalls, Outcome{}},
		"CUDA not traced": {Gate{"gpu-unused", "gpu-idle"}, "range a 0 1", Outcome{
			Unchecked: []string{"gpu-unused", "gpu-idle"},
			Lacking:   []string{"a trace of CUDA", "GPU work"},
			Untested:  true,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := modeltest.Of(t, c.script)
			testkit.Equal(t, c.want, c.gate.Judge(reportOf(t, m)))
		})
	}
}

func TestAnyNeedsASelectedOp(t *testing.T) {
	m := modeltest.With(t, from(100), "call cudaLaunchKernel 0 1 id=1\nkernel 1 50 id=1\ncall cudaFree 200 210")
	testkit.Equal(t, true, Gate{Any}.Judge(reportOf(t, m)).Untested)
	testkit.Equal(t, "", polling.lacks(m))
}

func TestAFailedCodeIsListedOnce(t *testing.T) {
	found := []Finding{{Code: "empty-range"}, {Code: "polling"}, {Code: "empty-range"}}
	testkit.Equal(t, Outcome{Failed: []string{"empty-range", "polling"}}, Gate{Any}.Judge(&Report{Findings: found}))
}
