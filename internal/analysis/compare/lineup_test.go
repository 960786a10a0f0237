package compare

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

// pausing is a run whose steps are a pause, a launch of 1 µs and a kernel.
func pausing(t *testing.T, name string, steps, pause, kernel int) Run {
	t.Helper()
	return measured(t, Defaults, func(p *modeltest.Program) {
		for range steps {
			p.Range(name, func() {
				p.Now += pause
				p.Run("k", kernel)
			})
		}
	})
}

func TestEachVariantIsSetAgainstTheFirst(t *testing.T) {
	l := LineUp([][]Run{
		{pausing(t, "step", 9, 99, 100)},
		{pausing(t, "step", 9, 9, 90)},
		{pausing(t, "other", 9, 99, 300)},
	})
	testkit.Equal(t, ByPeriod, l.Basis)
	testkit.Equal(t, []string{"kernels", "idle: launch", "idle: host"}, l.Parts)
	var periods []float64
	var parts [][]int64
	for _, v := range l.Variants {
		periods = append(periods, v.New.Median)
		parts = append(parts, v.Parts)
	}
	testkit.Equal(t, []float64{200 * us, 100 * us, 400 * us}, periods)
	testkit.Equal(t, [][]int64{{100 * us, us, 99 * us}, {90 * us, us, 9 * us}, {300 * us, us, 99 * us}}, parts)
	testkit.Equal(t, []Change{Faster, Slower}, []Change{l.Variants[1].Change, l.Variants[2].Change})
	testkit.Equal(t, []float64{2, 0.5}, []float64{l.Variants[1].Speedup(), l.Variants[2].Speedup()})

	step := trace.Label{Name: "step"}
	testkit.Equal(t, []trace.Label{{Name: "other"}, step}, l.Labels)
	testkit.Equal(t, 100.0*us, l.Variants[1].Costs[step].All.Mean())
	testkit.Equal(t, 0, l.Variants[2].Costs[step].Count)
}

func TestOneVariantWithoutALoopMakesAllWholeRuns(t *testing.T) {
	l := LineUp([][]Run{{pausing(t, "step", 9, 99, 100)}, {pausing(t, "step", 1, 99, 850)}})
	testkit.Equal(t, ByWhole, l.Basis)
	// From the first kernel's start to the last one's end are eight periods and a kernel.
	testkit.Equal(t, []float64{1700 * us, 850 * us}, []float64{l.Variants[0].New.Median, l.Variants[1].New.Median})
	testkit.Equal(t, []int64{850 * us, 0, 0}, l.Variants[1].Parts)
	testkit.Equal(t, Untested, l.Variants[1].Change)
}

func TestTheRunsOfAVariantGiveAMedianEach(t *testing.T) {
	l := LineUp([][]Run{{pausing(t, "step", 9, 99, 100), pausing(t, "step", 5, 99, 120)}})
	testkit.Equal(t, true, l.ByRuns)
	testkit.Equal(t, []int64{200 * us, 220 * us}, l.Variants[0].New.Values)
	testkit.Equal(t, []int64{110 * us, us, 99 * us}, l.Variants[0].Parts)
}
