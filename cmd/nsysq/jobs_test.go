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

func job(t *testing.T, training fixtures.Training) string {
	folder := t.TempDir()
	for training.Rank = range training.Ranks {
		testkit.Must(t, training.Write(filepath.Join(folder, fmt.Sprintf("rank%d.sqlite", training.Rank))))
	}
	return folder
}

func TestStragglerIsNamedWithItsCause(t *testing.T) {
	t.Parallel()
	training := fixtures.Training{Ranks: 64, Steps: 8}
	if got := ask(t, job(t, training), "ranks", ".", "--range", "step").Tables; len(got["stragglers"]) != 0 || len(got["ranks"]) != 64 {
		t.Errorf("ranks that only start late give %v", got["stragglers"])
	}
	training.ExtraLoad = map[int]int64{41: 3e6}
	got := ask(t, job(t, training), "ranks", "rank*.sqlite", "--range", "step", "--skip", "2").Tables["stragglers"]
	if len(got) != 1 || !got[0].holds("rank=41", "source=rank41.sqlite", "cause=os", "range=load", "late_steps=6") {
		t.Errorf("a slow loader gives %v", got)
	}
}

func TestStepsAreMatchedByClockWhenCapturesDiffer(t *testing.T) {
	t.Parallel()
	folder := job(t, fixtures.Training{Ranks: 3, Steps: 12, ExtraLoad: map[int]int64{2: 3e6}})
	testkit.Edit(t, filepath.Join(folder, "rank0.sqlite"), "DELETE FROM NVTX_EVENTS WHERE rowid IN (SELECT rowid FROM NVTX_EVENTS WHERE text = 'step' LIMIT 3)")
	got := ask(t, folder, "ranks", ".", "--range", "step").Tables
	if len(got["steps"]) != 9 || !got["stragglers"][0].holds("rank=2", "late_steps=9") || len(fmt.Sprint(got["steps"][0]["start_spread_ns"])) > 6 {
		t.Errorf("%v\n%v", got["steps"], got["stragglers"])
	}
}

func TestSeveralExports(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	// The two use the same pid and correlation ids.
	for name, ends := range map[string][]int{"a.sqlite": {1, 2, 3}, "b.sqlite": {10, 20}} {
		script := ""
		for i, length := range ends {
			script += fmt.Sprintf("range step %d %d\ncall cudaLaunchKernel %[1]d %[1]d id=%[3]d\nkernel %[1]d %[4]d id=%[3]d\n", 100*i, 100*i+50, i+1, 100*i+length)
		}
		testkit.Must(t, fixtures.Write(filepath.Join(folder, name), script))
	}
	for _, c := range []struct{ args, table, want string }{
		{"ranges", "ranges", "source=a.sqlite busy=6"}, {"ranges --combine", "ranges", "count=5 busy=36"}, {"ranges --combine --tree", "ranges", "path=step busy=36"},
		{"ranges --combine", "totals", "op=36"}, {"kernels --combine", "kernels", "count=5 median=3 share_pct=100"}, {"steps --combine", "summary", "metric=wall n=5"},
		{"idle --combine", "gpus", "idle=287 start=null"}, {"summary --combine", "gpus", "busy=36"}, {"idle --min 0", "gpu_gaps", "source=a.sqlite duration=99"},
	} {
		if rows := ask(t, folder, append(strings.Fields(c.args), ".")...).Tables[c.table]; !rows[0].holds(strings.Fields(c.want)...) {
			t.Errorf("%s: want %s in %v", c.args, c.want, rows)
		}
	}
	testkit.Must(t, fixtures.Write(filepath.Join(folder, "c.sqlite"), "range step 0 1"))
	writeFile(t, "", folder, "broken.sqlite")
	got := execute(t, in(folder, "nsysq", "ranges", ".", "--combine", "--keep-going", "--format", "json"))
	if got.code != 1 || !strings.Contains(got.stderr, "broken.sqlite") || !decode[reply](t, got.stdout).Tables["ranges"][0].holds("count=6", "busy=null") {
		t.Errorf("%+v", got)
	}
}

