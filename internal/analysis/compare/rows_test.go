package compare

import (
	"math"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

var onlyName = trace.Label{Name: "r"}

func runOf(usesGPU bool, values ...int64) Run {
	return Run{UsesGPU: usesGPU, costs: map[trace.Label]*Costs{onlyName: costsOf(values)}}
}

func against(base, changed Run) Row { return Compare([]Run{base}, [][]Run{{changed}}).Rows[0] }

func TestAFasterRun(t *testing.T) {
	row := against(runOf(true, 100, 102, 98, 104, 96), runOf(true, 25, 24, 26, 23, 27))
	testkit.Equal(t, Faster, row.Change)
	testkit.Near(t, 0.25, row.Ratio)
	testkit.Near(t, 4, row.Speedup())
	testkit.Near(t, -75, row.Shift)
	testkit.Near(t, 2.0/252, row.P) // 2 of the ways to pick 5 of 10
	testkit.Equal(t, NotAsked, row.Placement())
}

func TestTheGateNeedsSignificanceAndSize(t *testing.T) {
	row := against(runOf(true, 99, 100, 100, 101), runOf(true, 109, 110, 110, 111))
	// With 4 a side, the interval runs from the least ratio, 109 / 101 = 1.079.
	testkit.Equal(t, []bool{true, false}, []bool{row.SlowerBy(0.07), row.SlowerBy(0.08)})
	few := against(runOf(true, 100, 101), runOf(true, 900, 901))
	testkit.Equal(t, Untested, few.Change)
	testkit.Equal(t, false, few.SlowerBy(0))
}

func TestTheExactTestWithATie(t *testing.T) {
	p, direction := UTest([]int64{5, 7}, []int64{7, 9})
	testkit.Near(t, 4.0/6, p)
	testkit.Equal(t, 1, direction)
}

func TestHolm(t *testing.T) {
	family := []*Test{
		{Outcome: Outcome{P: 0.04, direction: 1}},
		{Outcome: Outcome{P: 0.01, direction: 1}},
		{Outcome: Outcome{P: 0.03, direction: -1}},
	}
	testkit.Near(t, 0.025, holm(family))
	for i, want := range []float64{0.03, 0.06, 0.06} {
		testkit.Near(t, want, family[i].Adjusted)
	}
	testkit.Equal(t, []Change{Slower, NoneShown}, []Change{family[0].Change, family[1].Change})
}

func TestPlacement(t *testing.T) {
	slow := []int64{294, 297, 303, 306}
	fast := []int64{98, 99, 101, 102}
	for _, c := range []struct {
		base, changed Run
		want          Placement
		speedup       float64
	}{
		{runOf(false, slow...), runOf(true, fast...), OnGPU, 3},
		{runOf(true, fast...), runOf(false, slow...), OnGPU, 3},
		{runOf(true, slow...), runOf(false, fast...), OnCPU, 1.0 / 3},
		// The middle two of the 16 ratios are 70 / 90 and 75 / 90.
		{runOf(false, 90, 99, 101, 110), runOf(true, 70, 75, 85, 120), NoClearGain, 90 / 72.5},
	} {
		row := against(c.base, c.changed)
		testkit.Equal(t, c.want, row.Placement())
		testkit.Near(t, c.speedup, row.GPUSpeedup())
	}
}

func TestSeveralRunsGiveAMedianEach(t *testing.T) {
	runs := []Run{runOf(true, 10, 20, 90), runOf(true, 40, 50), {}}
	runs[0].Condense() // which changes nothing
	// The counts 3 and 2 have the mean 2.5, and the totals 120 and 90 the mean 105.
	costs := Costs{Values: []int64{20, 45}, Count: 3, Total: 105, All: Sum{Count: 5, Total: 210}}
	want := Side{Costs: costs, Median: 32.5, UsesGPU: true}
	testkit.Equal(t, want, sampler{byRuns: true}.gather(runs, func(r *Run) *Costs { return r.costs[onlyName] }))
}

func TestANameOnOneSideIsNotTested(t *testing.T) {
	for want, row := range map[Change]Row{
		OnlyBase: against(runOf(true, 1), Run{}),
		OnlyNew:  against(Run{}, runOf(true, 1)),
	} {
		testkit.Equal(t, want, row.Change)
		testkit.Equal(t, []bool{true, false}, []bool{math.IsNaN(row.Ratio), row.Recounted()})
	}
}

func TestMeasure(t *testing.T) {
	m := modeltest.Of(t, "range r 0 10\nrange r 100 110\nrange r 200 -\ncall cudaLaunchKernel 105 106 id=999"+
		modeltest.Launch(1, "kernel 5 30")+
		modeltest.Launch(50, "kernel 51 52")+
		modeltest.Launch(101, "kernel 102 109"))
	busy := Measure(m, model.None, Options{Metric: steps.Busy})
	testkit.Equal(
		t,
		&Costs{Values: []int64{7 * us, 25 * us}, Count: 2, Total: 32 * us, Lost: true, All: Sum{2, 32 * us}},
		busy.costs[onlyName],
	)
	testkit.Equal(t, false, Measure(m, model.None, Options{Metric: steps.Wall}).costs[onlyName].Lost)
	inside := Measure(m, modeltest.Named(t, m, "r"), Options{By: ByKernel})
	testkit.Equal(t, []int64{7 * us, 25 * us}, inside.costs[trace.Label{Name: "work"}].Values)
}
