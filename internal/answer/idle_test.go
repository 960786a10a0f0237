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
	return `call cudaLaunchKernel 0 1 id=1
		kernel 1 10 id=1
		call cudaLaunchKernel 4999 5000 id=2
		kernel 5000 5010 id=2
		` + lines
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
	for _, c := range []struct{ name, script, says, omits string }{
		{
			name:   "input",
			script: gapWith("os pread64 100 4100"),
			says:   "4.0 ms of pread64. That is input: load data",
			omits:  "sleep",
		},
		{
			name:   "output",
			script: gapWith("os fwrite 100 4100"),
			says:   "4.0 ms of fwrite. That is output",
			omits:  "load data",
		},
		{
			name:   "lock",
			script: gapWith("os pthread_mutex_lock 100 4100"),
			says:   "pthread_mutex_lock. That is a wait for another",
			omits:  "load data",
		},
		{
			name:   "sleep",
			script: gapWith("os clock_nanosleep 100 4100"),
			says:   "clock_nanosleep. The thread slept",
			omits:  "load data",
		},
		{
			name:   "driver",
			script: gapWith("os ioctl 100 4100"),
			says:   "ioctl. That is a request to a driver",
			omits:  "load data",
		},
		{
			name:   "unheard",
			script: gapWith("os shmget 100 4100"),
			says:   "4.0 ms of shmget. Not counted",
			omits:  "load data",
		},
		{
			name:   "by kind",
			script: gapWith("os usleep 100 1600\nos read 1600 2900\nos open 2900 4100"),
			says:   "2.5 ms of read and open.",
			omits:  "slept",
		},
		{
			name:   "MPI",
			script: gapWith("mpi MPI_Allreduce 100 4100\nos read 200 4000"),
			says:   "MPI calls (80.2%). The gaps hold 4.0 ms of MPI_Allreduce",
			omits:  "load data",
		},
		{
			name:   "replays",
			script: replays,
			says:   "was idle, outside graphs, for 58.0 ms",
			omits:  "loading",
		},
		{
			name:   "graphs",
			script: "call cudaGraphLaunch 0 1 id=1\ngraph 1 900 id=1",
			says:   "those inside graphs are unseen",
			omits:  "never idle",
		},
		{
			name:   "lost",
			script: gapWith("call cudaLaunchKernel 1000 1001 id=3"),
			says:   "may have been busy for 4.0 ms of that",
			omits:  "was idle",
		},
		{
			name:   "lost, on another thread",
			script: gapWith("call cudaLaunchKernel 1000 1001 id=3 tid=2"),
			says:   "since 1 launch left no record",
			omits:  "was idle",
		},
		{
			name:   "cut off",
			script: gapWith("call cudaLaunchKernel 6000 6001 id=3"),
			says:   "was idle for 5.0 ms",
			omits:  "may have been",
		},
		{
			name:   "shared",
			script: gapWith("kernel 100 4900 pid=2"),
			says:   "ran nothing of this process for 5.0 ms",
			omits:  "was idle for",
		},
		{
			name:   "migration",
			script: "kernel 0 10\nmemcpy 5000 5010 id=0 kind=11",
			says:   "prefetch",
			omits:  "Start the capture",
		},
		{
			name:   "trimmed",
			script: "kernel 0 10 id=1\nkernel 5000 5010 id=2",
			says:   "Start the capture before",
			omits:  "prefetch",
		},
		{
			name: "dependency",
			script: "call cudaLaunchKernel 0 1 id=1\nkernel 1 10 id=1\n" +
				"call cudaLaunchKernel 2 3 id=2\nkernel 5000 5010 id=2",
			says:  "what the streams wait for",
			omits: "larger kernels",
		},
		{
			name:   "skew",
			script: gapWith("call cudaLaunchKernel 9000 9001 id=3\nkernel 5005 5010 id=3"),
			says:   "the main cause seems to be",
			omits:  "cause is",
		},
		{
			name:   "first launch",
			script: "memset 0 10\ncall cudaLaunchKernel 10 5000 id=1\nkernel 5000 5010 id=1",
			says:   "5.0 ms of kernels' slow first launches, which were probably loading",
			omits:  "CUDA graph",
		},
	} {
		// The call after all work gives every lead an ending.
		lead := strings.Join(idleOf(t, c.script+"\ncall cudaGetDevice 900000 900001").Lead, " ")
		if !strings.Contains(lead, c.says) || strings.Contains(lead, c.omits) {
			t.Errorf("%s: want %q and not %q in: %s", c.name, c.says, c.omits, lead)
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
