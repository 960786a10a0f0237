package ranks

import (
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

func TestMeasure(t *testing.T) {
	m := modeltest.Of(t, modeltest.Repeat(2, 100, `range step @0 @90
		call cudaMemcpyAsync @1 @2 id=1#
		memcpy @10 @15 id=1#
		call cudaLaunchKernel @3 @4 id=2#
		kernel @20 @50 id=2#
		call cudaLaunchKernel @5 @6 id=3# tid=2
		kernel @40 @80 id=3# name=ncclDevKernel_AllReduce_Sum stream=9`))
	l, err := loop.Find(m, loop.Options{})
	testkit.Must(t, err)
	r := Measure(m, "a", steps.Measure(m, l), Defaults).Ranks[0]
	// From 10 to 180, it is idle from 15 to 20 in each step, and from 80 to 110.
	testkit.Equal(t, []int64{170 * us, 60 * us, 10 * us, 40 * us}, []int64{r.Observed, r.Compute, r.Copy, r.Idle})
	testkit.Equal(t, comm.Times{Comm: 80 * us, Exposed: 60 * us}, r.Times)
	testkit.Equal(t, []float64{40 * us, 40 * us}, r.Collectives["AllReduce"].Values())
	testkit.Equal(t, []Step{
		// Its collective is the first.
		{Start: 0, End: 90 * us, Elapsed: 90 * us, Length: 100 * us, Compute: 30 * us, Copy: 5 * us},
		{
			Start: 100 * us, End: 190 * us, Elapsed: 90 * us, Length: 90 * us,
			Comm: 40 * us, Compute: 30 * us, Copy: 5 * us,
		},
	}, r.Steps)
	// Between the steps, the thread is in no range for 10 µs: 5 a step.
	testkit.Near(t, 5*us, r.idle[idleReason(idle.Host, nil)])
}

func TestKind(t *testing.T) {
	for name, want := range map[string]string{
		"ncclKernel_ReduceScatter_RING": "ReduceScatter", "nccl_all_to_all": "AllToAll", "exchange": "exchange",
	} {
		testkit.Equal(t, want, Kind(name))
	}
}

// waiting is a rank with a step of 100 for each time that it spends in collectives.
func waiting(comms ...int64) *Rank {
	r := &Rank{}
	for i, ns := range comms {
		start := 100 * int64(i)
		r.Steps = append(r.Steps, Step{Start: start, End: start + 100, Elapsed: 100, Length: 100, Comm: ns})
	}
	return r
}

func jobOf(ranks ...*Rank) *Job { return Join([]Export{{Ranks: ranks, Step: "step"}}, Defaults) }

func TestTheRankThatWaitsLeastIsLate(t *testing.T) {
	job := jobOf(waiting(40, 40), waiting(44, 44), waiting(2, 6))
	first := job.Rounds[0]
	// The others' medians are 23, 21 and 42.
	testkit.Equal(t, []int64{-17, -23, 40}, first.Late)
	testkit.Equal(t, []int64{2, 42}, []int64{int64(first.Slowest), first.WaitSpread()})
	testkit.Equal(t, []Straggler{{Rank: 2, LateSteps: 2, Late: 38}}, job.Stragglers)
}

func TestAStragglerIsLateOftenEnoughAndBeyondNoise(t *testing.T) {
	for name, c := range map[string]struct {
		comms     []int64
		straggles bool
	}{
		// Against a rank that waits 50: late by 20, 10, 20, 10. The mean of 15 is 5.2 standard errors of 2.9.
		"steadily": {[]int64{30, 40, 30, 40}, true},
		// Late by 25, 5, 25, 5. The same mean is 2.6 standard errors of 5.8.
		"noisily":         {[]int64{25, 45, 25, 45}, false},
		"by 5%":           {[]int64{45, 45, 45, 45}, true},
		"by 5% only half": {[]int64{45, 46, 45, 46}, false},
	} {
		job := jobOf(waiting(50, 50, 50, 50), waiting(c.comms...))
		if got := len(job.Stragglers) == 1; got != c.straggles {
			t.Errorf("late %s: %+v", name, job.Stragglers)
		}
	}
	testkit.Equal(t, false, jobOf(waiting(50), waiting(1)).Judged)
	testkit.Equal(t, false, jobOf(waiting(0, 0), waiting(0, 0)).Judged)
}

func TestTheLargestExcessExplainsAStraggler(t *testing.T) {
	loading := idleReason(idle.OS, &trace.Label{Name: "load"})
	explained := func(compute, copying int64, idleTime float64) *Explanation {
		late := waiting(10, 10) // by 40 a step
		for i := range late.Steps {
			late.Steps[i].Compute = compute
			late.Steps[i].Copy = copying
		}
		late.idle = map[reason]float64{loading: idleTime}
		other := waiting(50, 50)
		other.idle = map[reason]float64{loading: 5}
		return jobOf(other, late).Stragglers[0].Why
	}
	for want, why := range map[string]*Explanation{
		"compute": explained(30, 20, 30), "copy": explained(20, 30, 30), "os": explained(20, 20, 35),
	} {
		testkit.Equal(t, want, why.Name())
		testkit.Equal(t, 30, why.Excess)
		testkit.Equal(t, want == "os", why.Range() != nil)
	}
	testkit.Equal(t, []bool{true, false}, []bool{explained(9, 0, 0) == nil, explained(10, 0, 0) == nil})
}

func TestUnevenRanksAreMatchedByTheirClocks(t *testing.T) {
	early := waiting(1, 2, 3)
	late := waiting(20, 30)
	testkit.Equal(t, 1, align([]*Rank{early, late}).Rounds[0].Steps[0].Comm)

	early.HasClock = true
	late.HasClock = true
	late.Clock = 110 // its capture began a step and a little later
	a := align([]*Rank{early, late})
	testkit.Equal(t, []int64{2, 3}, []int64{a.Rounds[0].Steps[0].Comm, a.Rounds[1].Steps[0].Comm})
	spread, _ := a.Rounds[0].StartSpread([]*Rank{early, late})
	testkit.Equal(t, 10, spread)
	testkit.Equal(t, interval.Span{Start: 100, End: 100}, a.Rounds[0].Elapsed())
}

func TestAllRanksDropTheLongestWarmUp(t *testing.T) {
	slow := waiting(5, 5, 5, 5)
	slow.Skipped = 2
	job := jobOf(waiting(5, 5, 5, 5), slow, waiting(5, 5, 5, 5))
	testkit.Equal(t, []int{2, 3}, []int{job.Dropped, job.Rounds[0].Number})
}
