package trace

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/trace/internal/btree"
)

// source is the seam between the loader and the two ways to read a table: the page scanner,
// which has many parts, and the driver, which has one.
type source struct {
	table   string
	columns []column
	parts   []partSize
	// newReader is called by each goroutine that reads parts.
	newReader func() partReader
}

type partSize struct {
	maxRows int
	bytes   int64
}

// partReader visits the rows of one part in order. A row is valid only during its visit.
type partReader func(part int, visit func(row)) error

// source prepares to read a table. An absent table has no rows. The driver reads at most one row beyond the limit.
func (f *File) source(ctx context.Context, table string, columns []column, rowLimit int64) (*source, error) {
	s := &source{table: table, columns: columns}
	if !f.has(table) {
		return s, nil
	}
	layout, err := f.layout(table, columns)
	if err != nil {
		return nil, err
	}
	if layout.scannable {
		return s, f.useScanner(s, layout.columns)
	}
	return s, f.useDriver(ctx, s, layout.columns, rowLimit)
}

func (f *File) useScanner(s *source, columns []btree.Column) error {
	parts, err := f.pages.Plan(uint32(f.rootPage(s.table)))
	if err != nil {
		return fmt.Errorf("%w, in table %s", err, s.table)
	}
	for _, part := range parts {
		s.parts = append(s.parts, partSize{maxRows: part.MaxRows, bytes: part.Bytes})
	}
	s.newReader = func() partReader {
		scanner := f.pages.NewScanner(columns)
		return func(part int, visit func(row)) error { return scanner.Scan(parts[part], s.mend, visit) }
	}
	return nil
}

func (s *source) maxRows() (total int) {
	for _, part := range s.parts {
		total += part.maxRows
	}
	return total
}

// eachInOrder visits every row, on the caller's goroutine.
func (s *source) eachInOrder(ctx context.Context, visit func(row)) error {
	if len(s.parts) == 0 {
		return ctx.Err()
	}
	read := s.newReader()
	for part := range s.parts {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := read(part, visit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// eachInParallel visits every row, from several goroutines.
func (s *source) eachInParallel(ctx context.Context, advance func(bytes int64), visit func(row)) error {
	return s.shareParts(ctx, advance, func() partWorker {
		read := s.newReader()
		return func(part int) error { return read(part, visit) }
	})
}

// partWorker deals with one part at a time.
type partWorker func(part int) error

// shareParts hands the parts out to a worker per core, until one fails.
func (s *source) shareParts(ctx context.Context, advance func(bytes int64), newWorker func() partWorker) error {
	var taken atomic.Int64
	var failed atomic.Bool
	failures := make([]error, len(s.parts))
	var group parallel.Group
	for range min(runtime.GOMAXPROCS(0), len(s.parts)) {
		group.Go(func() {
			work := newWorker()
			for ctx.Err() == nil && !failed.Load() {
				part := int(taken.Add(1)) - 1
				if part >= len(s.parts) {
					return
				}
				if err := work(part); err != nil {
					failures[part] = err
					failed.Store(true)
					return
				}
				advance(s.parts[part].bytes)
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

// A decoder turns a row into an event, and reports whether to keep it. Each goroutine has its own.
//
// Those of the largest tables set the event's fields one by one. A literal would be built and then copied, and the
// processor stalls when it reads as one piece what it has just written as several.
type decoder[T any] interface {
	decode(r row, into *T) (keep bool)
}

// A finisher is a decoder that may leave a field of its events unset until the end of a part. Only fill waits for that.
type finisher interface{ finishPart() }

// decoderFunc is a decoder without state.
type decoderFunc[T any] func(r row, into *T) (keep bool)

//nolint:unused // The linter does not see calls through a generic interface.
func (f decoderFunc[T]) decode(r row, into *T) bool { return f(r, into) }

// stateless lets all goroutines decode with one function.
func stateless[T any](decode func(r row, into *T) (keep bool)) func() decoder[T] {
	return func() decoder[T] { return decoderFunc[T](decode) }
}

// collect decodes a source into a new slice, in row order.
func collect[T any](l *loader, s *source, newDecoder func() decoder[T]) ([]T, error) {
	if l.window != nil && !l.admits(s.maxRows()) {
		return nil, l.tooManyEvents()
	}
	return collectInto(nil, l, s, newDecoder)
}

// collectInto is collect for events whose room may have been reserved.
func collectInto[T any](reserved []T, l *loader, s *source, newDecoder func() decoder[T]) ([]T, error) {
	events := roomFor(s.maxRows(), reserved)
	kept, err := fill(l, s, events, newDecoder)
	return events[:kept], err
}

// roomFor gives room for so many events: the reserved one, unless that is nil.
func roomFor[T any](rows int, reserved []T) []T {
	if reserved != nil {
		return reserved
	}
	return huge.Make[T](rows, rows)
}

// stretch is the events that one part has kept.
type stretch struct{ from, to int }

// fill decodes a source into events, which has room for maxRows, and returns how many it kept.
//
// Each part writes to a stretch of its own, so the goroutines share nothing and the events end up in row order.
// Rows that are not kept leave a gap at the end of a stretch, and the gaps are closed afterwards:
//
//	a b c . | d e . . | f g      becomes      a b c d e f g
func fill[T any](l *loader, s *source, events []T, newDecoder func() decoder[T]) (kept int, err error) {
	stretches := make([]stretch, len(s.parts))
	at := 0
	for i, part := range s.parts {
		stretches[i] = stretch{from: at, to: at}
		at += part.maxRows
	}
	err = s.shareParts(l.ctx, l.advance, func() partWorker {
		read := s.newReader()
		decoder := newDecoder()
		return func(part int) error {
			next := stretches[part].from // a local, since neighbouring stretches share a cache line
			err := read(part, func(r row) {
				if decoder.decode(r, &events[next]) {
					next++
				}
			})
			if f, ok := decoder.(finisher); ok {
				f.finishPart()
			}
			stretches[part].to = next
			return err
		}
	})
	return closeGaps(events, stretches), err
}

func closeGaps[T any](events []T, stretches []stretch) (kept int) {
	for _, s := range stretches {
		if s.from != kept {
			copy(events[kept:], events[s.from:s.to])
		}
		kept += s.to - s.from
	}
	return kept
}
