package compare

import (
	"fmt"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// measured is a program's run as the command measures it.
func measured(t *testing.T, options Options, write func(p *modeltest.Program)) Run {
	t.Helper()
	p := modeltest.NewProgram()
	write(p)
	m := modeltest.Of(t, p.String())
	l, err := loop.Find(m, loop.Options{})
	if !loop.IsNone(err) {
		testkit.Must(t, err)
	}
	run := Measure(m, model.None, options)
	run.Pace = MeasurePace(m, l, loop.Options{}, options)
	return run
}

func compared(t *testing.T, options Options, base, changed func(*modeltest.Program)) *Comparison {
	t.Helper()
	return Compare([]Run{measured(t, options, base)}, [][]Run{{measured(t, options, changed)}})
}

func TestThePartsAddUpToTheMeanPeriod(t *testing.T) {
	// A step is a pause, two launches of 1 µs, and a copy of 30 µs of which its kernel hides all but the first.
	program := func(name string, pause, kernel int) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for i := range 7 {
				p.Range(name, func() {
					p.Now += pause + 5000*max(1-i, 0)
					p.Op("cudaMemcpyAsync", "memcpy", 30, "stream=9")
					p.Run("k", kernel)
				})
			}
		}
	}
	v := compared(t, Defaults, program("before", 98, 100), program("after", 8, 140)).Verdicts[0]
	testkit.Equal(t, ByPeriod, v.Basis)
	testkit.Equal(t, Faster, v.Change)
	testkit.Equal(t, []float64{200 * us, 150 * us, 0.75}, []float64{v.Base.Median, v.New.Median, v.Ratio})
	testkit.Equal(t, 5, len(v.Base.Values)) // neither the slow first step nor the last
	testkit.Equal(t, []Part{
		{"idle: host", 98 * us, 8 * us},
		{"kernels", 100 * us, 140 * us},
		{"copies", 1 * us, 1 * us},
		{"idle: launch", 1 * us, 1 * us},
	}, v.Changes)
	testkit.Equal(t, []float64{0, 0}, []float64{v.BaseCompared, v.NewCompared})
}

func TestACauseThatOneSideCannotShowIsNoChange(t *testing.T) {
	traced := &breakdown{}
	traced.recorded[idle.Host] = true
	untraced := *traced
	traced.recorded[idle.OS] = true
	traced.idle[idle.OS] = 70
	traced.idle[idle.Host] = 30
	untraced.idle[idle.Host] = 100
	p := pair{base: []Run{{Pace: Pace{whole: traced}}}, changed: []Run{{Pace: Pace{whole: &untraced}}}}
	parts, _ := p.changes(func(r *Run) *breakdown { return r.whole })
	testkit.Equal(t, []Part{{"idle: host", 100, 100}}, parts)
}

func TestRanksAreNoFurtherMeasurements(t *testing.T) {
	run := measured(t, Defaults, func(p *modeltest.Program) {
		for rank := range 3 {
			process := p.Thread(fmt.Sprint("pid=", rank+1))
			for range 4 {
				process.RunIn("step", "k", 9+10*rank)
			}
		}
	})
	testkit.Equal(t, []int64{20 * us, 20 * us, 20 * us}, run.loops[0].periods)
}

func TestAStepIsNotComparedWithALayer(t *testing.T) {
	steps := func(n int) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for range n {
				p.Run("embed", 9)
				for range 9 {
					p.Run("layer", 9)
				}
			}
		}
	}
	// Two steps are too few to be found, so the second capture's loop is its layers.
	v := compared(t, Defaults, steps(5), steps(2)).Verdicts[0]
	testkit.Equal(t, ByWhole, v.Basis)
	testkit.Equal(t, true, v.Unlike)
	testkit.Equal(t, Untested, v.Change)
	testkit.Equal(t, []float64{499 * us, 199 * us}, []float64{v.Base.Median, v.New.Median})
}

func TestTheShareThatWasCompared(t *testing.T) {
	// 100 µs of steps are followed by one solve.
	program := func(solve func(p *modeltest.Program)) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for range 10 {
				p.Range("step", func() { p.RunIn("part", "k", 9) })
			}
			p.Range("solve", func() { solve(p) })
		}
	}
	onGPU := program(func(p *modeltest.Program) { p.Run("s", 299) })
	onCPU := program(func(p *modeltest.Program) { p.Now += 900 })
	v := compared(t, Defaults, onGPU, onCPU).Verdicts[0]
	// Here the work decides: 90 of 389 µs, against 100 of 400 by time. There it is the time.
	testkit.Near(t, 90.0/389, v.BaseCompared)
	testkit.Near(t, 0.1, v.NewCompared)
	testkit.Equal(t, true, v.Inconclusive())
}