func TestCompareGateAndVerdict(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for seed := range uint64(5) {
		testkit.Must(t, fixtures.Training{Steps: 10, Seed: seed}.Write(filepath.Join(folder, fmt.Sprint("a", seed))))
		testkit.Must(t, fixtures.Training{Steps: 10, Seed: 10 + seed, Load: 11e6}.Write(filepath.Join(folder, fmt.Sprint("b", seed))))
	}
	testkit.Must(t, fixtures.Training{Steps: 40, Seed: 99}.Write(filepath.Join(folder, "longer")))
	for args, want := range map[string]int{"a0 a0": 0, "a0 longer": 0, "a0 b0": 3, "b0 a0": 0, "--base a* --new b* --range step": 3, "--base a[012] --new b[012]": 4, "a0": 2} {
		if got := execute(t, in(folder, "nsysq", strings.Fields("compare --skip 2 --fail-above 5% "+args)...)); got.code != want {
			t.Errorf("%s exits %d, want %d: %s", args, got.code, want, got.stderr)
		}
	}
	for micros, want := range map[int]string{60_000: "keep it on the GPU", 5000: "keep it on the CPU"} {
		script := `system CpuCores 1` + "\n"
		for i := range 10 {
			script += fmt.Sprintf("range step %d %d\n", 100_000*i, 100_000*i+micros+i)
		}
		if row := ask(t, folder, "compare", testkit.Export(t, script), "a0", "--range", "step").Tables["compare"][0]; row["verdict"] != want {
			t.Errorf("%d µs on the CPU: %v", micros, row)
		}
	}
	machine := func(model string) string { return testkit.Export(t, "gpu 0 "+model+"\nkernel 0 1") }
	if got := ask(t, folder, "compare", machine("A100"), machine("H100"), "--by", "kernel").Warnings; got[0].Code != "different-hardware" {
		t.Error(got)
	}
}

func TestParquetGivesTheCombinedTable(t *testing.T) {
	t.Parallel()
	duckdb, folder := testkit.Program(t, "duckdb"), job(t, fixtures.Training{Ranks: 3, Steps: 5})
	testkit.Must(t, os.Mkdir(filepath.Join(folder, "node2"), 0o777))
	testkit.Must(t, os.Rename(filepath.Join(folder, "rank2.sqlite"), filepath.Join(folder, "node2", "rank0.sqlite")))
	var writers sync.WaitGroup
	for _, name := range []string{"rank0.sqlite", "rank1.sqlite", "node2/rank0.sqlite"} {
		writers.Go(func() {
			if got := execute(t, in(folder, "nsysq", "export", name, "-o", "tables", "--format", "parquet")); got.code != 0 {
				t.Error(got.stderr)
			}
		})
	}
	writers.Wait()
	succeed(t, folder, "nsysq", "export", filepath.Join(folder, "rank0.sqlite"), "-o", "tables", "--format", "parquet") // a rerun replaces
	want := ask(t, folder, "ranges", ".", "node2", "--combine", "--columns", "domain,name,count,wall,busy,kernel,memcpy,lost").Tables
	query := func(sql string) []row {
		return decode[[]row](t, succeed(t, folder, duckdb, "-json", "-c", sql))
	}
	got := query("CREATE VIEW range_totals AS FROM 'tables/range_totals/*.parquet';\n" + readFile(t, testkit.Root(), "examples", "cluster", "combined.sql"))
	if diff := cmp.Diff(want["ranges"], got); diff != "" {
		t.Error(diff)
	}
	owned := query(`SELECT sum(o.duration_ns)::BIGINT AS attributed_ns, max(o.format_version) AS version FROM 'tables/ops/*.parquet' o
		JOIN read_parquet('tables/ranges/*.parquet') r ON r.source = o.source AND r.id = o.range_id AND r.name = o.range`)[0]
	if owned["attributed_ns"] != want["totals"][0]["attributed_ns"] || fmt.Sprint(owned["version"]) != "1" {
		t.Errorf("%v, want %v", owned, want["totals"])
	}
}
