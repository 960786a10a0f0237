package usersql

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/table"
)

// Derived makes the tables that a query may name beside the export's own. The names are in lower case.
type Derived map[string]func() (*table.Table, error)

// canBuild reports whether a name, in any case, is that of a derived table which is not built yet.
func (d *database) canBuild(name string) bool { return d.unbuilt[strings.ToLower(name)] != nil }

// build makes a derived table, and leaves the connection as writable as it was.
func (d *database) build(ctx context.Context, name string) error {
	name = strings.ToLower(name)
	t, err := d.unbuilt[name]()
	if err != nil {
		return err
	}
	delete(d.unbuilt, name)
	var queryOnly bool
	if err := d.conn.QueryRowContext(ctx, "PRAGMA query_only").Scan(&queryOnly); err != nil {
		return err
	}
	if err := fill(ctx, d.conn, name, t); err != nil {
		if sqlite.IsOutOfRoom(err) {
			err = sqlite.ErrNoRoom
		}
		return fmt.Errorf("cannot build table %s: %w; set TMPDIR to a folder with room", name, err)
	}
	_, err = d.conn.ExecContext(ctx, fmt.Sprint("PRAGMA query_only = ", queryOnly))
	return err
}

// fill creates a table in SQLite's temporary database, where joins on it get automatic indexes.
func fill(ctx context.Context, conn *sql.Conn, name string, t *table.Table) error {
	// Unlike BEGIN, a savepoint works inside a transaction that the query has opened.
	const create = "PRAGMA query_only = OFF; CREATE TEMP TABLE %s (%s); SAVEPOINT fill"
	if _, err := conn.ExecContext(ctx, fmt.Sprintf(create, name, declare(t.Columns))); err != nil {
		return err
	}
	placeholders := "?" + strings.Repeat(", ?", len(t.Columns)-1)
	insert, err := conn.PrepareContext(ctx, fmt.Sprintf("INSERT INTO temp.%s VALUES (%s)", name, placeholders))
	if err != nil {
		return err
	}
	defer insert.Close()
	arguments := make([]any, len(t.Columns))
	for _, row := range t.Rows {
		for i, v := range row.Cells {
			arguments[i] = argument(v)
		}
		// With a context, the driver would start a goroutine for every row.
		if _, err := insert.Exec(arguments...); err != nil {
			return err
		}
	}
	_, err = conn.ExecContext(ctx, "RELEASE fill")
	return err
}

// declare lists columns for CREATE TABLE. INTEGER serves for all numbers, since SQLite keeps a fraction as it is.
func declare(columns []table.Column) string {
	var declared []string
	for _, c := range columns {
		affinity := "INTEGER"
		if c.Unit == table.Text {
			affinity = "TEXT"
		}
		declared = append(declared, sqlite.Quote(c.Name)+" "+affinity)
	}
	return strings.Join(declared, ", ")
}

// argument is a value as the driver takes it.
func argument(v table.Value) any {
	switch v.Kind {
	case table.IsNull:
		return nil
	case table.IsString:
		return v.Str
	case table.IsFloat:
		return v.Number()
	}
	return v.Int
}
