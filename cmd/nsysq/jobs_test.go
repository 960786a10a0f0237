package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/testkit"
)

// job is a new folder with an export for each rank of a training run.
func job(t *testing.T, training fixtures.Training) string {
	folder := t.TempDir()
	for rank := range training.Ranks {
		training.Rank = rank
		testkit.Must(t, training.Write(filepath.Join(folder, fmt.Sprintf("rank%d.sqlite", rank))))
	}
	return folder
}

func TestRanksThatOnlyStartLateAreNoStragglers(t *testing.T) {
	t.Parallel()
	folder := job(t, fixtures.Training{Ranks: 64, Steps: 8})
	got := ask(t, folder, "ranks", ".", "--range", "step").Tables
	if len(got["stragglers"]) != 0 || len(got["ranks"]) != 64 {
		t.Errorf("%d ranks, and the stragglers %v", len(got["ranks"]), got["stragglers"])
	}
}

func TestStragglerIsNamedWithItsCause(t *testing.T) {
	t.Parallel()
	folder := job(t, fixtures.Training{Ranks: 64, Steps: 8, ExtraLoad: map[int]int64{41: 3e6}})
	got := ask(t, folder, "ranks", "rank*.sqlite", "--range", "step", "--skip", "2").Tables["stragglers"]
	if len(got) != 1 || !got[0].holds("rank=41", "source=rank41.sqlite", "cause=os", "range=load", "late_steps=6") {
		t.Errorf("a slow loader gives %v", got)
	}
}

func TestStepsAreMatchedByClockWhenCapturesDiffer(t *testing.T) {
	t.Parallel()
	folder := job(t, fixtures.Training{Ranks: 3, Steps: 12, ExtraLoad: map[int]int64{2: 3e6}})
	testkit.Edit(t, filepath.Join(folder, "rank0.sqlite"),
		"DELETE FROM NVTX_EVENTS WHERE rowid IN (SELECT rowid FROM NVTX_EVENTS WHERE text = 'step' LIMIT 3)")
	got := ask(t, folder, "ranks", ".", "--range", "step").Tables
	if len(got["steps"]) != 9 {
		t.Fatalf("the steps are %v", got["steps"])
	}
	if startTogether := numberOf(got["steps"][0]["start_spread_ns"]) < 1e6; !startTogether {
		t.Errorf("the first step is %v", got["steps"][0])
	}
	if !got["stragglers"][0].holds("rank=2", "late_steps=9") {
		t.Errorf("the stragglers are %v", got["stragglers"])
	}
}

// withTwoRuns is a new folder with two exports that use the same pid and correlation ids. Each step has one kernel.
func withTwoRuns(t *testing.T) string {
	folder := t.TempDir()
	for name, kernelLengths := range map[string][]int{"a.sqlite": {1, 2, 3}, "b.sqlite": {10, 20}} {
		script := ""
		for i, length := range kernelLengths {
			step := fmt.Sprintf("range step @0 @50\ncall cudaLaunchKernel @0 @0 id=#\nkernel @0 @%d id=#", length)
			script += instance(i, 100, step)
		}
		testkit.Must(t, fixtures.Write(filepath.Join(folder, name), script))
	}
	return folder
}

func TestSeveralExports(t *testing.T) {
	t.Parallel()
	folder := withTwoRuns(t)
	for _, c := range []struct{ args, table, firstRow string }{
		{"ranges", "ranges", "source=a.sqlite busy=6"},
		{"ranges --combine", "ranges", "count=5 busy=36"},
		{"ranges --combine --tree", "ranges", "path=step busy=36"},
		{"ranges --combine", "totals", "op=36"},
		{"kernels --combine", "kernels", "count=5 median=3 share_pct=100"},
		{"steps --combine", "summary", "metric=wall n=5"},
		{"idle --combine", "gpus", "idle=287 start=null"},
		{"summary --combine", "gpus", "busy=36"},
		{"idle --min 0", "gpu_gaps", "source=a.sqlite duration=99"},
	} {
		rows := ask(t, folder, append(strings.Fields(c.args), ".")...).Tables[c.table]
		if !rows[0].holds(strings.Fields(c.firstRow)...) {
			t.Errorf("%s: want %s in %v", c.args, c.firstRow, rows)
		}
	}
}

func TestKeepGoingCombinesTheExportsThatCanBeRead(t *testing.T) {
	t.Parallel()
	folder := withTwoRuns(t)
	testkit.Must(t, fixtures.Write(filepath.Join(folder, "c.sqlite"), "range step 0 1"))
	writeFile(t, "", folder, "broken.sqlite")
	got := nsysq(t, folder, "ranges", ".", "--combine", "--keep-going", "--format", "json")
	if got.code != 1 || !strings.Contains(got.stderr, "broken.sqlite") {
		t.Errorf("%+v", got)
	}
	// The GPU time is unknown in c.sqlite, and so in the sum.
	if step := decode[reply](t, got.stdout).Tables["ranges"][0]; !step.holds("count=6", "busy=null") {
		t.Error(step)
	}
}

