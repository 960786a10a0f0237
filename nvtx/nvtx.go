// Package nvtx works out which NVTX range owns which GPU op: a range owns what was launched inside
// it, whenever that ran.
//
// [Load] reads an export and gives an [Attribution], which answers for single instances: their ops, where
// those ran, and what is around them. It is also the input of package stats, which adds instances up.
package nvtx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/trace"
)

// Attribution ties a trace's ops to its ranges. It is safe for concurrent use.
//
// An instance is an index in [Attribution.Ranges], and an op one in the trace's Ops.
type Attribution struct {
	handle
	// meters keeps some for reuse, since each goroutine needs its own.
	meters *sync.Pool
}

// handle lets package stats reach the model, and nobody else.
type handle = prepare.Handle

// Load reads an SQLite export and prepares it for analysis, as the nsysq command does.
func Load(ctx context.Context, path string, options LoadOptions) (*Attribution, error) {
	choices, err := options.internal()
	if err != nil {
		return nil, err
	}
	t, err := trace.Read(ctx, path, trace.Options{Parts: idle.Parts | options.Parts, Fold: choices.FoldOnLoad()})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return attribute(t, choices)
}

// Attribute prepares a trace that is loaded already, and leaves its names as they are. It fails if the
// selection names something that the trace lacks, or if the trace does not pass [trace.Trace.Check].
func Attribute(t *trace.Trace, options Options) (*Attribution, error) {
	choices, err := LoadOptions{Options: options}.internal()
	if err != nil {
		return nil, err
	}
	if err := t.Check(); err != nil {
		return nil, err
	}
	return attribute(t, choices)
}

func attribute(t *trace.Trace, choices prepare.Options) (*Attribution, error) {
	m, err := prepare.Model(t, choices)
	if err != nil {
		return nil, err
	}
	return &Attribution{handle: prepare.Hide(m), meters: new(sync.Pool)}, nil
}

func (a *Attribution) model() *model.Model { return prepare.Reveal(a) }

// Trace is the export's events, selected or not. Do not change them.
func (a *Attribution) Trace() *trace.Trace { return a.model().Trace }

// Ranges are the selected instances, to which the other methods refer by index. Do not change them.
func (a *Attribution) Ranges() []trace.Range { return sliceOfRanges(a.model()) }

// sliceOfRanges unpacks them only once, if the trace has them packed.
var sliceOfRanges = model.PerSelection(func(m *model.Model) []trace.Range { return m.Ranges.Slice() })

// Label is the domain and name of an instance, after renaming.
func (a *Attribution) Label(instance int) trace.Label { return *a.model().Label(int32(instance)) }

// Owner is the innermost owner of the op with that index in the trace. An op that is not selected has none.
func (a *Attribution) Owner(op int) (instance int, ok bool) {
	m := a.model()
	if !m.OpSelected(op) {
		return model.None, false
	}
	owner := m.Owners()(op)
	return int(owner), owner != model.None
}

var parentsOf = model.PerSelection((*model.Model).Parents)

// Parent is the innermost instance that holds this one whole, if any does.
func (a *Attribution) Parent(instance int) (parent int, ok bool) {
	parent = int(parentsOf(a.model())[instance])
	return parent, parent != model.None
}

// Parents gives the [Attribution.Parent] of every instance, or -1, in a slice that is the caller's.
func (a *Attribution) Parents() []int32 { return slices.Clone(parentsOf(a.model())) }

// Ops lists the selected ops that an instance owns, by start. It includes those of the instances inside it.
func (a *Attribution) Ops(instance int) []int {
	w := a.borrowMeter()
	defer a.meters.Put(w)
	var ops []int
	for _, op := range w.Ops(instance) {
		ops = append(ops, int(op))
	}
	slices.Sort(ops)
	return ops
}

// Projection is where an instance's work ran on one GPU: from its first op's start to its last op's end.
// The GPU may have been idle in between, or run the work of other ranges.
type Projection struct {
	// GPU is an index in the trace's GPUs.
	GPU        int
	Start, End int64
}

// Projections has one for each GPU on which an instance owns an op, in the order of the trace's GPUs.
func (a *Attribution) Projections(instance int) []Projection {
	w := a.borrowMeter()
	defer a.meters.Put(w)
	var projections []Projection
	for _, p := range w.Project(instance) {
		projections = append(projections, Projection{GPU: int(p.GPU), Start: p.Start, End: p.End})
	}
	slices.SortFunc(projections, func(a, b Projection) int { return cmp.Compare(a.GPU, b.GPU) })
	return projections
}

func (a *Attribution) borrowMeter() *meter.Meter {
	if w, ok := a.meters.Get().(*meter.Meter); ok {
		return w
	}
	return meter.New(a.model())
}
