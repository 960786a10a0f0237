// Package usersql runs a user's SQL on an export, which it cannot change, with tables derived in Go beside it.
package usersql

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/table"
)

// Derived makes the tables that a query may name beside the export's own.
type Derived map[string]func() (*table.Table, error)

// database is an export with the derived tables that have been built so far.
type database struct {
	conn    *sql.Conn
	unbuilt Derived
	// tables are all the names that a query may use.
	tables []string
}

// Run answers a query with a table named "result".
func Run(ctx context.Context, path, text string, derived Derived) (*table.Table, error) {
	db, err := sqlite.OpenStrict(path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	// VACUUM INTO attaches its target too, so this closes both ways to write a file.
	if _, err := driver.Limit(conn, codes.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return nil, err
	}
	d := &database{conn: conn, unbuilt: derived, tables: slices.Sorted(maps.Keys(derived))}
	if _, err := conn.ExecContext(ctx, "PRAGMA query_only = ON"); err != nil {
		return nil, explain(err)
	}
	own, err := read(ctx, conn, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
	if err != nil {
		return nil, explain(err)
	}
	for _, row := range own.Rows {
		name := row.Cells[0].Str
		d.tables = append(d.tables, name)
		// Another tool may have added a table with one of our names, which must not pass for ours.
		if derived[strings.ToLower(name)] != nil && mentions(text, name) {
			if err := d.build(ctx, strings.ToLower(name)); err != nil {
				return nil, err
			}
		}
	}
	return d.runAll(ctx, text)
}

func mentions(text, name string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(name))
}

// setting matches a PRAGMA that sets a value, after any comments.
var setting = regexp.MustCompile(`(?i)^(\s|--.*\n|/\*([^*]|\*+[^*/])*\*+/)*pragma\s+[\w.]+\s*=`)

// runAll runs the statements one by one, because the driver would keep only the last result.
func (d *database) runAll(ctx context.Context, text string) (*table.Table, error) {
	statements, err := sqlite.Statements(text)
	if err != nil {
		return nil, err
	}
	var answer, echo *table.Table
	for _, statement := range statements {
		result, err := d.run(ctx, statement)
		switch {
		case err != nil:
			return nil, err
		case len(result.Columns) == 0:
		case setting.MatchString(statement): // some repeat their new value, which nobody asked for
			echo = result
		case answer != nil:
			return nil, errSeveralResults
		default:
			answer = result
		}
	}
	if answer == nil && echo == nil {
		return nil, explain(errors.New("it selects nothing"))
	}
	return cmp.Or(answer, echo), nil
}

// run runs one statement, after building the derived tables that it needs.
func (d *database) run(ctx context.Context, statement string) (*table.Table, error) {
	for {
		result, err := read(ctx, d.conn, statement)
		if err == nil {
			return result, nil
		}
		// SQLite's own parser says which tables the query needs.
		missing := noSuchTable.FindStringSubmatch(err.Error())
		if missing == nil {
			return nil, d.explainStatement(ctx, statement, err)
		}
		if d.unbuilt[strings.ToLower(missing[1])] == nil {
			return nil, &MissingTable{missing[1], human.Nearest(missing[1], d.tables)}
		}
		if err := d.build(ctx, strings.ToLower(missing[1])); err != nil {
			return nil, err
		}
	}
}

// build makes a derived table, and leaves the connection as writable as it was.
func (d *database) build(ctx context.Context, name string) error {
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
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, sqlite.Quote(c.Name)+map[bool]string{true: " TEXT", false: " INTEGER"}[c.Unit == table.Text])
	}
	// Unlike BEGIN, a savepoint works inside a transaction that the query has opened.
	const create = "PRAGMA query_only = OFF; CREATE TEMP TABLE %s (%s); SAVEPOINT fill"
	if _, err := conn.ExecContext(ctx, fmt.Sprintf(create, name, strings.Join(columns, ", "))); err != nil {
		return err
	}
	insert, err := conn.PrepareContext(ctx, fmt.Sprintf("INSERT INTO temp.%s VALUES (?%s)", name, strings.Repeat(", ?", len(columns)-1)))
	if err != nil {
		return err
	}
	defer insert.Close()
	values := make([]any, len(columns))
	for _, row := range t.Rows {
		for i, v := range row.Cells {
			switch v.Kind {
			case table.IsNull:
				values[i] = nil
			case table.IsString:
				values[i] = v.Str
			case table.IsFloat:
				values[i] = v.Number()
			default:
				values[i] = v.Int
			}
		}
		// With a context, the driver would start a goroutine for every row.
		if _, err := insert.Exec(values...); err != nil {
			return err
		}
	}
	_, err = conn.ExecContext(ctx, "RELEASE fill")
	return err
}

type cell struct{ into *table.Value }

func (c cell) Scan(value any) error {
	switch v := value.(type) {
	case int64:
		*c.into = table.Int(v)
	case float64:
		*c.into = table.Float(v)
	case string:
		*c.into = table.Str(v)
	case []byte:
		*c.into = table.Str(hex.EncodeToString(v))
	case time.Time:
		*c.into = table.Str(v.Format(time.RFC3339Nano))
	default:
		*c.into = table.Null
	}
	return nil
}

func read(ctx context.Context, conn *sql.Conn, text string) (*table.Table, error) {
	rows, err := conn.QueryContext(ctx, text)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	t := &table.Table{Schema: table.Schema{Name: "result", Limit: 50}, IfEmpty: "The query gave no rows."}
	cells, targets := make([]table.Value, len(names)), make([]any, len(names))
	for i, name := range names {
		for n := 2; t.Index(name) >= 0; n++ { // JSON's keys must differ
			name = fmt.Sprint(names[i], "_", n)
		}
		t.Columns, targets[i] = append(t.Columns, table.Column{Name: name, Title: name, None: "NULL"}), cell{&cells[i]}
	}
	store := table.NewStore(len(names))
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		if err := store.Append(cells); err != nil {
			return nil, storeError{err}
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if err := store.Into(t); err != nil {
		return nil, storeError{err}
	}
	return t, nil
}
