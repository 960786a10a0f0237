package loop_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

// bounds lists the beginnings of the first track's steps, and the end of the last, in µs.
func bounds(l *loop.Loop) []int64 {
	steps := l.Tracks[0].Steps
	var times []int64
	for _, step := range steps {
		times = append(times, step.Time.Start/us)
	}
	return append(times, steps[len(steps)-1].Time.End/us)
}

var ofStep = loop.Options{Range: "step"}

func TestPeriodsFollowTheGPUWhenTheCPURunsAhead(t *testing.T) {
	// A worker launches at 0, 6 and 12, and the kernels run from 1 to 101, 201 and 301.
	l := find(t, scriptOf(times(3, func(p *program, _ int) {
		p.Range("step", func() {
			p.Thread("tid=2").Kernel("k", 100)
			p.Now += 6
		})
	})), ofStep)
	testkit.Equal(t, []int64{0, 101, 201, 301}, bounds(l))
	testkit.Equal(t, interval.Span{Start: 6 * us, End: 12 * us}, l.Tracks[0].Steps[1].Launching)
	testkit.Equal(t, []float64{100 * us, 101 * us}, l.Periods().Values())
}

func TestABackgroundCopyHoldsNoStepBack(t *testing.T) {
	// Steps of 100 start at 1. Each begins with its kernel, 81 later, since the copy goes on.
	l := find(t, scriptOf(func(p *program) {
		p.Op("cudaMemcpyAsync", "memcpy", 5000, "stream=9")
		for range 3 {
			p.Range("step", func() {
				p.Now += 80
				p.Run("k", 19)
			})
		}
	}), ofStep)
	testkit.Equal(t, []int64{82, 182, 282, 301}, bounds(l))
}

func TestAPrefetchDoesNotBeginItsStep(t *testing.T) {
	// Each step's small kernel runs at once on another stream. The large ones run from 2 to 102, 202 and 302.
	l := find(t, scriptOf(times(3, func(p *program, _ int) {
		p.Range("step", func() {
			p.Kernel("prefetch stream=9", 1)
			p.Kernel("k", 100)
		})
	})), ofStep)
	testkit.Equal(t, []int64{0, 102, 202, 302}, bounds(l))
}

func TestAStepBeginsOnTheUsualStreamThoughAnotherIsBusierInIt(t *testing.T) {
	// The second step's side kernel runs from 2 to 152. The usual ones run from 1 to 101, 201 and 301.
	l := find(t, scriptOf(times(3, func(p *program, step int) {
		p.Range("step", func() {
			if step == 1 {
				p.Kernel("side stream=9", 150)
			}
			p.Kernel("k", 100)
		})
	})), ofStep)
	testkit.Equal(t, []int64{0, 101, 201, 301}, bounds(l))
}

func TestPeriodsFollowACopyStreamThatFallsBehind(t *testing.T) {
	// The kernels take 10, and the copies run from 2 to 32, 62 and 92.
	l := find(t, scriptOf(times(3, func(p *program, _ int) {
		p.Range("step", func() {
			p.Kernel("k", 10)
			p.Op("cudaMemcpyAsync", "memcpy", 30, "stream=9")
		})
	})), ofStep)
	testkit.Equal(t, []int64{0, 32, 62, 92}, bounds(l))
}

func TestStepsOnStreamsInTurnShareTheirTime(t *testing.T) {
	// Kernels of 90 start at 1, 2, 3, 91, 92, 93 and 181. The first step begins at 0.
	l := find(t, scriptOf(times(7, func(p *program, i int) {
		p.Range("step", func() { p.Kernel(fmt.Sprint("k stream=", 1+i%3), 90) })
	})), ofStep)
	testkit.Equal(t, []int64{0, 30, 60, 91, 121, 151, 181, 271}, bounds(l))
}

func TestALargeCopyBesideAStepMovesNoBeginning(t *testing.T) {
	// The kernels run from 1 to 101, 201, 301 and 401. The third step also starts a copy of 150, at 4.
	l := find(t, scriptOf(times(4, func(p *program, i int) {
		p.Range("step", func() {
			p.Kernel("k", 100)
			if i == 2 {
				p.Op("cudaMemcpyAsync", "memcpy", 150, "stream=9")
			}
		})
	})), ofStep)
	testkit.Equal(t, []int64{0, 101, 201, 301, 401}, bounds(l))
}

