package calls

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
)

const us = modeltest.Micro

// The GPU runs from 10 to 100, from 120 to 130, and from 250 to 300.
const script = `
	call cudaLaunchKernel_v7000 0 15 id=1
	kernel 10 100 id=1
	call cudaStreamSynchronize 20 105
	call cudaMemcpy 110 135 id=2
	memcpy 120 130 id=2
	call cudaLaunchKernel 140 150 id=3
	kernel 250 300 id=3
	call cudaMalloc 160 280
	call cudaMalloc 290 295 error=2
	os poll 50 260
	os read 270 275`

func durations(micros ...int64) sample.Sample {
	for i := range micros {
		micros[i] *= us
	}
	return sample.Of(micros)
}

func expect(t *testing.T, want, got []Function) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Transformer("values", sample.Sample.Values)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestCUDACalls(t *testing.T) {
	expect(t, []Function{
		// Only the long call is blocked, and only for the 30 with a kernel running.
		{Name: "cudaMalloc", Durations: durations(120, 5), Failed: 1, Running: 35 * us, Waiting: 30 * us},
		{Name: "cudaStreamSynchronize", Durations: durations(85), Running: 80 * us, Waiting: 85 * us, Sync: true},
		// These two take as long, and so go by name.
		{Name: "cudaLaunchKernel", Durations: durations(15, 10), Ops: 2, Launched: 140 * us, Running: 5 * us},
		{Name: "cudaMemcpy", Durations: durations(25), Ops: 1, Launched: 10 * us, Running: 10 * us, Waiting: 25 * us},
	}, Summarise(modeltest.Of(t, script), Options{}))
}

func TestOSCallsLaunchNothingAndAreNoWaits(t *testing.T) {
	expect(t, []Function{
		{Name: "poll", Durations: durations(210), Running: (50 + 10 + 10) * us},
		{Name: "read", Durations: durations(5), Running: 5 * us},
	}, Summarise(modeltest.Of(t, script), Options{OS: true}))
}

func TestACallAndItsOpsCountWholeIfItStartsInTheSelection(t *testing.T) {
	window := model.Selection{From: new(int64(111 * us)), To: new(int64(141 * us))}
	expect(t, []Function{
		{Name: "cudaLaunchKernel", Durations: durations(10), Ops: 1, Launched: 50 * us},
	}, Summarise(modeltest.With(t, model.Options{Selection: window}, script), Options{}))
}