func TestEachShapeIsTestedByItself(t *testing.T) {
	program := func(large, rareGrid int) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for range 6 {
				for range 5 {
					p.Run("gemm grid=1", 10)
				}
				p.Run("gemm grid=64", large)
			}
			p.Run(fmt.Sprint("gemm grid=", rareGrid), 100)
		}
	}
	c := compared(t, Options{By: ByKernel}, program(100, 7), program(200, 8))
	row := c.Rows[0]
	testkit.Equal(t, []float64{10 * us, 10 * us}, []float64{row.Base.Median, row.New.Median})
	testkit.Equal(t, Slower, row.Change)
	testkit.Equal(t, []float64{2, 2, 2}, []float64{row.RatioLow, row.Ratio, row.RatioHigh})
	testkit.Equal(t, [3]int64{64, 1, 1}, row.Deciding.Grid)
	testkit.Equal(t, []bool{false, false, true}, []bool{row.Shapes[0].Rest, row.Shapes[1].Rest, row.Shapes[2].Rest})
}

func TestAKernelWhoseGridChangedIsTestedWhole(t *testing.T) {
	program := func(grid, length int) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for range 5 {
				p.Run(fmt.Sprint("k grid=", grid), length)
			}
		}
	}
	row := compared(t, Options{By: ByKernel}, program(8, 40), program(16, 30)).Rows[0]
	testkit.Equal(t, Faster, row.Change)
	testkit.Equal(t, 0, len(row.Shapes))
}

func TestLongStepsThatComeAgainShowInTheMean(t *testing.T) {
	stalling := func(every int) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for i := range 25 {
				p.RunIn("step", "k", 3)
				if i%every == every-1 {
					p.Now += 20
				}
			}
		}
	}
	v := compared(t, Defaults, stalling(99), stalling(4)).Verdicts[0]
	testkit.Equal(t, []float64{1, 9.0 / 4}, []float64{v.Ratio, v.Mean.Ratio})
	testkit.Equal(t, []bool{false, true, true}, []bool{v.Changed(), v.MeanDisagrees(), v.Mean.SlowerBy(1)})
	once := compared(t, Defaults, stalling(99), stalling(20)).Verdicts[0]
	testkit.Equal(t, false, once.MeanDisagrees())
}

func TestEachLoopIsSetAgainstItself(t *testing.T) {
	// In the new run, the second loop has most of the work.
	program := func(evaluate int) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for range 6 {
				p.RunIn("train", "a", 59)
			}
			for range 6 {
				p.RunIn("evaluate", "b", evaluate)
			}
		}
	}
	v := compared(t, Defaults, program(29), program(119)).Verdicts[0]
	testkit.Equal(t, []string{"train", "train", "evaluate"},
		[]string{v.BaseLoop.Label.Name, v.NewLoop.Label.Name, v.SecondLoop.Label.Name})
	testkit.Equal(t, []float64{1, 4}, []float64{v.Ratio, v.Second.Ratio})
	testkit.Equal(t, Slower, v.Second.Change)
}

func TestFourThreadsAreNotComparedWithOne(t *testing.T) {
	program := func(threads int) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for thread := range threads {
				worker := p.Thread(fmt.Sprint("tid=", 2+thread))
				for range 20 / threads {
					worker.RunIn("infer", "k", 9)
				}
			}
		}
	}
	v := compared(t, Defaults, program(4), program(1)).Verdicts[0]
	testkit.Equal(t, true, v.Unlike)
	testkit.Equal(t, []float64{49 * us, 199 * us}, []float64{v.Base.Median, v.New.Median})
}

func TestARenamedMainLoopIsStillTheOneCompared(t *testing.T) {
	program := func(name string, train int) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for range 6 {
				p.RunIn(name, "a", train)
			}
			for range 6 {
				p.RunIn("evaluate", "b", 29)
			}
		}
	}
	v := compared(t, Defaults, program("train", 59), program("fused", 89)).Verdicts[0]
	testkit.Equal(t, []float64{1.5, 1}, []float64{v.Ratio, v.Second.Ratio})
}

func TestACostlyNewShapeLeavesItsKernelUntested(t *testing.T) {
	program := func(large int) func(*modeltest.Program) {
		return func(p *modeltest.Program) {
			for range 5 {
				p.Run("gemm grid=1", 10)
			}
			for range large {
				p.Run("gemm grid=64", 500)
			}
		}
	}
	row := compared(t, Options{By: ByKernel}, program(0), program(5)).Rows[0]
	testkit.Equal(t, Untested, row.Change)
	testkit.Equal(t, true, row.Deciding.Rest)
}