func TestCompareGate(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	write := func(name string, training fixtures.Training) {
		testkit.Must(t, training.Write(filepath.Join(folder, name)))
	}
	for seed := range uint64(5) {
		write(fmt.Sprint("a", seed), fixtures.Training{Steps: 10, Seed: seed})
		write(fmt.Sprint("b", seed), fixtures.Training{Steps: 10, Seed: 10 + seed, Load: 11e6})
	}
	write("longer", fixtures.Training{Steps: 40, Seed: 99})
	for args, want := range map[string]int{
		"a0 a0":                           0,
		"a0 longer":                       0,
		"a0 b0":                           3,
		"b0 a0":                           0,
		"--base a* --new b* --range step": 3,
		"--base a[012] --new b[012]":      4,
		"a0":                              2,
	} {
		got := nsysq(t, folder, strings.Fields("compare --skip 2 --fail-above 5% "+args)...)
		if got.code != want {
			t.Errorf("%s exits %d, want %d: %s", args, got.code, want, got.stderr)
		}
	}
}

func TestCompareSaysWhereToKeepTheWork(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	testkit.Must(t, fixtures.Training{Steps: 10}.Write(filepath.Join(folder, "gpu.sqlite")))
	for micros, want := range map[int]string{60_000: "keep it on the GPU", 5000: "keep it on the CPU"} {
		script := "system CpuCores 1\n"
		for i := range 10 {
			script += instance(i, 100_000, fmt.Sprintf("range step @0 @%d", micros+i))
		}
		got := ask(t, folder, "compare", testkit.Export(t, script), "gpu.sqlite", "--range", "step")
		if step := got.Tables["compare"][0]; step["verdict"] != want {
			t.Errorf("%d µs on the CPU: %v", micros, step)
		}
	}
}

func TestCompareWarnsOfDifferentHardware(t *testing.T) {
	t.Parallel()
	machine := func(model string) string { return testkit.Export(t, "gpu 0 "+model+"\nkernel 0 1") }
	got := ask(t, t.TempDir(), "compare", machine("A100"), machine("H100"), "--by", "kernel")
	if got.Warnings[0].Code != "different-hardware" {
		t.Error(got.Warnings)
	}
}

// withParquet is a new folder with three ranks, two of which have the same file name, and their Parquet files
// in "tables". The ranks were exported at the same time, and one of them again, which replaces its files.
func withParquet(t *testing.T) string {
	folder := job(t, fixtures.Training{Ranks: 3, Steps: 5})
	testkit.Must(t, os.Mkdir(filepath.Join(folder, "node2"), 0o777))
	testkit.Must(t, os.Rename(filepath.Join(folder, "rank2.sqlite"), filepath.Join(folder, "node2", "rank0.sqlite")))
	export := func(name string) {
		if got := nsysq(t, folder, "export", name, "-o", "tables", "--format", "parquet"); got.code != 0 {
			t.Error(got.stderr)
		}
	}
	var writers sync.WaitGroup
	for _, name := range []string{"rank0.sqlite", "rank1.sqlite", "node2/rank0.sqlite"} {
		writers.Go(func() { export(name) })
	}
	writers.Wait()
	export(filepath.Join(folder, "rank0.sqlite"))
	return folder
}

func TestParquetGivesTheCombinedTables(t *testing.T) {
	t.Parallel()
	duckdb := testkit.Program(t, "duckdb")
	folder := withParquet(t)
	query := func(t *testing.T, sql string) []row {
		return decode[[]row](t, succeed(t, folder, duckdb, "-json", "-c", sql))
	}
	const columns = "domain,name,count,wall,busy,kernel,memcpy,lost"
	want := ask(t, folder, "ranges", ".", "node2", "--combine", "--columns", columns).Tables

	t.Run("the example's query", func(t *testing.T) {
		const view = "CREATE VIEW range_totals AS FROM 'tables/range_totals/*.parquet';\n"
		got := query(t, view+readFile(t, testkit.Root(), "examples", "cluster", "combined.sql"))
		if diff := cmp.Diff(want["ranges"], got); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("ops joined to their ranges", func(t *testing.T) {
		owned := query(t, `SELECT sum(o.duration_ns)::BIGINT AS attributed_ns, max(o.format_version) AS version
			FROM 'tables/ops/*.parquet' o JOIN read_parquet('tables/ranges/*.parquet') r
			ON r.source = o.source AND r.id = o.range_id AND r.name = o.range`)[0]
		if owned["attributed_ns"] != want["totals"][0]["attributed_ns"] || !owned.holds("version=1") {
			t.Errorf("%v, want %v", owned, want["totals"])
		}
	})
}