func TestStepsThatLaunchNothingShareTheTimeOfTheOneBefore(t *testing.T) {
	l := find(t, scriptOf(times(7, func(p *program, i int) {
		p.Range("step", func() {
			p.Now++
			if i%3 == 0 {
				p.Kernel("k", 90)
			}
		})
	})), ofStep)
	testkit.Equal(t, []int64{0, 30, 61, 92, 122, 152, 182, 272}, bounds(l))
}

func TestStepsOnStreamsInTurnThatDoNotOverlapKeepTheirTimes(t *testing.T) {
	l := find(t, scriptOf(func(p *program) {
		p.Op("cudaMemcpyAsync", "memcpy", 5, "stream=9")
		for i, pause := range []int{20, 20, 500, 20, 20} {
			p.Range("step", func() { p.Kernel(fmt.Sprint("k stream=", 1+i), 10) })
			p.Now += pause - 1
		}
	}), ofStep)
	testkit.Equal(t, []int64{2, 21, 41, 541, 561, 572}, bounds(l))
}

func TestASelectionAndTheLoop(t *testing.T) {
	in := func(selection model.Selection, script string) (*model.Model, *loop.Loop) {
		m := modeltest.With(t, model.Options{Selection: selection}, script)
		l, err := loop.Find(m, loop.Options{})
		testkit.Must(t, err)
		return m, l
	}
	twoGPUs := scriptOf(times(2, func(p *program, gpu int) {
		worker := p.Thread(fmt.Sprintf("tid=%d device=%d", 2+gpu, gpu))
		times(9-5*gpu, func(p *program, _ int) { p.RunIn("step", "k", 9+30*gpu) })(worker)
	}))
	_, l := in(model.Selection{Devices: []int64{1}}, twoGPUs)
	testkit.Equal(t, `range "step" [4] 40`, summary(l))

	neverClosed := "duration 900\n" + modeltest.Repeat(8, 100, `range step @0 -
		call cudaLaunchKernel @1 @2 id=#
		kernel @3 @50 id=#`)
	_, l = in(model.Selection{From: new(int64(150 * us)), To: new(int64(650 * us))}, neverClosed)
	testkit.Equal(t, `range "step" [5] 100`, summary(l))

	// All six steps are launched by 250, and the GPU has finished two.
	ahead := scriptOf(times(6, func(p *program, _ int) { p.Range("step", func() { p.Kernel("k", 100) }) }))
	m, l := in(model.Selection{To: new(int64(250 * us))}, ahead)
	testkit.Equal(t, []float64{5, 2}, []float64{l.TimedSteps(), l.Watched(m).TimedSteps()})
}

func TestTheWindowsLackAStepThatIsLeftOut(t *testing.T) {
	m := modeltest.Of(t, "range step 0 5\nrange step 10 -\nrange step 20 25\nrange step 30 35")
	l, err := loop.Find(m, ofStep)
	testkit.Must(t, err)
	want := interval.Set{{Start: 0, End: 10 * us}, {Start: 20 * us, End: 30 * us}}
	testkit.Equal(t, want, l.TimedWindows(m.Facts).Threads[0])
}

func TestRangesThatNeverCloseStillStartSteps(t *testing.T) {
	l := find(t, "duration 900\nrange step 0 -\nrange step 30 -\nrange step 70 -", ofStep)
	testkit.Equal(t, []float64{30 * us, 40 * us}, l.Periods().Values())
	testkit.Equal(t, false, l.HasInstances())
}

func TestOneLongStepMakesNoUnevenLoop(t *testing.T) {
	testkit.Equal(t, false, paced(t, 10, 10, 900, 10, 10, 10).IsUneven())
	testkit.Equal(t, true, paced(t, 10, 10, 30, 10, 10, 30).IsUneven())
}

func TestTheLastStepEndsWithItsOwnWork(t *testing.T) {
	// Steps of 100 start at 0, 100 and 200. What follows the last mark varies.
	for want, rest := range map[int64]func(p *program){
		260: func(p *program) { p.Run("b", 49) },
		300: func(p *program) { p.Run("b", 500) },
		210: func(p *program) { p.Now += 90; p.Run("b", 9) },
		230: func(p *program) { p.Run("b", 19); p.Run("download", 9) },
	} {
		l := find(t, scriptOf(func(p *program) {
			for range 2 {
				p.RunIn("step", "a", 9)
				p.Run("b", 49)
				p.Now += 40
			}
			p.RunIn("step", "a", 9)
			rest(p)
		}), ofStep)
		testkit.Equal(t, []int64{0, 100, 200, want}, bounds(l))
		testkit.Equal(t, 2, l.TimedSteps())
	}
}

