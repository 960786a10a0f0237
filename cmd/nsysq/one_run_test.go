package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/testkit"
)

// withTwoJobs is a new folder with bs1 and bs2, each a job of two ranks and 10 steps. In a step of the first, one rank
// computes for 2 ms and the other for 6, and both then transfer for 2. The second takes twice as long, an hour later.
// The session of each rank 1 begins 1 ms after that of rank 0.
func withTwoJobs(t *testing.T) string {
	folder := t.TempDir()
	for _, scale := range []int{1, 2} {
		job := filepath.Join(folder, fmt.Sprint("bs", scale))
		testkit.Must(t, os.Mkdir(job, 0o777))
		for rank, work := range []int{2000, 6000} {
			script := fmt.Sprintf("session %d\n", 1_800_000_000e9+int64(scale)*3600e9+int64(rank)*1e6)
			start := 1000 * (1 - rank)
			step := fmt.Sprintf(`range step @%[1]d @%[3]d
				call cudaLaunchKernel @%[1]d @%[1]d id=1#
				kernel @%[1]d @%[2]d id=1#
				call cudaLaunchKernel @%[1]d @%[1]d id=9#
				kernel @%[2]d @%[3]d id=9# nccl=1`, start, start+scale*work, start+scale*8000)
			for i := range 10 {
				script += instance(i, scale*8000, step)
			}
			testkit.Must(t, fixtures.Write(filepath.Join(job, fmt.Sprintf("r%d.sqlite", rank)), script))
		}
	}
	return folder
}

func TestAJobIsOneRun(t *testing.T) {
	t.Parallel()
	folder := withTwoJobs(t)
	const byShell = "bs1/r0.sqlite bs1/r1.sqlite bs2/r0.sqlite bs2/r1.sqlite"
	for _, c := range []struct{ args, table, firstRow string }{
		{"compare bs1 bs2", "runs", "base_runs=1 new_runs=1 base_n=9 base=8000 new=16000 change=slower"},
		{"compare " + byShell, "runs", "base_runs=1 new_runs=1 base=8000 new=16000"},
		{"compare bs1 bs2 --as runs", "runs", "base_runs=2 new_runs=2 base_n=2 change=untested"},
		{"compare bs1/r0.sqlite bs1/r1.sqlite", "runs", "base=8000 new=8000"},
		{"compare bs1 bs2", "changes", "part=kernels base=4000 new=8000"},
		{`sweep bs1 bs2 --param n=bs(\d)`, "sweep", "value=1 runs=1 n=10 period=8000"},
		{`sweep bs1 bs2 --param n=bs(\d) --as runs`, "sweep", "value=1 runs=2 n=2"},
		{"check bs1", "findings", "code=exposed-comm at_stake=40000"},
		{"util bs1", "gpus", "source=bs1/r0.sqlite busy=80000"},
	} {
		rows := ask(t, folder, strings.Fields(c.args)...).Tables[c.table]
		if !rows[0].holds(strings.Fields(c.firstRow)...) {
			t.Errorf("%s: want %s in %v", c.args, c.firstRow, rows)
		}
	}
	for args, want := range map[string]string{
		"compare bs1 bs2":                     "waiting for other ranks 4.0 ms against 2.0 ms",
		"compare bs1/r0.sqlite bs1":           "The same file is on both sides (r0)",
		"compare bs1/r0.sqlite bs1/r1.sqlite": "seem to be ranks of one job",
		"check bs1 bs2":                       "communicate at different times, so they are not of one job",
		"timeline bs1 bs2":                    "communicate at different times, so they are not of one job",
		"check bs1 bs2 --as job":              "a job of 4 exports",
		"check bs1 --fail-on peer-wait":       "found peer-wait",
	} {
		got := nsysq(t, folder, strings.Fields(args)...)
		if text := strings.Join(strings.Fields(got.stdout+got.stderr), " "); !strings.Contains(text, want) {
			t.Errorf("%s: want %q in %s", args, want, text)
		}
	}
}

func TestTheTimelineOfAJobHasOneClock(t *testing.T) {
	t.Parallel()
	starts := map[any]any{}
	for _, slice := range ask(t, withTwoJobs(t), "timeline", "bs1").Tables["slices"] {
		if slice["class"] == "range" && starts[slice["group"]] == nil {
			starts[slice["group"]] = numberOf(slice["start_ns"])
		}
	}
	testkit.Equal(t, map[any]any{"r0: Thread 1": 1e6, "r1: Thread 1": 1e6}, starts)
}

func TestAWindowOfAJobHoldsTheSameMomentsOfAllRanks(t *testing.T) {
	t.Parallel()
	starts := map[any]any{}
	for _, slice := range ask(t, withTwoJobs(t), "timeline", "bs1", "--from", "12ms").Tables["slices"] {
		if slice["class"] == "range" && starts[slice["group"]] == nil {
			starts[slice["group"]] = numberOf(slice["start_ns"])
		}
	}
	testkit.Equal(t, map[any]any{"r0: Thread 1": 12e6, "r1: Thread 1": 12e6}, starts)
}

func TestAReportTellsAJobFromAComparison(t *testing.T) {
	t.Parallel()
	folder := withTwoJobs(t)
	for args, want := range map[string][]string{
		"bs1":                         {`"id":"ranks"`, "peer-wait"},
		"bs1 --as runs":               {`"id":"compare"`, "r1 against r0"},
		"bs1 bs2":                     {`"id":"compare"`, "bs2 against bs1"},
		"bs1/r0.sqlite bs2/r0.sqlite": {`"id":"compare"`},
	} {
		succeed(t, folder, "nsysq", strings.Fields("report -o page.html "+args)...)
		page := readFile(t, folder, "page.html")
		for _, text := range want {
			if !strings.Contains(page, text) {
				t.Errorf("report %s lacks %s", args, text)
			}
		}
	}
}

func TestRealJobsAreBoundByMPI(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(testkit.RealExports(t), "jobs")
	for _, job := range []string{"direct", "overlapped"} {
		for command, want := range map[string]string{
			"ranks": "MPI sets the pace", "check": "MPI sets the pace", "idle": "cause is MPI calls",
		} {
			text := strings.Join(strings.Fields(succeed(t, folder, "nsysq", command, job)), " ")
			if !strings.Contains(text, want) {
				t.Errorf("%s %s: %s", command, job, text)
			}
		}
	}
}
