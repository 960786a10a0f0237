package usersql

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/nsysq/nsysq/internal/table"
)

// shownRows is how many rows of a result a terminal shows by default.
const shownRows = 50

// read runs one statement and keeps all its rows.
func read(ctx context.Context, conn *sql.Conn, statement string) (*table.Table, error) {
	rows, err := conn.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	result := newResult(names)
	if err := storeRows(rows, result); err != nil {
		return nil, err
	}
	return result, nil
}

// newResult makes a table without rows. JSON's keys must differ, so columns n, n, n become n, n_2, n_3.
func newResult(names []string) *table.Table {
	t := &table.Table{Schema: table.Schema{Name: "result", Limit: shownRows}, IfEmpty: "The query gave no rows."}
	for _, name := range names {
		unique := name
		for n := 2; t.Index(unique) >= 0; n++ {
			unique = fmt.Sprint(name, "_", n)
		}
		t.Columns = append(t.Columns, table.Column{Name: unique, Title: unique, None: "NULL"})
	}
	return t
}

func storeRows(rows *sql.Rows, into *table.Table) error {
	cells := make([]table.Value, len(into.Columns))
	targets := make([]any, len(cells))
	for i := range cells {
		targets[i] = cell{into: &cells[i]}
	}
	store := table.NewStore(len(cells))
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := store.Append(cells); err != nil {
			return storeError{err}
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	if err := store.Into(into); err != nil {
		return storeError{err}
	}
	return nil
}

// cell is an sql.Scanner that takes a value of any type.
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
