package trace

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nsysq/nsysq/internal/testkit"
)

var everything = Options{Parts: OpDetails | OSCalls | MPICalls | Stalls | Allocations | Backtraces}

func read(t *testing.T, path string, scanner bool) *Trace {
	t.Helper()
	f, err := Open(path)
	testkit.Must(t, err)
	defer f.Close()
	if !scanner {
		f.pages = nil
	}
	loaded, err := f.Load(t.Context(), everything)
	testkit.Must(t, err)
	testkit.Must(t, loaded.Check())
	return loaded
}

func same(t *testing.T, want, got *Trace) {
	t.Helper()
	if !reflect.DeepEqual(want, got) {
		t.Fatalf("%.3000s", cmp.Diff(want, got, cmp.AllowUnexported(Call{}, Range{})))
	}
}

func TestScannerAgreesWithDriver(t *testing.T) {
	for seed := range uint64(10) {
		path := testkit.Export(t, strings.Join(testkit.Tangled(seed), "\n"))
		same(t, read(t, path, false), read(t, path, true))
	}
}

func TestScannerAgreesWithDriverOnRealExports(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.RealExports(t), "*.sqlite"))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			same(t, read(t, path, false), read(t, path, true))
		})
	}
}

// A table of many parts has its rows counted from keys, which deleted rows make too high.
func TestManyPartsWithDeletedRows(t *testing.T) {
	path := testkit.Export(t, "range a 0 1")
	testkit.Edit(t, path, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
		INSERT INTO NVTX_EVENTS (start, "end", eventType, globalTid, text) SELECT i * 10, i * 10 + 5, 59 - 25 * (i % 9 = 0), i % 3, (i % 50) || hex(zeroblob(200)) FROM n`,
		"DELETE FROM NVTX_EVENTS WHERE rowid % 7 = 0")
	same(t, read(t, path, false), read(t, path, true))
}

var sample = "domain 1 lib\nrange é 0 50 domain=1 registered=1\nrange " + strings.Repeat("long", 3000) + ` 5 20
call cudaLaunchKernel 6 8 id=1
kernel 9 30 id=1
memcpy 31 40 id=2`

func TestEditedExportsReadTheSame(t *testing.T) {
	want := read(t, testkit.Export(t, sample), true)
	rebuild := func(table, as string) []string {
		return []string{"ALTER TABLE " + table + " RENAME TO old", as}
	}
	for name, edits := range map[string][]string{
		"vacuumed":      {"PRAGMA page_size = 512", "PRAGMA auto_vacuum = FULL", "VACUUM"},
		"wal mode":      {"PRAGMA journal_mode = WAL"},
		"indexed":       {`CREATE INDEX i ON NVTX_EVENTS ("end")`, "ANALYZE"},
		"more columns":  {"ALTER TABLE NVTX_EVENTS ADD COLUMN extra TEXT DEFAULT 'x'", "CREATE TABLE mine (x)"},
		"fewer columns": {"ALTER TABLE NVTX_EVENTS DROP COLUMN endGlobalTid", "ALTER TABLE NVTX_EVENTS DROP COLUMN color", "ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME DROP COLUMN eventClass"},
		"short rows":    {"ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN streamId", "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD COLUMN streamId INTEGER DEFAULT 7"},
		"generated":     {"ALTER TABLE NVTX_EVENTS ADD COLUMN length AS (\"end\" - start)"},
		"view":          rebuild("NVTX_EVENTS", "CREATE VIEW nvtx_events AS SELECT * FROM old"),
		"without rowid": rebuild("StringIds", "CREATE TABLE StringIds (value, id INTEGER PRIMARY KEY) WITHOUT ROWID; INSERT INTO StringIds SELECT value, id FROM old"),
		"no rowid key":  rebuild("StringIds", "CREATE TABLE StringIds (id INT PRIMARY KEY, value); INSERT INTO StringIds SELECT id, value FROM old ORDER BY id DESC"),
		"floats": rebuild("CUPTI_ACTIVITY_KIND_RUNTIME",
			`CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT start + 0.0 AS START, "end", globalTid, nameId, correlationId + 0.0 AS correlationId FROM old`),
	} {
		t.Run(name, func(t *testing.T) {
			path := testkit.Export(t, sample)
			testkit.Edit(t, path, edits...)
			same(t, want, read(t, path, true))
			if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
				t.Errorf("left beside the input: %v", files)
			}
		})
	}
}

func TestUTF16(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wide")
	testkit.Edit(t, path, "PRAGMA encoding = 'UTF-16le'", "CREATE TABLE StringIds (id, value)",
		`CREATE TABLE NVTX_EVENTS AS SELECT 1 AS start, 2 AS "end", 59 AS eventType, 5 AS globalTid, 'é' AS text`)
	if got := read(t, path, true).Labels; len(got) != 1 || got[0].Name != "é" {
		t.Fatal(got)
	}
}

func TestWriteAheadLogIsReadFromACopy(t *testing.T) {
	path := testkit.Export(t, "range old 0 1")
	db, err := sql.Open("sqlite", path)
	testkit.Must(t, err)
	defer db.Close()
	_, err = db.Exec("PRAGMA journal_mode = WAL; UPDATE NVTX_EVENTS SET text = 'new'")
	testkit.Must(t, err)
	folder, private := t.TempDir(), t.TempDir()
	for _, suffix := range []string{"", "-wal"} {
		testkit.Must(t, copyFile(path+suffix, filepath.Join(folder, "t"+suffix)))
	}
	t.Setenv("TMPDIR", private)
	name := read(t, filepath.Join(folder, "t"), true).Labels[0].Name
	beside, _ := os.ReadDir(folder)
	if left, _ := os.ReadDir(private); name != "new" || len(beside) != 2 || len(left) != 0 {
		t.Fatalf("name %q, beside the input %v, temporary %v", name, beside, left)
	}
}

func TestInexactIntegersAreRefused(t *testing.T) {
	path := testkit.Export(t, "range a 0 1")
	testkit.Edit(t, path, "ALTER TABLE NVTX_EVENTS RENAME TO old", `CREATE TABLE NVTX_EVENTS AS SELECT 1.8e18 AS start, "end", eventType, globalTid, text FROM old`)
	if _, err := Read(t.Context(), path, Options{}); err == nil || !strings.Contains(err.Error(), "not an exact integer") {
		t.Fatal(err)
	}
}

func TestLimits(t *testing.T) {
	path := testkit.Export(t, sample)
	for _, options := range []Options{{MaxEvents: 3}, {MaxNameBytes: 100}} {
		var limit *LimitError
		if _, err := Read(t.Context(), path, options); !errors.As(err, &limit) || limit.Events != (options.MaxEvents > 0) {
			t.Errorf("%+v: %v", options, err)
		}
	}
}

func TestChainOffsetIsFoundPerFile(t *testing.T) {
	for _, chains := range [][2]string{{"1", "2"}, {"2", "3"}} {
		got := read(t, testkit.Export(t, `
			call cudaMemcpy 0 10 id=1 class=67 chain=1
			call cudaMemcpy_v3020 1 9 id=1
			call cudaMemcpyAsync 20 30 id=2 class=67 chain=2
			call cudaMemcpyAsync_v3020 21 29 id=2
			frame `+chains[0]+` cudaMemcpy libcudart.so
			frame `+chains[0]+` first app
			frame `+chains[1]+` cudaMemcpyAsync libcudart.so
			frame `+chains[1]+` second app`), true).Backtraces
		if len(got) != 2 || got[0].Frames[1].Function != "first" || got[1].Frames[1].Function != "second" {
			t.Errorf("chains %v: %+v", chains, got)
		}
	}
}
