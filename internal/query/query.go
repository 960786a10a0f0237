// Package query runs a user's SQL on an export, which it cannot change, with tables derived in Go beside it.
package query

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/nsysq/nsysq/internal/human"
	"github.com/nsysq/nsysq/internal/sqlite"
	"github.com/nsysq/nsysq/internal/table"
)

// Derived makes the tables that a query may name beside the export's own.
type Derived map[string]func() (*table.Table, error)

// MissingTable is the error for a query that names a table which the export lacks.
type MissingTable struct{ Name, Nearest string }

func (e *MissingTable) Error() string {
	return fmt.Sprintf("it has no table %s; did you mean %s? An export holds only the tables for which it has rows", e.Name, e.Nearest)
}

var (
	noSuchTable = regexp.MustCompile(`no such table: (?:temp\.)?(.*?)( \(\d+\))?$`)
	errorCode   = regexp.MustCompile(`^SQL logic error: | \(\d+\)$`)
)

// Run answers a query with a table named "result".
func Run(ctx context.Context, path, text string, derived Derived) (*table.Table, error) {
	db, err := sqlite.OpenImmutable(path)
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
	own, err := read(ctx, conn, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
	if err != nil {
		return nil, explain(err)
	}
	var names []string
	for name := range derived {
		names = append(names, name)
	}
	for _, row := range own.Rows {
		name := row.Cells[0].Str
		// Another tool may have added a table with one of our names, which must not pass for ours.
		if names = append(names, name); derived[strings.ToLower(name)] != nil && strings.Contains(strings.ToLower(text), strings.ToLower(name)) {
			if err := fill(ctx, conn, strings.ToLower(name), derived); err != nil {
				return nil, err
			}
		}
	}
	for {
		if _, err := conn.ExecContext(ctx, "PRAGMA query_only = ON"); err != nil {
			return nil, err
		}
		result, err := read(ctx, conn, text)
		if err == nil {
			return result, nil
		}
		// SQLite's own parser says which tables the query needs.
		missing := noSuchTable.FindStringSubmatch(err.Error())
		if missing == nil {
			return nil, explain(err)
		}
		if derived[strings.ToLower(missing[1])] == nil {
			return nil, &MissingTable{missing[1], human.Nearest(missing[1], names)}
		}
		if err := fill(ctx, conn, strings.ToLower(missing[1]), derived); err != nil {
			return nil, err
		}
	}
}

func explain(err error) error {
	message := errorCode.ReplaceAllString(err.Error(), "")
	switch {
	case sqlite.IsCorrupt(err):
		return fmt.Errorf("the file is damaged: %s; copy or export it again", message)
	case strings.Contains(message, "readonly") || strings.Contains(message, "too many attached"):
		return errors.New("the query would write or attach a database, and sql only reads; save a result with -o")
	}
	return fmt.Errorf("the query failed: %s; `nsysq sql --help` lists the tables", message)
}

// fill creates a derived table in SQLite's temporary database, where joins on it get automatic indexes.
func fill(ctx context.Context, conn *sql.Conn, name string, derived Derived) error {
	t, err := derived[name]()
	if delete(derived, name); err != nil {
		return err
	}
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, sqlite.Quote(c.Name)+map[bool]string{true: " TEXT", false: " INTEGER"}[c.Unit == table.Text])
	}
	if _, err := conn.ExecContext(ctx, fmt.Sprintf("PRAGMA query_only = OFF; CREATE TEMP TABLE %s (%s); BEGIN", name, strings.Join(columns, ", "))); err != nil {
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
			return fmt.Errorf("cannot build table %s (%w); set TMPDIR to a folder with room", name, err)
		}
	}
	_, err = conn.ExecContext(ctx, "COMMIT")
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
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			err = store.Append(cells)
		}
	}
	if err = errors.Join(err, rows.Err()); err == nil && len(names) == 0 {
		err = errors.New("it selects nothing")
	}
	if err != nil {
		return nil, err
	}
	return t, store.Into(t)
}
