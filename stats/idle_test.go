package stats_test

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

func TestCausesKeepTheirReleasedValues(t *testing.T) {
	constants := []stats.Cause{stats.Unknown, stats.Queued, stats.Profiler, stats.Load, stats.Wait, stats.Launch,
		stats.Alloc, stats.API, stats.OS, stats.OffCPU, stats.Host, stats.MPI}
	names := strings.Fields("unknown queued profiler load wait launch alloc api os off_cpu host mpi")
	for value, cause := range constants {
		if int(cause) != value || cause.String() != names[value] {
			t.Errorf("%s is %d, want %s and %d", cause, cause, names[value], value)
		}
	}
}

func TestACauseWhosePartWasNotLoadedIsNotRecorded(t *testing.T) {
	path := testkit.Export(t, `call cudaLaunchKernel 0 1 id=1
		kernel 1 10 id=1
		overhead 10 40
		mpi MPI_Send 40 60
		call cudaLaunchKernel 90 100 id=2
		kernel 100 110 id=2`)
	for _, parts := range []trace.Parts{0, stats.IdleParts} {
		loaded, err := trace.Read(t.Context(), path, trace.Options{Parts: parts})
		testkit.Must(t, err)
		report := stats.Idle(attribute(t, loaded, nvtx.Options{}), stats.IdleOptions{})
		want := stats.Causes{stats.Host: 80_000, stats.Launch: 10_000}
		if parts != 0 {
			want = stats.Causes{stats.Profiler: 30_000, stats.MPI: 20_000, stats.Host: 30_000, stats.Launch: 10_000}
		}
		if got := report.GPUs[0].Causes; got != want {
			t.Errorf("parts %b: %v, want %v", parts, got, want)
		}
		for _, cause := range []stats.Cause{stats.Profiler, stats.MPI} {
			if report.Recorded[cause] != (parts != 0) {
				t.Errorf("parts %b: %s is recorded: %v", parts, cause, report.Recorded[cause])
			}
		}
	}
}
