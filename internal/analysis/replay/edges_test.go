package replay

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// predictsAbout allows 2%, for the usual latency of edges that come to bind.
func predictsAbout(t *testing.T, script string, want int, changes ...Change) {
	t.Helper()
	got, _ := graphOf(t, script).Predict(changes...)
	if ratio := float64(got) / float64(want*us); ratio < 0.98 || ratio > 1.02 {
		t.Errorf("got %d ns, want about %d µs", got, want)
	}
}

// queued launches kernels in calls of 2 µs, into a queue of some depth. It waits for them all after every 500th,
// unless waits is false, and pauses after 2,000.
func queued(kernel, depth, pause int, waits bool) (script string, end int) {
	var lines strings.Builder
	var ends []int
	now := 0
	for n := range 3000 {
		returned := now + 2
		if n >= depth {
			returned = max(returned, ends[n-depth])
		}
		end = max(returned, end) + kernel
		ends = append(ends, end)
		fmt.Fprintf(&lines, "call cudaLaunchKernel %d %d id=%d\nkernel %d %d id=%[3]d\n", now, returned, n+1, end-kernel, end)
		now = returned
		if waits && n%500 == 499 {
			fmt.Fprintf(&lines, "call cudaDeviceSynchronize %d %d\n", now, end)
			now = end
		}
		if n == 1999 {
			now += pause
		}
	}
	return lines.String(), end
}

func TestAFullQueueHoldsEvenShortLaunches(t *testing.T) {
	script, _ := queued(12, 100, 0, false)
	_, want := queued(3, 100, 0, false)
	predictsAbout(t, script, want, faster("kernel", 4))
}

func TestWithoutWaitsTheCPUIsAtMostAQueueAhead(t *testing.T) {
	// A queue holds 102 ms of work, and the pause takes 150.
	script, _ := queued(100, usualDepth, 150_000, true)
	_, want := queued(100, usualDepth, 150_000, false)
	predictsAbout(t, script, want, NoWait{})
}

func TestALeadWaitsForAllOfItsTeam(t *testing.T) {
	script := modeltest.Repeat(5, 6000, `call cudaLaunchKernel @0 @0 id=#1
		kernel @0 @10 id=#1
		call cudaLaunchKernel @100 @100 id=#2 tid=2
		kernel @100 @3100 id=#2 name=left device=1
		call cudaStreamSynchronize @100 @3100 tid=2
		call cudaLaunchKernel @100 @100 id=#3 tid=3
		kernel @100 @5100 id=#3 name=right device=2
		call cudaStreamSynchronize @100 @5100 tid=3
		call cudaLaunchKernel @5200 @5200 id=#4
		kernel @5200 @5210 id=#4`)
	predictsAbout(t, script, 29_210-5*2000, faster("kernel:right", 5))
	predictsAbout(t, script, 29_210+5*1000, faster("kernel:left", 0.5))
}

func TestThreadsWithWorkOfTheirOwnAreNoTeam(t *testing.T) {
	slow := modeltest.Repeat(11, 3000, "call cudaLaunchKernel @0 @0 id=#\nkernel @0 @10 id=#")
	busy := modeltest.Repeat(99, 300, `call cudaLaunchKernel @50 @50 id=#000 tid=2
		kernel @50 @250 id=#000 name=busy device=1
		call cudaStreamSynchronize @50 @250 tid=2`)
	predicts(t, slow+busy, 30_010, faster("kernel:busy", 10))
}

func TestPollsWithSleepsBetweenThemAreAWait(t *testing.T) {
	script := "call cudaLaunchKernel 0 0 id=1\nkernel 0 20000 id=1 name=long\n" +
		modeltest.Repeat(10, 2000, "call cudaEventQuery @1 @2 error=600") + `call cudaEventQuery 20001 20002
		call cudaLaunchKernel 20002 20002 id=2
		kernel 20002 20010 id=2`
	predicts(t, script, 10_010, faster("kernel:long", 2))
}

func TestAGraphEndsAfterEachOfItsBranches(t *testing.T) {
	const script = `call cudaGraphLaunch 0 0 id=1
		kernel 0 3000 id=1 node=1 name=left
		kernel 0 1000 id=1 node=2 name=right stream=8
		kernel 3000 3500 id=1 node=3 name=join`
	predictsAbout(t, script, 1500, faster("kernel:left", 10))
}

func TestUploadsOnTwoStreamsShareTheBus(t *testing.T) {
	const script = `call cudaMemcpyAsync 0 0 id=1
		memcpy 0 3000 id=1
		call cudaMemcpyAsync 4000 4000 id=2
		memcpy 4000 7000 id=2 stream=8`
	predicts(t, script, 6000, faster("host", 10))
	predictsAbout(t, script+" kind=2", 3400, faster("host", 10))
}

func TestAWaitForVeryManyStreamsKeepsTheLastToEnd(t *testing.T) {
	script := "call cudaLaunchKernel 0 0 id=1000\nkernel 0 9000 id=1000 name=long\n" +
		modeltest.Repeat(2*mostStreams, 1, "call cudaLaunchKernel @1 @1 id=#\nkernel @1 @2 id=# stream=10#") +
		"call cudaDeviceSynchronize 300 9000\ncall cudaLaunchKernel 9000 9000 id=1001\nkernel 9000 9100 id=1001"
	predicts(t, script, 3100, faster("kernel:long", 3))
}

func TestWhatACallTakesAfterItsWaitIsItsOwn(t *testing.T) {
	const script = `call cudaLaunchKernel 0 0 id=1
		kernel 0 1000 id=1
		call cudaFree 0 3000
		call cudaLaunchKernel 3000 3000 id=2
		kernel 3000 3100 id=2`
	testkit.Equal(t, map[string]int64{"kernel": 1100, "api": 2000}, kindsOf(graphOf(t, script).Replay().Path()))
	predicts(t, script, 2100, faster("api", 2))
}

func TestAWaitForAnotherProcessIsCounted(t *testing.T) {
	path := graphOf(t, `call cudaLaunchKernel 0 0 id=1
		kernel 0 10 id=1
		os poll 100 700
		os read 700 900
		call cudaLaunchKernel 1000 1000 id=2
		kernel 1000 1010 id=2`).Replay().Path()
	testkit.Equal(t, 600*us, path.Waiting)
}

func TestALoopWithRareLongStepsIsNotSampled(t *testing.T) {
	m := modeltest.Of(t, training(400)+`range step 500000 501000
		call cudaLaunchKernel 500300 500300 id=999
		kernel 500300 501000 id=999 name=solve`)
	l, err := loop.Find(m, loop.Options{})
	testkit.Must(t, err)
	testkit.Equal(t, true, sampleOf(m, l, nil, 50) == nil)
}
