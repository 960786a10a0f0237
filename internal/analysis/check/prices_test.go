package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func measured(t *testing.T, script string) *Export {
	m := modeltest.Of(t, script)
	l, _ := loop.Find(m, loop.Options{})
	return Measure(m, "run", loop.FindPhases(m, l, loop.Options{}), Defaults)
}

func priced(t *testing.T, script string) *Report {
	return Join([]*Export{measured(t, script)}, Defaults)
}

// gainsIn has the nearest 100 µs, or -1 for a finding without a price.
func gainsIn(r *Report) map[string]int64 {
	gains := map[string]int64{}
	for _, f := range r.Findings {
		gains[f.Code] = -1
		if f.Price != nil {
			gains[f.Code] = (f.Price.Gain/us + 50) / 100 * 100
		}
	}
	return gains
}

// waitedFor is 20 steps of one launch, with a wait to the end of each.
func waitedFor(ops string) string {
	return modeltest.Repeat(20, 1000, "call cudaLaunchKernel @0 @0 id=#\ncall cudaDeviceSynchronize @0 @1000\n"+ops)
}

const product = "kernel @0 @1000 id=# name=ampere_sgemm_128x64_nn"

func TestEachCureIsPriced(t *testing.T) {
	for script, want := range map[string]map[string]int64{
		waitedFor(product): {"no-tensor-cores": 20 * 500},
		waitedFor("memcpy @0 @600 id=# src=0 bytes=1000000\nkernel @600 @1000 id=#"): {
			"transfer-bound": 20 * 600, "pageable-copies": 20 * 300,
		},
		"gpu 0 A100 sms=100\n" + waitedFor("kernel @0 @1000 id=# grid=50"): {"small-grids": 20 * 495},
		// The launches of 60 µs go, and each kernel of 50 then follows the last.
		modeltest.Repeat(200, 60, "call cudaLaunchKernel @0 @60 id=#\nkernel @60 @110 id=#"): {"tiny-kernels": 1900},
	} {
		testkit.Equal(t, want, gainsIn(priced(t, script)))
	}
}

func TestACureThatGainsNothingIsNotOffered(t *testing.T) {
	// The CPU launches every 1,000 µs, however fast the kernels are.
	report := priced(t, modeltest.Repeat(20, 1000, "call cudaLaunchKernel @0 @0 id=#\n"+product))
	testkit.Equal(t, map[string]int64{}, gainsIn(report))
}

func TestADoubtfulReplayClearsNoFinding(t *testing.T) {
	script := modeltest.Repeat(20, 1000, "call cudaLaunchKernel @0 @0 id=#\n"+product) + "kernel 20000 40000"
	testkit.Equal(t, int64(-1), gainsIn(priced(t, script))["no-tensor-cores"])
}

// lostLead waits for a kernel of 600 µs. A short one follows at once, and the next long one after 380 of host time.
var lostLead = modeltest.Repeat(20, 1000, `range step @0 @1000
	call cudaLaunchKernel @0 @0 id=#
	kernel @0 @600 id=# name=long
	call cudaStreamSynchronize @0 @600
	call cudaLaunchKernel @610 @610 id=#00
	kernel @610 @620 id=#00 name=short`)

func TestAWaitCostsMoreThanTheGapThatFollowsIt(t *testing.T) {
	report := priced(t, lostLead)
	// Without waits, the 20 × 610 µs of kernels run back to back, in place of 19,620.
	testkit.Equal(t, map[string]int64{"sync-loop": 7400}, gainsIn(report))
	testkit.Equal(t, 20*10*us, report.Findings[0].AtStake)
	testkit.Equal(t, "sync-loop", report.Advise(nil).Finding.Code)
}

func TestWithoutItsTraceAJobHasNoPrices(t *testing.T) {
	for script, want := range map[string]map[string]int64{lostLead: {}, waitedFor(product): {"no-tensor-cores": -1}} {
		export := measured(t, script)
		export.Release()
		testkit.Equal(t, want, gainsIn(Join([]*Export{export}, Defaults)))
	}
}

func TestFindingsRankByTheirGain(t *testing.T) {
	// Of a kernel of 550 µs, tensor cores have all at stake and gain half. A full grid gains two thirds of 540.
	report := priced(t, waitedFor("memcpy @0 @450 id=#\nkernel @450 @1000 id=# name=ampere_sgemm_128x64_nn grid=10")+
		"gpu 0 A100 sms=30")
	testkit.Equal(t, map[string]int64{"small-grids": 20 * 360, "no-tensor-cores": 20 * 275}, gainsIn(report))
	testkit.Equal(t, "small-grids", report.Findings[0].Code)
}

func TestWithoutAFindingTheAdviceIsTheBestOption(t *testing.T) {
	advice := priced(t, waitedFor("kernel @0 @1000 id=# name=solve")).Advise(nil)
	testkit.Equal(t, "kernel solve twice as fast", advice.Option.Words())
	testkit.Equal(t, []int64{10_000 * us, 20_000 * us}, []int64{advice.Gain, advice.Of})
	testkit.Equal(t, &Advice{}, priced(t, waitedFor("kernel @0 @500 id=#\nkernel @500 @1000 id=# nccl=1")).Advise(nil))
}

func TestAnOptionThatAFindingAsksForNeedsNoMargin(t *testing.T) {
	faster := &replay.Option{Target: replay.Target{Sort: replay.Transfers}}
	exposed := &Report{Findings: []Finding{{Code: "exposed-comm"}, {Code: "sync-loop"}}}
	testkit.Equal(t, true, exposed.callsFor(faster))
	testkit.Equal(t, false, exposed.callsFor(&replay.Option{Target: replay.Target{Sort: replay.Kernels}}))
	testkit.Equal(t, false, (&Report{Findings: exposed.Findings[1:]}).callsFor(faster))
}
