package ranks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

// jobOf joins an export for each script.
func jobOf(t *testing.T, scripts ...string) *Job {
	t.Helper()
	var exports []Export
	for i, script := range scripts {
		m := modeltest.Of(t, script)
		var series *steps.Series
		if l, err := loop.Find(m, loop.Options{}); err == nil {
			series = steps.Measure(m, l)
		}
		exports = append(exports, Measure(m, fmt.Sprint(i), series, Defaults))
	}
	return Join(exports, Defaults)
}

func TestTimesOfARank(t *testing.T) {
	job := jobOf(t, modeltest.Repeat(2, 100, `range step @0 @90
		call cudaMemcpyAsync @1 @2 id=1#
		memcpy @10 @15 id=1#
		call cudaLaunchKernel @3 @4 id=2#
		kernel @20 @50 id=2#
		call cudaLaunchKernel @5 @6 id=3# tid=2
		kernel @40 @80 id=3# name=ncclDevKernel_AllReduce_Sum stream=9`))
	r := job.Ranks[0]
	// From 10 to 180, it is idle from 15 to 20 in each step, and from 80 to 110.
	testkit.Equal(t, []int64{170 * us, 60 * us, 10 * us, 40 * us}, []int64{r.Observed.Len(), r.Compute, r.Copy, r.Idle})
	exposed := Split{Total: 60 * us}
	testkit.Equal(t, Times{All: Split{Total: 80 * us}, Exposed: exposed, ExposedKernels: exposed}, job.Times[0])
	testkit.Equal(t, false, job.Total.All.Known())
	first, second := r.Steps[0], r.Steps[1]
	// The first collective is start-up.
	testkit.Equal(t, []int64{0, 40 * us, 30 * us, 5 * us}, []int64{first.Comm, second.Comm, second.Compute, second.Copy})
	// Between the steps, the thread is in no range for 10 µs: 5 a step.
	testkit.Near(t, 5*us, r.idle[idleReason(idle.Host, nil)])
}

func TestWaitingIsPutDownToTheLateRank(t *testing.T) {
	job := jobOf(t, `kernel 0 300
		mpi MPI_Allreduce 100 1000 bytes=50
		mpi MPI_Allreduce 1900 2000 bytes=50
		kernel 2000 2010`, `kernel 0 800
		mpi MPI_Allreduce 800 1000 bytes=50
		mpi MPI_Allreduce 1500 2000 bytes=50
		kernel 2000 2010`)
	// The first rank's kernel hides 200 µs of its waiting.
	testkit.Equal(t, Times{
		All:     Split{Total: 1000 * us, Transfer: 300 * us, Wait: 700 * us},
		Exposed: Split{Total: 800 * us, Transfer: 300 * us, Wait: 500 * us},
		Idling:  800 * us,
	}, job.Times[0])
	testkit.Equal(t, []int64{400 * us, 700 * us, 700 * us}, []int64{job.Ranks[0].Caused, job.Ranks[1].Caused, job.StartUp})
	// 200 bytes in 600 µs of transfer.
	testkit.Near(t, 200/600e-6, job.Collectives[0].Bandwidth())
}

func TestRanksKeepTheirNumbersAndNeedNoGPU(t *testing.T) {
	const calls = "mpi MPI_Init 0 100\nmpi MPI_Barrier 200 300\nmpi MPI_Finalize 500 600\n"
	job := jobOf(t, calls+"rank 5", calls+"rank 2")
	first := job.Ranks[0]
	testkit.Equal(t, []int64{2, 5}, []int64{first.Number, job.Ranks[1].Number})
	testkit.Equal(t, "1", first.Source)
	testkit.Equal(t, false, first.HasGPU())
	testkit.Equal(t, []int64{400 * us, 100 * us}, []int64{first.Observed.Len(), job.Times[0].All.Total})
}

func TestAGPUWithUnderOnePercentIsNoRank(t *testing.T) {
	testkit.Equal(t, 1, len(jobOf(t, "kernel 0 1000\nmemcpy 0 10 device=1").Ranks))
	testkit.Equal(t, 2, len(jobOf(t, "kernel 0 1000\nmemcpy 0 11 device=1").Ranks))
}

// lockstep writes a script for each rank of a job with 6 steps. In each part of a step, a rank does what before says,
// and a kernel of 1 ms. Then all meet in a collective with 100 µs of transfer.
func lockstep(ranks, parts int, before func(p *modeltest.Program, rank, part int)) []string {
	var programs []*modeltest.Program
	for range ranks {
		programs = append(programs, modeltest.NewProgram())
	}
	var steps strings.Builder
	for range 6 {
		start := programs[0].Now
		for part := range parts {
			last := 0
			for rank, p := range programs {
				before(p, rank, part)
				p.Run("work", 1000)
				last = max(last, p.Now)
			}
			for _, p := range programs {
				p.Run("ncclDevKernel_AllReduce", last-p.Now+100)
			}
		}
		fmt.Fprintf(&steps, "range step %d %d\n", start, programs[0].Now)
	}
	var scripts []string
	for _, p := range programs {
		scripts = append(scripts, p.String()+steps.String())
	}
	return scripts
}

