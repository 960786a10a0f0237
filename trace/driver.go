package trace

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/trace/internal/btree"
)

// query visits the rows of a statement, until a visit fails.
func (f *File) query(statement string, visit func(*sql.Rows) error) error {
	rows, err := f.db.Query(statement)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = visit(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

// typicalRowBytes stands in, for the progress, for the size of rows whose pages are not seen.
const typicalRowBytes = 64

// useDriver has a source read through SQLite itself, as one part.
func (f *File) useDriver(ctx context.Context, s *source, columns []btree.Column, rowLimit int64) error {
	// An index could change the order of the rows, and a view may never end.
	from := "FROM " + sqlite.Quote(s.table) + " NOT INDEXED"
	counting := fmt.Sprintf("SELECT count(*) FROM (SELECT 1 %s LIMIT %d)", from, rowLimit+1)
	var count int
	if err := f.db.QueryRowContext(ctx, counting).Scan(&count); err != nil {
		return err
	}
	s.parts = []partSize{{maxRows: count, bytes: int64(count) * typicalRowBytes}}
	s.newReader = func() partReader {
		values := make(row, len(columns))
		selected, targets := s.selection(columns, values)
		statement := fmt.Sprintf("SELECT %s %s LIMIT %d", strings.Join(selected, ", "), from, count)
		return func(_ int, visit func(row)) error {
			return f.query(statement, func(rows *sql.Rows) error {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := rows.Scan(targets...); err != nil {
					return err
				}
				if err := s.mend(values); err != nil {
					return err
				}
				visit(values)
				return nil
			})
		}
	}
	return nil
}

// selection returns the expressions to select, and the targets through which sql.Rows.Scan puts them in values.
func (s *source) selection(columns []btree.Column, values row) (selected []string, targets []any) {
	for i, c := range columns {
		if c.Position == btree.Absent {
			continue
		}
		// The plus sign hides the declared type, by which the driver would parse dates.
		selected = append(selected, "+"+sqlite.Quote(s.columns[i].name))
		targets = append(targets, driverValue{&values[i]})
	}
	if len(selected) == 0 { // SQL must select something
		return []string{"NULL"}, []any{driverValue{new(btree.Value)}}
	}
	return selected, targets
}

// driverValue is an sql.Scanner that stores a value as the page scanner would.
type driverValue struct{ into *btree.Value }

func (d driverValue) Scan(value any) error {
	switch v := value.(type) {
	case int64:
		*d.into = btree.Value{Kind: btree.Int, Int: v}
	case float64:
		*d.into = btree.Value{Kind: btree.Float, Int: int64(math.Float64bits(v))}
	case string:
		*d.into = btree.Value{Kind: btree.Bytes, Data: []byte(v)}
	case []byte:
		*d.into = btree.Value{Kind: btree.Bytes, Data: v}
	default:
		*d.into = btree.Value{}
	}
	return nil
}
