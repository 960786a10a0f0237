package trace

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/trace/internal/btree"
)

// row holds a table's wanted fields, in the order of their declaration.
type row = []btree.Value

// source is the seam between the loader and the two ways to read a table: the page scanner,
// which has many parts, and the driver, which has one.
type source struct {
	table     string
	fields    []field
	partRows  []int // an upper bound for each part
	partBytes []int64
	// oneAtATime makes scan visit the rows in order, on one goroutine.
	oneAtATime bool
	// reader returns a function that visits one part's rows; each goroutine makes its own.
	reader func() func(part int, visit func(row)) error
}

func (s *source) maxRows() (total int) {
	for _, n := range s.partRows {
		total += n
	}
	return total
}

// source prepares to read a table. An absent table has no rows.
func (f *File) source(ctx context.Context, table, declarations string, rowLimit int64) (*source, error) {
	s := &source{table: table, fields: fields(declarations)}
	if !f.has(table) {
		return s, nil
	}
	columns, scannable, err := f.layout(table, s.fields)
	if err != nil {
		return nil, err
	}
	if !scannable {
		return s, f.throughDriver(ctx, s, columns, rowLimit)
	}
	parts, err := f.pages.Plan(uint32(f.tables[strings.ToLower(table)].root))
	if err != nil {
		return nil, fmt.Errorf("%w, in table %s", err, table)
	}
	for _, part := range parts {
		s.partRows, s.partBytes = append(s.partRows, part.MaxRows), append(s.partBytes, part.Bytes)
	}
	s.reader = func() func(int, func(row)) error {
		scanner := f.pages.NewScanner(columns)
		return func(part int, visit func(row)) error { return scanner.Scan(parts[part], s.mend, visit) }
	}
	return s, nil
}

func (f *File) throughDriver(ctx context.Context, s *source, columns []btree.Column, rowLimit int64) error {
	var selected []string
	for i, c := range columns {
		if c.Position == btree.Absent {
			selected = append(selected, "NULL")
		} else { // the plus sign hides the declared type, by which the driver would parse dates
			selected = append(selected, "+"+sqlite.Quote(s.fields[i].name))
		}
	}
	from := " FROM " + sqlite.Quote(s.table) + " NOT INDEXED LIMIT "
	var count int
	if err := f.db.QueryRowContext(ctx, fmt.Sprint("SELECT count(*) FROM (SELECT 1", from, rowLimit+1, ")")).Scan(&count); err != nil {
		return err
	}
	s.partRows, s.partBytes = []int{count}, []int64{int64(count) * 64}
	s.reader = func() func(int, func(row)) error {
		values, targets := make(row, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = driverValue{&values[i]}
		}
		return func(_ int, visit func(row)) error {
			return f.query(fmt.Sprint("SELECT ", strings.Join(selected, ", "), from, count), func(rows *sql.Rows) error {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := rows.Scan(targets...); err != nil {
					return err
				}
				err := s.mend(values)
				if err == nil {
					visit(values)
				}
				return err
			})
		}
	}
	return nil
}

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

func (s *source) mend(r row) error {
	for i, f := range s.fields {
		if r[i].Kind&^f.kind() != 0 {
			if err := s.convert(i, &r[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// convert gives a value the type of its field. Tools such as pandas rewrite integers as floats,
// which is harmless until digits are lost.
func (s *source) convert(i int, v *btree.Value) error {
	number := math.Float64frombits(uint64(v.Int))
	if s.fields[i].text {
		text := strconv.FormatInt(v.Int, 10)
		if v.Kind == btree.Float {
			text = strconv.FormatFloat(number, 'f', -1, 64)
		}
		*v = btree.Value{Kind: btree.Bytes, Data: []byte(text)}
		return nil
	}
	if v.Kind == btree.Float && number == math.Trunc(number) && math.Abs(number) <= 1<<53 {
		*v = btree.Value{Kind: btree.Int, Int: int64(number)}
		return nil
	}
	if v.Kind == btree.Bytes {
		if whole, err := strconv.ParseInt(string(v.Data), 10, 64); err == nil {
			*v = btree.Value{Kind: btree.Int, Int: whole}
			return nil
		}
	}
	return fmt.Errorf("column %s of table %s holds a value that is not an exact integer; export the report again", s.fields[i].name, s.table)
}

// partReader reads one part by calling rows with a visitor.
type partReader func(part int, rows func(visit func(row)) error) error

// each visits every row, from several goroutines unless oneAtATime is set.
func (s *source) each(ctx context.Context, advance func(bytes int64), visit func(row)) error {
	return s.scan(ctx, advance, func() partReader {
		return func(_ int, rows func(func(row)) error) error { return rows(visit) }
	})
}

// scan reads all parts in parallel. Each goroutine calls worker once.
func (s *source) scan(ctx context.Context, advance func(bytes int64), worker func() partReader) error {
	var next atomic.Int64
	var failed atomic.Bool
	var group parallel.Group
	failures := make([]error, len(s.partRows))
	workers := runtime.GOMAXPROCS(0)
	if s.oneAtATime {
		workers = 1
	}
	for range min(workers, len(s.partRows)) {
		group.Go(func() {
			read, readPart := s.reader(), worker()
			for ctx.Err() == nil && !failed.Load() {
				part := int(next.Add(1)) - 1
				if part >= len(s.partRows) {
					return
				}
				failures[part] = readPart(part, func(visit func(row)) error { return read(part, visit) })
				if failures[part] != nil {
					failed.Store(true)
					return
				}
				advance(s.partBytes[part])
			}
		})
	}
	group.Wait()
	for _, failure := range failures { // the first in the file, whichever was met first
		if failure != nil {
			return failure
		}
	}
	return ctx.Err()
}

// decoder turns a row into an event, and reports whether to keep it.
type decoder[T any] func(r row, into *T) (keep bool)

// fill decodes a source into events, which has room for maxRows, and returns how many it kept.
func fill[T any](l *loader, s *source, events []T, newDecoder func() decoder[T]) (int, error) {
	type cursor struct{ first, next int }
	cursors := make([]cursor, len(s.partRows))
	for part, at := 0, 0; part < len(cursors); part++ {
		cursors[part] = cursor{first: at, next: at}
		at += s.partRows[part]
	}
	err := s.scan(l.ctx, l.advance, func() partReader {
		decode := newDecoder()
		return func(part int, rows func(func(row)) error) error {
			next := cursors[part].next
			defer func() { cursors[part].next = next }()
			return rows(func(r row) {
				if decode(r, &events[next]) {
					next++
				}
			})
		}
	})
	kept := 0
	for _, c := range cursors {
		if c.first != kept {
			copy(events[kept:], events[c.first:c.next])
		}
		kept += c.next - c.first
	}
	return kept, err
}

// collect decodes a source into a new slice, in row order.
func collect[T any](l *loader, s *source, newDecoder func() decoder[T]) ([]T, error) {
	events := huge.Make[T](s.maxRows(), s.maxRows())
	kept, err := fill(l, s, events, newDecoder)
	return events[:kept], err
}

// stateless is a decoder that every goroutine can share.
func stateless[T any](decode decoder[T]) func() decoder[T] {
	return func() decoder[T] { return decode }
}

func isNull(v *btree.Value) bool { return v.Kind == btree.Null }

func intOr(v *btree.Value, fallback int64) int64 {
	if isNull(v) {
		return fallback
	}
	return v.Int
}

func bytesOf(v *btree.Value) []byte {
	if isNull(v) {
		return nil
	}
	return v.Data
}
