package trace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestScannerAgreesWithDriver(t *testing.T) {
	for seed := range uint64(10) {
		path := testkit.Export(t, strings.Join(testkit.Tangled(seed), "\n"))
		same(t, readByDriver(t, path), read(t, path))
	}
}

func TestScannerAgreesWithDriverOnRealExports(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testkit.RealExports(t), "*.sqlite"))
	testkit.Must(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			same(t, readByDriver(t, path), read(t, path))
		})
	}
}

// A table of many parts has its rows counted from keys, which deleted rows make too high.
func TestManyPartsWithDeletedRows(t *testing.T) {
	path := testkit.Export(t, "range a 0 1")
	testkit.Edit(t, path, `
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
		INSERT INTO NVTX_EVENTS (start, "end", eventType, globalTid, text)
		SELECT i * 10, i * 10 + 5, 59 - 25 * (i % 9 = 0), i % 3, (i % 50) || hex(zeroblob(200)) FROM n`,
		"DELETE FROM NVTX_EVENTS WHERE rowid % 7 = 0")
	same(t, readByDriver(t, path), read(t, path))
}

func TestCloseGaps(t *testing.T) {
	events := []byte("abc.de..fg")
	kept := closeGaps(events, []stretch{{0, 3}, {4, 6}, {8, 10}})
	same(t, "abcdefg", string(events[:kept]))
}

// sample has a name that needs overflow pages.
var sample = `
	domain 1 lib
	range é 0 50 domain=1 registered=1
	range ` + strings.Repeat("long", 3000) + ` 5 20
	call cudaLaunchKernel 6 8 id=1
	kernel 9 30 id=1
	memcpy 31 40 id=2`

// harmlessEdits are what other tools may do to an export.
var harmlessEdits = map[string][]string{
	"vacuumed": {"PRAGMA page_size = 512", "PRAGMA auto_vacuum = FULL", "VACUUM"},
	"wal mode": {"PRAGMA journal_mode = WAL"},
	"indexed":  {`CREATE INDEX i ON NVTX_EVENTS ("end")`, "ANALYZE"},
	"more columns": {
		"ALTER TABLE NVTX_EVENTS ADD COLUMN extra TEXT DEFAULT 'x'",
		`ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD COLUMN "" DEFAULT 'x'`,
		"CREATE TABLE mine (x)",
	},
	"fewer columns": {
		"ALTER TABLE NVTX_EVENTS DROP COLUMN endGlobalTid",
		"ALTER TABLE NVTX_EVENTS DROP COLUMN color",
		"ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME DROP COLUMN eventClass",
	},
	"short rows": {
		"ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN streamId",
		"ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD COLUMN streamId INTEGER DEFAULT 7",
	},
	"generated": {`ALTER TABLE NVTX_EVENTS ADD COLUMN length AS ("end" - start)`},
	"view": {
		"ALTER TABLE NVTX_EVENTS RENAME TO old",
		"CREATE VIEW nvtx_events AS SELECT * FROM old",
	},
	"view with no known column": {"CREATE VIEW DIAGNOSTIC_EVENT AS SELECT 1 AS other"},
	"without rowid": {
		"ALTER TABLE StringIds RENAME TO old",
		"CREATE TABLE StringIds (value, id INTEGER PRIMARY KEY) WITHOUT ROWID",
		"INSERT INTO StringIds SELECT value, id FROM old",
	},
	"no rowid key": {
		"ALTER TABLE StringIds RENAME TO old",
		"CREATE TABLE StringIds (id INT PRIMARY KEY, value)",
		"INSERT INTO StringIds SELECT id, value FROM old ORDER BY id DESC",
	},
	"floats and texts": {
		"ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME RENAME TO old",
		`CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT
			start + 0.0 AS START, "end" || '' AS "end", globalTid, nameId, correlationId + 0.0 AS correlationId
			FROM old`,
	},
}

func TestEditedExportsReadTheSame(t *testing.T) {
	want := readScript(t, sample)
	for name, edits := range harmlessEdits {
		t.Run(name, func(t *testing.T) {
			path := testkit.Export(t, sample)
			testkit.Edit(t, path, edits...)
			got := read(t, path)
			got.OtherTables = nil // some edits leave the old table behind
			same(t, want, got)
			same(t, []string{filepath.Base(path)}, filesIn(t, filepath.Dir(path)))
		})
	}
}

func filesIn(t *testing.T, folder string) (names []string) {
	entries, err := os.ReadDir(folder)
	testkit.Must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestUTF16(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wide")
	testkit.Edit(t, path,
		"PRAGMA encoding = 'UTF-16le'",
		"CREATE TABLE StringIds (id, value)",
		`CREATE TABLE NVTX_EVENTS AS SELECT 1 AS start, 2 AS "end", 59 AS eventType, 5 AS globalTid, 'é' AS text`)
	same(t, []Label{{Name: "é"}}, read(t, path).Labels)
}

func TestUnreadableColumnsAreRefused(t *testing.T) {
	for want, columns := range map[string]string{
		"column start of table NVTX_EVENTS holds a value that is not an exact integer": `1.8e18 AS start, "end"`,
		"table NVTX_EVENTS has no column end":                                          "start",
	} {
		path := testkit.Export(t, "range a 0 1")
		testkit.Edit(t, path,
			"ALTER TABLE NVTX_EVENTS RENAME TO old",
			"CREATE TABLE NVTX_EVENTS AS SELECT "+columns+", eventType, globalTid, text FROM old")
		if _, err := Read(t.Context(), path, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