func TestAStragglerIsExplained(t *testing.T) {
	for want, delay := range map[string]func(p *modeltest.Program){
		"compute":      func(p *modeltest.Program) { p.Run("more", 599) },
		"copy":         func(p *modeltest.Program) { p.Op("cudaMemcpyAsync", "memcpy", 599, ""); p.Sync() },
		"host in load": func(p *modeltest.Program) { p.Range("load", func() { p.Now += 600 }) },
		"host": func(p *modeltest.Program) { // no range has a quarter of it
			for _, name := range strings.Fields("a b c d e f") {
				p.Range(name, func() { p.Now += 98 })
				p.Run("tiny", 1)
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			v := jobOf(t, lockstep(3, 1, func(p *modeltest.Program, rank, _ int) {
				if rank == 1 {
					delay(p)
				}
			})...).Verdict
			testkit.Equal(t, 1, len(v.Stragglers))
			s := v.Stragglers[0]
			testkit.Equal(t, []int64{1, 5, 600 * us}, []int64{int64(s.Rank), int64(s.LateSteps), s.Late})
			got := s.Why.Name()
			if place := s.Why.Range(); place != nil {
				got += " in " + place.Name
			}
			testkit.Equal(t, want, got)
			testkit.Equal(t, false, v.InTurn)
		})
	}
}

func TestRanksThatPauseInTurnDoNotCancelOut(t *testing.T) {
	v := jobOf(t, lockstep(3, 3, func(p *modeltest.Program, rank, part int) {
		if rank == part {
			p.Now += 5000
		}
	})...).Verdict
	testkit.Equal(t, true, v.InTurn)
	testkit.Equal(t, []int64{3, 10_000 * us}, []int64{int64(len(v.Stragglers)), v.Wait})
	for _, s := range v.Stragglers {
		testkit.Equal(t, 5000*us, s.Late)
		testkit.Equal(t, "host", s.Why.Name())
		testkit.Equal(t, true, s.Why.BeforeExchanges)
	}
}

// lateBy is a rank with a step of 100 for each time that the others wait for it.
func lateBy(times ...int64) *Rank {
	r := &Rank{}
	for i, ns := range times {
		time := interval.Span{Start: 100 * int64(i), End: 100 * int64(i+1)}
		r.Steps = append(r.Steps, Step{Start: time.Start, End: time.End, Elapsed: 100, Time: time, Comm: 50, Late: ns})
	}
	return r
}

func joined(ranks ...*Rank) *Job { return Join([]Export{{Ranks: ranks, Step: "step"}}, Defaults) }

func TestAStragglerIsLateOftenEnoughAndBeyondNoise(t *testing.T) {
	for name, c := range map[string]struct {
		late      []int64
		straggles bool
	}{
		// The variance is pooled with that of a punctual rank. The mean of 15 is 3.7 standard errors of 4.1.
		"steadily": {[]int64{25, 5, 25, 5}, true},
		// The same mean is 2.4 standard errors of 6.1.
		"noisily":         {[]int64{30, 0, 30, 0}, false},
		"by 5%":           {[]int64{5, 5, 5, 5}, true},
		"by 5% only half": {[]int64{5, 4, 5, 4}, false},
	} {
		late := joined(lateBy(0, 0, 0, 0), lateBy(c.late...)).Verdict.Stragglers
		if got := len(late) == 1; got != c.straggles {
			t.Errorf("late %s: %+v", name, late)
		}
	}
	testkit.Equal(t, nil, joined(lateBy(0), lateBy(50)).Verdict)
}

func TestUnevenRanksAreMatchedByTheirClocks(t *testing.T) {
	early := lateBy(1, 2, 3)
	late := lateBy(20, 30)
	testkit.Equal(t, 1, align([]*Rank{early, late}).Rounds[0].Steps[0].Late)

	early.HasClock = true
	late.HasClock = true
	late.Clock = 110 // its capture began a step and a little later
	a := align([]*Rank{early, late})
	testkit.Equal(t, []int64{2, 3}, []int64{a.Rounds[0].Steps[0].Late, a.Rounds[1].Steps[0].Late})
	spread, _ := a.Rounds[0].StartSpread([]*Rank{early, late})
	testkit.Equal(t, 10, spread)
	testkit.Equal(t, interval.Span{Start: 100, End: 100}, a.Rounds[0].Elapsed())
}

func TestAllRanksDropTheLongestWarmUp(t *testing.T) {
	slow := lateBy(5, 5, 5, 5)
	slow.Skipped = 2
	job := joined(lateBy(5, 5, 5, 5), slow, lateBy(5, 5, 5, 5))
	testkit.Equal(t, []int{2, 3}, []int{job.Dropped, job.Rounds[0].Number})
}
