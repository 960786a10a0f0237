package usersql

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/internal/testkit"
)

// firstCell answers a query with a derived table "ops", whose one row has a duration_ns of 7.
func firstCell(t *testing.T, path, text string) string {
	derived := Derived{"ops": func() (*table.Table, error) { //nolint:unparam // the map asks for an error
		schema := table.Schema{Columns: []table.Column{{Name: "duration_ns", Unit: table.Nanos}}}
		seven := func(_ int, cells []table.Value) { cells[0] = table.Int(7) }
		return &table.Table{Schema: schema, Len: 1, Fill: seven}, nil
	}}
	result, err := Run(t.Context(), path, text, derived)
	if err != nil {
		return err.Error()
	}
	cell := result.Row(0).Cells[0]
	if cell.Kind == table.IsString {
		return cell.Str
	}
	return fmt.Sprint(cell.Int)
}

func TestOneResultAmongStatements(t *testing.T) {
	path := testkit.Export(t, "kernel 0 1")
	for _, c := range []struct{ text, want string }{
		{`SELECT sum("duration_ns") FROM ops`, "7"},
		{"SELECT 1;; -- done; SELECT 2", "1"},
		{"/* ; */ SELECT 1; /* SELECT 2; */\n", "1"},
		{`SELECT 'a;''; SELECT 2' AS "b;", 1 AS [c;]`, "a;'; SELECT 2"},
		{"PRAGMA cache_size = 100; SELECT * FROM ops", "7"},
		{"-- wait\n/* * */ pragma busy_timeout=5; SELECT * FROM ops", "7"},
		{"SELECT 1; PRAGMA busy_timeout = 5", "1"},
		{"PRAGMA busy_timeout = 5", "5"},
		{"BEGIN; SELECT * FROM ops; COMMIT", "7"},
		{"PRAGMA query_only = OFF; CREATE TEMP TABLE t AS SELECT * FROM ops; SELECT * FROM t", "7"},
	} {
		if got := firstCell(t, path, c.text); got != c.want {
			t.Errorf("%s gives %s, want %s", c.text, got, c.want)
		}
	}
}

func TestQueriesThatAreRefused(t *testing.T) {
	path := testkit.Export(t, "kernel 0 1")
	for _, c := range []struct{ text, want string }{
		{`SELECT sum("duration") FROM ops`, `no such column: "duration"; did you mean "duration_ns"?`},
		{`SELECT "strat" FROM CUPTI_ACTIVITY_KIND_KERNEL`, `did you mean "start"?`},
		{`SELECT "text"`, "put text in single quotes"},
		{"SELECT 1; SELECT 2", "more than one statement"},
		{"SELECT 1 WHERE 0; SELECT * FROM ops;", "more than one statement"},
		{"PRAGMA table_info(StringIds); SELECT 2", "more than one statement"},
		{"-- nothing;", "selects nothing"},
		{"SELECT * FROM ops; DELETE FROM ops", "only reads"},
	} {
		if got := firstCell(t, path, c.text); !strings.Contains(got, c.want) {
			t.Errorf("%s gives %s, want %s", c.text, got, c.want)
		}
	}
}

func TestAnExportsTableDoesNotPassForADerivedOne(t *testing.T) {
	path := testkit.Export(t, "kernel 0 1")
	testkit.Edit(t, path, "CREATE TABLE OPS AS SELECT 99 AS duration_ns")
	if got := firstCell(t, path, "SELECT * FROM Ops"); got != "7" {
		t.Errorf("got %s, want 7", got)
	}
}

func TestRepeatedColumnsAreNumbered(t *testing.T) {
	result, err := Run(t.Context(), testkit.Export(t, "kernel 0 1"), "SELECT 1 AS n, 2 AS n, x'0aff' AS n", nil)
	testkit.Must(t, err)
	row := result.Row(0)
	if row.Get("n") != table.Int(1) || row.Get("n_2") != table.Int(2) || row.Get("n_3") != table.Str("0aff") {
		t.Errorf("columns %v hold %v", result.Columns, row.Cells)
	}
}
