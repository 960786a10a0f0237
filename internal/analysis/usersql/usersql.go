// Package usersql runs a user's SQL on an export, which it cannot change, with tables derived in Go beside it.
package usersql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/table"
)

// database is an export with the derived tables that have been built so far.
type database struct {
	conn    *sql.Conn
	unbuilt Derived
	// tables are all the names that a query may use.
	tables []string
}

// Run answers a query with a table named "result".
func Run(ctx context.Context, path, text string, derived Derived) (*table.Table, error) {
	if err := registerRegexp(); err != nil {
		return nil, err
	}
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
	if err := forbidWriting(ctx, conn); err != nil {
		return nil, err
	}
	d := &database{conn: conn, unbuilt: derived, tables: slices.Sorted(maps.Keys(derived))}
	if err := d.addOwnTables(ctx, text); err != nil {
		return nil, err
	}
	return d.runAll(ctx, text)
}

func forbidWriting(ctx context.Context, conn *sql.Conn) error {
	// VACUUM INTO attaches its target too, so this closes both ways to write a file.
	if _, err := driver.Limit(conn, codes.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return err
	}
	if _, err := conn.ExecContext(ctx, "PRAGMA query_only = ON"); err != nil {
		return explain(err)
	}
	return nil
}

// addOwnTables lists the export's tables. Another tool may have added one with the name of a derived table, which
// must not pass for ours. If the query mentions that name, ours is built at once, and so hides the other.
func (d *database) addOwnTables(ctx context.Context, query string) error {
	own, err := read(ctx, d.conn, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
	if err != nil {
		return explain(err)
	}
	for _, row := range own.Rows {
		name := row.Cells[0].Str
		d.tables = append(d.tables, name)
		if d.canBuild(name) && mentions(query, name) {
			if err := d.build(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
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
		case len(result.Columns) == 0: // such as BEGIN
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
		match := noSuchTable.FindStringSubmatch(err.Error())
		if match == nil {
			return nil, d.explainStatement(ctx, statement, err)
		}
		missing := match[1]
		if !d.canBuild(missing) {
			return nil, &MissingTable{Name: missing, Nearest: human.Nearest(missing, d.tables)}
		}
		if err := d.build(ctx, missing); err != nil {
			return nil, err
		}
	}
}