func TestAnUnclosedInstanceStillEndsAStep(t *testing.T) {
	l := find(t, "range step 0 10\nrange step 2 4\nrange step 30 40\nrange step 70 -", ofStep)
	testkit.Equal(t, []float64{30 * us, 40 * us}, l.Periods().Values())
	testkit.Equal(t, []int{2, 1}, []int{len(l.Tracks[0].Steps), l.Partial})
}

func TestPeriodsTileTheLoop(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 13))
	for range 40 {
		l := find(t, scriptOf(times(8, func(p *program, _ int) {
			p.Range("step", func() {
				p.Now += 1 + r.IntN(30)
				for range r.IntN(4) {
					p.Kernel([]string{"a", "b stream=8", "c stream=9"}[r.IntN(3)], 1+r.IntN(90))
				}
			})
			if r.IntN(3) == 0 {
				p.Sync()
			}
		})), ofStep)
		steps := l.Tracks[0].Steps
		for i, step := range steps[:len(steps)-1] {
			next := steps[i+1]
			tiles := step.Time.End == next.Time.Start && step.Launching.End == next.Launching.Start
			if !tiles || step.Time.End < step.Time.Start || step.Time.Start < step.Launching.Start {
				t.Fatalf("step %d of %+v", i+1, steps)
			}
		}
	}
}

// paced is a loop with those periods in µs, and a last step.
func paced(t *testing.T, periods ...int) *loop.Loop {
	return find(t, scriptOf(func(p *program) {
		for _, period := range append(periods, 1) {
			p.Range("step", func() { p.Now += period })
		}
	}), ofStep)
}

func TestWarmUp(t *testing.T) {
	// The later half has the median 100 and the MAD 10, so warm-up is above 151.9.
	later := []int{90, 100, 100, 110, 300}
	for want, first := range map[int][]int{
		0: {151, 500, 100, 100, 100},
		2: {500, 152, 151, 500, 100},
		5: {500, 500, 500, 500, 500},
	} {
		testkit.Equal(t, want, paced(t, append(first, later...)...).Tracks[0].WarmUp())
	}
	testkit.Equal(t, 0, paced(t, 500, 100).Tracks[0].WarmUp())
	slowStart := paced(t, 500, 100, 100)
	testkit.Equal(t, 1, slowStart.Steady(loop.Skip{}).Tracks[0].Skipped)
	testkit.Equal(t, 0, slowStart.Steady(loop.Skip{Given: true}).Tracks[0].Skipped)
	testkit.Equal(t, 4, slowStart.Skipping(loop.Skip{N: 9}).Tracks[0].Skipped)
}

func TestSkippingCutsTheCPUAndTheGPUAtTheirOwnTimes(t *testing.T) {
	// The steps start at 0, 1, 2 and 3 on the CPU, and begin at 0, 101, 201 and 301.
	m := modeltest.Of(t, "range load 0 900 pid=2\n"+scriptOf(func(p *program) {
		times(4, func(p *program, _ int) { p.Range("step", func() { p.Kernel("k", 100) }) })(p)
		p.Now = 500
		p.Run("download", 9)
	}))
	l, err := loop.Find(m, ofStep)
	testkit.Must(t, err)
	l = l.Skipping(loop.Skip{N: 1})

	onwards := m.During(l.Onwards(m.Facts))
	testkit.Equal(t, []int32{1, 2, 3, 4}, onwards.SelectedOps(trace.Kernel))
	testkit.Equal(t, interval.Set{{Start: 101 * us, End: 510 * us}}, onwards.Observed(0))
	testkit.Equal(t, 1*us, onwards.Ranges.At(0).Start) // the loader follows the process that has the loop

	timed := m.During(l.TimedWindows(m.Facts))
	testkit.Equal(t, []int32{1, 2}, timed.SelectedOps(trace.Kernel))
	testkit.Equal(t, interval.Set{{Start: 101 * us, End: 301 * us}}, timed.Observed(0))
}

func TestTheBusyShareIsAMeanOverTheGPUsThatWork(t *testing.T) {
	// In each 100 µs, one GPU works for 60 and another for 20. A third has one stray op.
	m := modeltest.Of(t, scriptOf(times(4, func(p *program, i int) {
		p.Range("step", func() {
			p.Thread("device=0").Kernel("k", 60)
			p.Thread("device=1").Kernel("k", 20)
			p.Now += 100
		})
		if i == 0 {
			p.Thread("device=2").Op("cudaMemcpyAsync", "memcpy", 1, "")
		}
	})))
	l, err := loop.Find(m, ofStep)
	testkit.Must(t, err)
	testkit.Near(t, 0.4, l.Busy(m))
}
