package trace

import (
	"database/sql"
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

const tablesQuery = "SELECT name, coalesce(rootpage, 0) FROM sqlite_master WHERE type IN ('table', 'view')"

// readSchema lists the tables, and refuses a database that is not an export.
func (f *File) readSchema() error {
	f.tables = map[string]schemaEntry{}
	err := f.query(tablesQuery, func(rows *sql.Rows) error {
		var entry schemaEntry
		if err := rows.Scan(&entry.name, &entry.root); err != nil {
			return err
		}
		f.tables[strings.ToLower(entry.name)] = entry
		return nil
	})
	switch {
	case err != nil:
		return err
	case f.has("StringIds"):
		return nil
	case f.has("StringTable"):
		return notExport("this is an nvprof database,", "capture again with: "+captureCommand)
	}
	return notExport("this SQLite file has no StringIds table, so it is", exportCure)
}

func (f *File) has(table string) bool {
	_, ok := f.tables[strings.ToLower(table)]
	return ok
}

func (f *File) rootPage(table string) int64 { return f.tables[strings.ToLower(table)].root }

// successors lists the tables that a newer exporter may have put in the place of an absent one.
func (f *File) successors(table string) (names []string) {
	if f.has(table) {
		return nil
	}
	for key, entry := range f.tables {
		if strings.HasPrefix(key, strings.ToLower(table)) {
			names = append(names, entry.name)
		}
	}
	slices.Sort(names)
	return names
}

// storedColumn is a column as the file declares it.
type storedColumn struct {
	position     int
	name         string
	defaultSQL   sql.NullString
	generated    bool
	isRowID      bool
	withoutRowID bool // of its table
}

// columnsQuery gives a table's storedColumns. A primary key is the rowid exactly when SQLite made no index for it.
const columnsQuery = `
	SELECT cid, name, dflt_value, hidden > 0,
		pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list('%[1]s') WHERE origin = 'pk'),
		(SELECT wr FROM pragma_table_list('%[1]s'))
	FROM pragma_table_xinfo('%[1]s')`

func (f *File) storedColumns(table string) (columns []storedColumn, err error) {
	err = f.query(fmt.Sprintf(columnsQuery, strings.ReplaceAll(table, "'", "''")), func(rows *sql.Rows) error {
		var c storedColumn
		err := rows.Scan(&c.position, &c.name, &c.defaultSQL, &c.generated, &c.isRowID, &c.withoutRowID)
		columns = append(columns, c)
		return err
	})
	return columns, err
}

// tableLayout is where the wanted columns are in a table's rows.
type tableLayout struct {
	columns []btree.Column
	// scannable is set if the page scanner can read them.
	scannable bool
}

// layout finds columns by name, since exporters of different versions order them differently.
func (f *File) layout(table string, wanted []column) (*tableLayout, error) {
	stored, err := f.storedColumns(table)
	if err != nil {
		return nil, err
	}
	layout := &tableLayout{
		columns:   make([]btree.Column, len(wanted)),
		scannable: f.pages != nil && f.rootPage(table) > 0,
	}
	for i, w := range wanted {
		layout.columns[i] = btree.Column{Position: btree.Absent, Expect: w.kind()}
	}
	for _, c := range stored {
		if c.generated || c.withoutRowID { // the records then differ from the declaration
			layout.scannable = false
		}
		i := slices.IndexFunc(wanted, func(w column) bool { return w.isRead() && strings.EqualFold(w.name, c.name) })
		if i >= 0 {
			layout.place(i, c)
		}
	}
	for i, w := range wanted {
		if w.isRead() && !w.optional && layout.columns[i].Position == btree.Absent {
			return nil, fmt.Errorf("table %s has no column %s, which is needed; "+
				"export the report again with: nsys export --type sqlite", table, w.name)
		}
	}
	return layout, nil
}

// place records where the i-th wanted column is.
func (l *tableLayout) place(i int, stored storedColumn) {
	placed := btree.Column{Position: stored.position, Expect: l.columns[i].Expect}
	if stored.isRowID {
		placed.Position = btree.RowID
	}
	if stored.defaultSQL.Valid && !strings.EqualFold(stored.defaultSQL.String, "NULL") {
		number, err := strconv.ParseInt(stored.defaultSQL.String, 10, 64)
		placed.Default = btree.Value{Kind: btree.Int, Int: number}
		if err != nil { // only SQLite can evaluate other defaults
			l.scannable = false
		}
	}
	l.columns[i] = placed
}
