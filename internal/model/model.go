// Package model says who owns what in a trace, and what part of it is selected. Every analysis starts from one.
//
// A range owns the ops that were launched while it was open, whenever those ran. [Facts] are what no selection
// changes, and a [Model] is those with a selection. Narrowing a model makes a new one, and leaves the old as it is.
//
// Other packages hang what they derive on a model with [PerTrace] and [PerSelection], so that it is worked out
// once, and this package need not know of it.
package model

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// None is the index of no range, call or thread.
const None = -1

// DefaultBlockedAfter is the length in nanoseconds from which any CUDA call counts as waiting.
const DefaultBlockedAfter = 100_000

// Options are the user's choices that change what a model says. The zero value gives the defaults.
type Options struct {
	Scope Scope
	// BlockedAfter is the length in nanoseconds from which any CUDA call counts as waiting.
	BlockedAfter int64
	// Of Renames, the first that matches applies.
	Renames   []Rename
	Selection Selection
}

// Hints are what knowledge of a framework adds to a trace. The zero value adds nothing.
type Hints struct {
	// Helpers marks the threads that work for their process's host thread.
	Helpers []bool
	// Moved gives, for each op, the point at which it counts as launched. A thread of None leaves it where it was.
	Moved []Point
	// Fold gives the final form of a range's name, if loading left more of it than should be shown.
	Fold func(name []byte) []byte
}

// Facts are the parts of a model that no selection changes.
type Facts struct {
	Trace        *trace.Trace
	Scope        Scope
	BlockedAfter int64
	// Origin is the time that users call 0: the capture's start, on the export's clock.
	Origin int64
	// Names are the distinct labels after renaming.
	Names []trace.Label
	// Helpers marks the threads that work for their process's host thread.
	Helpers []bool
	// Classes has an entry per name of a call.
	Classes []Class

	nameOf  []int32 // per label of the trace; nil if the index is the same
	moved   []Point // per op; nil if moving was not asked for
	lenders []int32 // per thread
	derived *memo   // shared with the facts of other names and ranges, on which nothing in it may depend
}

// Model is a trace with a selection. It is safe for concurrent use.
type Model struct {
	*Facts
	// Ranges are the selected instances, clipped to the selection. The index of a range refers to this list.
	Ranges *trace.RangeList
	// Narrowed is set if anything is selected out.
	Narrowed bool

	cut       []bool         // per range, whether it was clipped; nil if none was
	inTrace   []int32        // per range, its index in the trace; nil if that is the same, or no range has an annotation
	launching []interval.Set // per thread, when its launches and calls are selected
	watching  []interval.Set // per GPU, when its time is selected
	window    interval.Set   // when a process without threads is selected
	processes []bool
	devices   []int64 // nil selects all
	opOut     []bool  // per op; nil if all are selected
	selected  *selectionMemo
}

// New builds the model of a trace. It fails only for a selection that the trace cannot meet,
// with a [*RangeError] or an [*IDError].
func New(t *trace.Trace, options Options, hints Hints) (*Model, error) {
	f := &Facts{
		Trace:        t,
		Scope:        options.Scope,
		BlockedAfter: cmp.Or(options.BlockedAfter, DefaultBlockedAfter),
		Origin:       origin(t),
		Helpers:      hints.Helpers,
		Classes:      classify(t.CallNames),
		moved:        hints.Moved,
		derived:      new(memo),
	}
	if f.Helpers == nil {
		f.Helpers = make([]bool, len(t.Threads))
	}
	f.Names, f.nameOf = rename(t.Labels, hints.Fold, options.Renames)
	f.lenders = findLenders(f)
	return f.Unselected().narrow(options.Selection)
}

// Unselected is the model in which nothing is selected out.
func (f *Facts) Unselected() *Model {
	t := f.Trace
	always := interval.Set{interval.Always}
	m := &Model{
		Facts:     f,
		Ranges:    t.RangeList(),
		launching: Filled(len(t.Threads), always),
		watching:  Filled(len(t.GPUs), always),
		window:    always,
		processes: Filled(len(t.Processes), true),
	}
	m.selected = &selectionMemo{of: m}
	return m
}

// Filled is a slice with n copies of a value: an entry per thread, say, that starts as [None].
func Filled[T any](n int, value T) []T { return slices.Repeat([]T{value}, n) }
