package meter

import "github.com/nsysq/nsysq/internal/base/interval"

// claim remembers up to when a row has counted some time.
type claim struct {
	until int64
	used  bool
}

// take returns the part of a span that was not yet counted. Spans come in order of start.
func (c *claim) take(span interval.Span) interval.Span {
	if c.used {
		span.Start = max(span.Start, c.until)
	}
	if !span.Empty() {
		*c = claim{until: span.End, used: true}
	}
	return span
}

// claims has a claim for each row, and each thread, source or process.
type claims struct{ grid[claim] }

// lone stands for the row of an instance that shares it with no other, and so needs no claims.
const lone = -1

// take returns the part of a span that the row has not yet counted in that column.
func (c *claims) take(row, column int32, span interval.Span) interval.Span {
	if row == lone {
		return span
	}
	return c.at(row, column).take(span)
}

// unions are a row's spans on one GPU that a later instance may still overlap. Claims cannot serve
// for them, since ops need not run in the order of their launches.
type unions struct {
	// projections make up Span, and overlapping the part of Busy that marks and plain sums cannot give.
	projections, overlapping interval.Stream
	// porous are the projections of several ops. The GPU can have been idle only in those, which spares the others a
	// look-up.
	porous interval.Stream
}

// grid is a table of rows by columns. It falls back on a map when it is large, since most cells then stay empty.
type grid[T any] struct {
	columns int
	dense   []T
	sparse  map[int]*T
}

const mostDenseCells = 1 << 18

func newGrid[T any](rows, columns int) grid[T] {
	if rows*columns <= mostDenseCells {
		return grid[T]{columns: columns, dense: make([]T, rows*columns)}
	}
	return grid[T]{columns: columns, sparse: map[int]*T{}}
}

func (g *grid[T]) at(row, column int32) *T {
	key := int(row)*g.columns + int(column)
	if g.sparse == nil {
		return &g.dense[key]
	}
	return g.lookUp(key)
}

func (g *grid[T]) lookUp(key int) *T {
	if g.sparse[key] == nil {
		g.sparse[key] = new(T)
	}
	return g.sparse[key]
}

// each visits the cells in no particular order.
func (g *grid[T]) each(visit func(row, column int32, cell *T)) {
	for key := range g.dense {
		visit(int32(key/g.columns), int32(key%g.columns), &g.dense[key])
	}
	for key, cell := range g.sparse {
		visit(int32(key/g.columns), int32(key%g.columns), cell)
	}
}
