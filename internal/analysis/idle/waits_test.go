package idle

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const threeWaits = `
	thread 1 main
	range step 0 100
	call cudaLaunchKernel 0 1 id=1
	kernel 5 50 id=1
	call cudaStreamSynchronize 10 60
	call cudaMemcpy 100 130 id=2
	memcpy 110 120 id=2
	call cudaLaunchKernel 140 141 id=3
	kernel 150 190 id=3
	call cudaFree 150 350
	call cudaDeviceSynchronize 400 405`

func expectWaits(t *testing.T, want, got []CPUWait) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(CPUWait{})); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestWaitsInCUDACalls(t *testing.T) {
	report := Analyse(modeltest.Of(t, threeWaits), Options{MinWait: 30 * us})
	expectWaits(t, []CPUWait{
		{
			PID: 1, TID: 1, Kind: waits.Sync, Call: "cudaStreamSynchronize", Range: &trace.Label{Name: "step"},
			Start: 10 * us, Duration: 50 * us, GPUBusy: 40 * us, Op: 0,
		},
		{ // of its 200, a kernel ran for 40
			PID: 1, TID: 1, Kind: waits.Blocked, Call: "cudaFree",
			Start: 150 * us, Duration: 40 * us, GPUBusy: 40 * us, Op: 2,
		},
		{
			PID: 1, TID: 1, Kind: waits.Copy, Call: "cudaMemcpy",
			Start: 100 * us, Duration: 30 * us, GPUBusy: 10 * us, Op: 1,
		},
	}, report.Waits)
	// The totals have the wait that is too short to be listed.
	totals := Thread{PID: 1, TID: 1, Name: "main", Sync: 55 * us, Copy: 30 * us, Blocked: 40 * us}
	testkit.Equal(t, []Thread{totals}, report.Threads)
}

func TestASelectionClipsAWait(t *testing.T) {
	report := Analyse(modeltest.With(t, from(402), threeWaits), Options{})
	expectWaits(t, []CPUWait{{
		PID: 1, TID: 1, Kind: waits.Sync, Call: "cudaDeviceSynchronize",
		Start: 402 * us, Duration: 3 * us, Op: model.None,
	}}, report.Waits)
	testkit.Equal(t, []Thread{{PID: 1, TID: 1, Name: "main", Sync: 3 * us}}, report.Threads)
}
