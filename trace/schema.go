package trace

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/trace/internal/btree"
)

type schemaEntry struct {
	name string
	root int64 // 0 for a view or virtual table
}

func (f *File) readSchema() error {
	f.tables = map[string]schemaEntry{}
	err := f.query("SELECT name, coalesce(rootpage, 0) FROM sqlite_master WHERE type IN ('table', 'view')", func(rows *sql.Rows) error {
		var entry schemaEntry
		err := rows.Scan(&entry.name, &entry.root)
		f.tables[strings.ToLower(entry.name)] = entry
		return err
	})
	switch {
	case err != nil || f.has("StringIds"):
		return err
	case f.has("StringTable"):
		return fmt.Errorf("this is an nvprof database, %w; capture again with: nsys profile --export sqlite PROGRAM", ErrNotExport)
	}
	return fmt.Errorf("this SQLite file has no StringIds table, so it is %w; %s", ErrNotExport, exportCure)
}

func (f *File) query(query string, each func(*sql.Rows) error) error {
	rows, err := f.db.Query(query)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = each(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

func (f *File) has(table string) bool {
	_, ok := f.tables[strings.ToLower(table)]
	return ok
}

// successors lists the tables that a newer exporter may have put in the place of an absent one.
func (f *File) successors(table string) (names []string) {
	for key, entry := range f.tables {
		if !f.has(table) && strings.HasPrefix(key, strings.ToLower(table)) {
			names = append(names, entry.name)
		}
	}
	slices.Sort(names)
	return names
}

// field is a column to read. Its declaration is its name, followed by "?" if the table may lack it
// and by "$" if it holds text.
type field struct {
	name           string
	optional, text bool
}

func (f field) kind() btree.Kind {
	if f.text {
		return btree.Bytes
	}
	return btree.Int
}

func fields(declarations string) (list []field) {
	for _, word := range strings.Fields(declarations) {
		list = append(list, field{strings.TrimRight(word, "?$"), strings.Contains(word, "?"), strings.Contains(word, "$")})
	}
	return list
}

// layout finds the fields in a table's rows, and reports whether the page scanner can read them.
func (f *File) layout(table string, wanted []field) (columns []btree.Column, scannable bool, err error) {
	columns = make([]btree.Column, len(wanted))
	for i := range columns {
		columns[i] = btree.Column{Position: btree.Absent, Expect: wanted[i].kind()}
	}
	scannable = f.pages != nil && f.tables[strings.ToLower(table)].root > 0
	// A primary key is the rowid exactly when SQLite made no index for it.
	query := fmt.Sprintf(`SELECT cid, name, dflt_value, hidden > 0,
		pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list('%[1]s') WHERE origin = 'pk'),
		(SELECT wr FROM pragma_table_list('%[1]s')) FROM pragma_table_xinfo('%[1]s')`, table)
	err = f.query(query, func(rows *sql.Rows) error {
		var column btree.Column
		var name string
		var fallback sql.NullString
		var generated, isRowID, withoutRowID bool
		if err := rows.Scan(&column.Position, &name, &fallback, &generated, &isRowID, &withoutRowID); err != nil {
			return err
		}
		scannable = scannable && !generated && !withoutRowID
		i := slices.IndexFunc(wanted, func(w field) bool { return strings.EqualFold(w.name, name) })
		if i < 0 {
			return nil
		}
		if isRowID {
			column.Position = btree.RowID
		}
		if fallback.Valid && !strings.EqualFold(fallback.String, "NULL") {
			number, err := strconv.ParseInt(fallback.String, 10, 64)
			column.Default, scannable = btree.Value{Kind: btree.Int, Int: number}, scannable && err == nil
		}
		column.Expect = columns[i].Expect
		columns[i] = column
		return nil
	})
	for i, w := range wanted {
		if err == nil && !w.optional && columns[i].Position == btree.Absent {
			err = fmt.Errorf("table %s has no column %s, which is needed; export the report again with: nsys export --type sqlite", table, w.name)
		}
	}
	return columns, scannable, err
}
