package sqlite_test

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/testkit"
)

// seven makes a database whose table t has one row, with an n of 7. Its name needs escaping in a URL.
func seven(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a #1 100%.sqlite")
	testkit.Edit(t, path, "CREATE TABLE t AS SELECT 7 AS n")
	return path
}

func ask(t *testing.T, open func(string) (*sql.DB, error), path, query string) (answer string, err error) {
	t.Helper()
	db, err := open(path)
	testkit.Must(t, err)
	defer db.Close()
	err = db.QueryRow(query).Scan(&answer)
	return answer, err
}

func TestImmutableReadsAndNeverWrites(t *testing.T) {
	path := seven(t)
	if got, err := ask(t, sqlite.OpenImmutable, path, "SELECT n FROM t"); got != "7" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := ask(t, sqlite.OpenImmutable, path, "DELETE FROM t RETURNING n"); err == nil {
		t.Error("a row was deleted")
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestOnlyStrictRefusesAMisspeltColumn(t *testing.T) {
	const query = `SELECT "m" FROM t`
	path := seven(t)
	if got, err := ask(t, sqlite.OpenImmutable, path, query); got != "m" {
		t.Errorf("by default: %q, %v", got, err)
	}
	if got, err := ask(t, sqlite.OpenStrict, path, query); err == nil {
		t.Errorf("strictly: %q", got)
	}
}

func TestCheckpointFoldsTheLogIn(t *testing.T) {
	path := seven(t)
	writer, err := sqlite.Create(path)
	testkit.Must(t, err)
	defer writer.Close()
	_, err = writer.Exec("PRAGMA journal_mode = WAL; UPDATE t SET n = 8")
	testkit.Must(t, err)
	// While the writer is open, the change is only in the log.
	copied := filepath.Join(t.TempDir(), "copy")
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(path + suffix)
		testkit.Must(t, err)
		testkit.Must(t, os.WriteFile(copied+suffix, content, 0o666))
	}
	testkit.Must(t, sqlite.Checkpoint(copied))
	if got, err := ask(t, sqlite.OpenImmutable, copied, "SELECT n FROM t"); got != "8" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDamageIsToldFromOtherErrors(t *testing.T) {
	path := seven(t)
	_, err := ask(t, sqlite.OpenImmutable, path, "SELECT * FROM missing")
	if err == nil || sqlite.IsCorrupt(err) || sqlite.IsOutOfRoom(err) {
		t.Errorf("a missing table gives %v", err)
	}
	testkit.Must(t, os.WriteFile(path, bytes.Repeat([]byte("text"), 1000), 0o666))
	if _, err := ask(t, sqlite.OpenImmutable, path, "SELECT n FROM t"); !sqlite.IsCorrupt(err) {
		t.Errorf("a text file gives %v", err)
	}
}

func TestStatements(t *testing.T) {
	const trigger = "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; END;"
	for text, want := range map[string][]string{
		"":                         {""},
		"SELECT 1; SELECT 2":       {"SELECT 1;", " SELECT 2"},
		"SELECT ';', [;] /* ; */;": {"SELECT ';', [;] /* ; */;", ""},
		trigger + " -- ;":          {trigger, " -- ;"},
	} {
		got, err := sqlite.Statements(text)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestQuote(t *testing.T) {
	if got := sqlite.Quote(`a "b"`); got != `"a ""b"""` {
		t.Errorf("got %s", got)
	}
}
