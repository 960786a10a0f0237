package answer

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/internal/testkit"
)

func idleOf(t *testing.T, script string, edits ...string) *table.Result {
	t.Helper()
	m := modeltest.Of(t, script, edits...)
	result, err := Ask(&session.Capture{Model: m}, Idle{Options: idle.Options{MinGap: 1e6, MinWait: 1e6}})
	testkit.Must(t, err)
	return result
}

// gapWith is a gap from 10 µs to 5 ms, in which the thread did something.
func gapWith(lines string) string {
	return "call cudaLaunchKernel 0 1 id=1\nkernel 1 10 id=1\ncall cudaLaunchKernel 4999 5000 id=2\nkernel 5000 5010 id=2\n" + lines
}

func TestEveryCauseHasItsWords(t *testing.T) {
	for cause, info := range causeInfos {
		if info.title == "" || info.doc == "" || info.phrase == "" {
			t.Errorf("%s: %+v", idle.Cause(cause), info)
		}
	}
}

func TestIdleLeadFollowsTheEvidence(t *testing.T) {
	replays := modeltest.Repeat(30, 12000, "call cudaGraphLaunch @0 @2000 id=#\ngraph @2000 @12000 id=#")
	for name, c := range map[string]struct{ script, says, omits string }{
		"input":                   {gapWith("os pread64 100 4100"), "4.0 ms of pread64. That is input: load data", "sleep"},
		"output":                  {gapWith("os fwrite 100 4100"), "4.0 ms of fwrite. That is output", "load data"},
		"lock":                    {gapWith("os pthread_mutex_lock 100 4100"), "pthread_mutex_lock. That is a wait for another", "load data"},
		"sleep":                   {gapWith("os clock_nanosleep 100 4100"), "clock_nanosleep. The thread slept", "load data"},
		"driver":                  {gapWith("os ioctl 100 4100"), "ioctl. That is a request to a driver", "load data"},
		"unheard":                 {gapWith("os shmget 100 4100"), "4.0 ms of shmget. Not counted", "load data"},
		"by kind":                 {gapWith("os usleep 100 1600\nos read 1600 2900\nos open 2900 4100"), "2.5 ms of read and open.", "slept"},
		"MPI":                     {gapWith("mpi MPI_Allreduce 100 4100\nos read 200 4000"), "MPI calls (80.2%). The gaps hold 4.0 ms of MPI_Allreduce", "load data"},
		"replays":                 {replays, "was idle, outside graphs, for 58.0 ms", "loading"},
		"graphs":                  {"call cudaGraphLaunch 0 1 id=1\ngraph 1 900 id=1", "those inside graphs are unseen", "never idle"},
		"lost":                    {gapWith("call cudaLaunchKernel 1000 1001 id=3"), "may have been busy for 4.0 ms of that", "was idle"},
		"lost, on another thread": {gapWith("call cudaLaunchKernel 1000 1001 id=3 tid=2"), "since 1 launch left no record", "was idle"},
		"cut off":                 {gapWith("call cudaLaunchKernel 6000 6001 id=3"), "was idle for 5.0 ms", "may have been"},
		"shared":                  {gapWith("kernel 100 4900 pid=2"), "ran nothing of this process for 5.0 ms", "was idle for"},
		"migration":               {"kernel 0 10\nmemcpy 5000 5010 id=0 kind=11", "prefetch", "Start the capture"},
		"trimmed":                 {"kernel 0 10 id=1\nkernel 5000 5010 id=2", "Start the capture before", "prefetch"},
		"dependency": {"call cudaLaunchKernel 0 1 id=1\nkernel 1 10 id=1\ncall cudaLaunchKernel 2 3 id=2\nkernel 5000 5010 id=2",
			"what the streams wait for", "larger kernels"},
		"skew": {gapWith("call cudaLaunchKernel 9000 9001 id=3\nkernel 5005 5010 id=3"), "the main cause seems to be", "cause is"},
		"first launch": {"memset 0 10\ncall cudaLaunchKernel 10 5000 id=1\nkernel 5000 5010 id=1",
			"5.0 ms of kernels' slow first launches, which were probably loading", "CUDA graph"},
	} {
		// The call after all work gives every lead an ending.
		lead := strings.Join(idleOf(t, c.script+"\ncall cudaGetDevice 900000 900001").Lead, " ")
		if !strings.Contains(lead, c.says) || strings.Contains(lead, c.omits) {
			t.Errorf("%s: want %q and not %q in: %s", name, c.says, c.omits, lead)
		}
	}
}

func TestCombinedCausesAgreeWithTheCombinedGPUs(t *testing.T) {
	traced := idleOf(t, gapWith("os read 100 1100\nmpi MPI_Send 2000 3000"))
	untraced := idleOf(t, gapWith("os read 100 600"))
	for _, name := range []string{"gpus", "causes"} {
		traced.Table(name).Combine(untraced.Table(name))
	}
	// Two gaps of 4,990 µs. MPI is unknown in one, so its 1,000 µs count as the host's.
	want := map[string]int64{"host": 8478_000, "os": 1500_000, "launch": 2000}
	gpus := traced.Table("gpus").Row(0)
	if gpus.Get("mpi_ns") != table.Null || traced.Table("causes").Len != len(want) {
		t.Errorf("mpi_ns is %v, and there are %d causes", gpus.Get("mpi_ns"), traced.Table("causes").Len)
	}
	for _, row := range traced.Table("causes").Rows {
		cause := row.Get("cause").Str
		if row.Get("idle_ns").Int != want[cause] || gpus.Get(cause+"_ns").Int != want[cause] {
			t.Errorf("%s: %d and %d, want %d", cause, row.Get("idle_ns").Int, gpus.Get(cause+"_ns").Int, want[cause])
		}
	}
}
