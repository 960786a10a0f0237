package table

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/order"
)

// Field is a column and the way to read it from a row of type T.
type Field[T any] struct {
	Column
	Get func(*T) Value
	// getInt is nil unless IntCol made the field. It spares a call for each cell; see BenchmarkIntCol.
	getInt func(*T) int64
	// siblings is nil unless Within made the field, and place is then its index among those.
	siblings *siblings[T]
	place    int
}

// Col declares a field.
func Col[T any](name, title string, unit Unit, doc string, get func(*T) Value) Field[T] {
	return As(Column{Name: name, Title: title, Unit: unit, Doc: doc}, get)
}

// IntCol declares an integer field that is always known.
func IntCol[T any](name, title string, unit Unit, doc string, get func(*T) int64) Field[T] {
	f := Col(name, title, unit, doc, func(row *T) Value { return Int(get(row)) })
	f.getInt = get
	return f
}

// TextCol declares a text field that is always known.
func TextCol[T any](name, title, doc string, get func(*T) string) Field[T] {
	return Col(name, title, Text, doc, func(row *T) Value { return Str(get(row)) })
}

// As reads a column that is declared elsewhere.
func As[T any](column Column, get func(*T) Value) Field[T] { return Field[T]{Column: column, Get: get} }

// AllUnless gives several fields one reason for which they may be unknown.
func AllUnless[T any](reason string, fields ...Field[T]) []Field[T] {
	qualified := make([]Field[T], len(fields))
	for i, f := range fields {
		qualified[i] = f.Unless(reason)
	}
	return qualified
}

// Unless gives the reason for which the field may be unknown.
func (f Field[T]) Unless(reason string) Field[T] {
	f.Unknown = reason
	return f
}

// OrNone gives the words for a null that is an answer.
func (f Field[T]) OrNone(words string) Field[T] {
	f.None = words
	return f
}

// Names marks a field whose cells are names from the export.
func (f Field[T]) Names() Field[T] {
	f.HoldsNames = true
	return f
}

// Inputs marks a field whose cells are the paths of exports.
func (f Field[T]) Inputs() Field[T] {
	f.HoldsInputs = true
	return f
}

// Total marks a field that is a sum over the selection.
func (f Field[T]) Total() Field[T] {
	f.IsTotal = true
	return f
}

// Def declares a table with rows of type T.
type Def[T any] struct {
	Schema
	fields []Field[T]
	merger *Merger[T]
}

// Define declares a table.
func Define[T any](schema Schema, fields ...[]Field[T]) *Def[T] {
	d := &Def[T]{Schema: schema, fields: slices.Concat(fields...)}
	for _, f := range d.fields {
		d.Columns = append(d.Columns, f.Column)
	}
	return d
}

// Fields groups fields for Define.
func Fields[T any](fields ...Field[T]) []Field[T] { return fields }

// Merger says how rows of different exports combine.
type Merger[T any] struct {
	// Key is equal for rows that become one; nil makes one of all.
	Key func(*T) string
	Add func(into, other *T)
	// Before orders the combined rows; nil keeps their order.
	Before func(a, b *T) bool
	// Settle, if set, then gives the final rows, for those that depend on the others.
	Settle func(rows []T) []T
}

// Combining lets the table's rows be combined across exports.
func (d *Def[T]) Combining(m Merger[T]) *Def[T] {
	d.merger = &m
	return d
}

// Lazy makes a table whose rows are computed when read.
func (d *Def[T]) Lazy(n int, row func(i int) T) *Table {
	return d.LazyInPlace(n, func(i int, into *T) { *into = row(i) })
}

// LazyInPlace is Lazy for millions of large rows, which it does not copy. All rows are read into the same place, so
// read must set the whole of it.
func (d *Def[T]) LazyInPlace(n int, read func(i int, into *T)) *Table {
	current := new(T)
	fill := fillerOf(d.fields)
	return &Table{Schema: d.Schema, Len: n, Fill: func(i int, cells []Value) {
		read(i, current)
		fill(current, cells)
	}}
}

// Of makes a table of rows.
func (d *Def[T]) Of(rows []T) *Table {
	t := d.Lazy(len(rows), func(i int) T { return rows[i] })
	if d.merger != nil {
		t.typed = rows
		t.combine = d.combine
	}
	return t
}

// combine takes tables that Of has made.
func (d *Def[T]) combine(tables ...*Table) *Table {
	var all []T
	for _, t := range tables {
		all = append(all, t.typed.([]T)...)
	}
	return d.Of(d.merger.merge(all))
}

func (m *Merger[T]) merge(rows []T) (merged []T) {
	index := map[string]int{}
	for _, row := range rows {
		key := ""
		if m.Key != nil {
			key = m.Key(&row)
		}
		if i, known := index[key]; known {
			m.Add(&merged[i], &row)
		} else {
			index[key] = len(merged)
			merged = append(merged, row)
		}
	}
	if m.Before != nil {
		order.Stable(merged, m.Before)
	}
	if m.Settle != nil {
		return m.Settle(merged)
	}
	return merged
}

// CanCombine reports whether the table's rows aggregate across exports.
func (t *Table) CanCombine() bool { return t.combine != nil }

// Combined is the table with its own rows aggregated, as if each came from another export.
func (t *Table) Combined() *Table { return t.combine(t) }

// Combine aggregates the rows of another export's table into t.
func (t *Table) Combine(other *Table) {
	merged := t.combine(t, other)
	t.Len = merged.Len
	t.Fill = merged.Fill
	t.typed = merged.typed
}
