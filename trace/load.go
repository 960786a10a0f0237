package trace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/trace/internal/btree"
)

// loader carries one Load from raw rows to a Trace. It holds what the families share.
type loader struct {
	Options
	ctx   context.Context
	file  *File
	trace *Trace

	// These give provisional ids; see numbering.
	threads   pool[int64] // by globalTid
	gpus      pool[gpuKey]
	callNames pool[int64] // by string id
	// processes has the processKeys of events that have neither a thread nor a GPU.
	processes map[int64]bool

	strings  stringTable
	metadata metadata
	// nvtxThreadNames are the names that the program gave its threads, by globalTid.
	nvtxThreadNames definitions[int64]
	// wrappers and callIndex are what backtraces need to find their calls.
	wrappers  []wrapper
	callIndex *callIndex
	// window is nil unless Options.Window is in use.
	window *windowing

	plannedTables []string
	plannedRows   int64
	plannedBytes  int64
	readBytes     atomic.Int64
	keptEvents    atomic.Int64
	dropped       atomic.Int64
	badSizes      atomic.Int64
}

// Load reads the export's events.
func (f *File) Load(ctx context.Context, options Options) (*Trace, error) {
	// Events refer to each other by 32-bit indices.
	options.MaxEvents = min(cmp.Or(options.MaxEvents, math.MaxInt32), math.MaxInt32)
	options.MaxNameBytes = cmp.Or(options.MaxNameBytes, math.MaxInt32)
	l := &loader{
		Options:   options,
		ctx:       ctx,
		file:      f,
		trace:     &Trace{Parts: options.Parts},
		processes: map[int64]bool{},
		strings:   stringTable{wanted: map[int64]bool{}, maxBytes: options.MaxNameBytes},
	}
	if err := l.load(); err != nil {
		return nil, explain(err)
	}
	return l.trace, nil
}

func (l *loader) load() error {
	families, err := l.planFamilies()
	if err != nil {
		return err
	}
	l.reserve(families)
	if err := l.readMetadata(); err != nil {
		return err
	}
	for _, f := range families {
		if err := f.read(l); err != nil {
			return err
		}
	}
	if err := l.noteUnusedTables(); err != nil {
		return err
	}
	if err := l.readStrings(); err != nil {
		return err
	}
	if names := len(l.callNames.keys); names > math.MaxUint16 {
		return fmt.Errorf("its calls have %d different names, which no real capture has; export the report again",
			names)
	}
	l.finishFamilies(families, l.renumber())
	l.trace.Dropped = int(l.dropped.Load())
	l.trace.BadSizes = int(l.badSizes.Load())
	return nil
}

// planFamilies returns the families that were asked for, ready to be read.
func (l *loader) planFamilies() (families []family, err error) {
	for _, f := range newFamilies() {
		if !l.Parts.includes(f.part()) {
			continue
		}
		if err := f.plan(l); err != nil {
			return nil, err
		}
		families = append(families, f)
	}
	if l.Window == nil && l.plannedRows > l.MaxEvents {
		return nil, l.tooManyEvents()
	}
	return families, nil
}

func (l *loader) reserve(families []family) {
	if l.Window != nil {
		return
	}
	for _, f := range families {
		if r, ok := f.(reserver); ok {
			r.reserve(l)
		}
	}
}

func (l *loader) tooManyEvents() error { return &LimitError{Events: true, Limit: l.MaxEvents} }

// admits counts events that a window keeps, and reports whether they are still within the limit.
func (l *loader) admits(events int) bool { return l.keptEvents.Add(int64(events)) <= l.MaxEvents }

func (l *loader) finishFamilies(families []family, ids *numbering) {
	var group parallel.Group
	for _, f := range families {
		group.Go(func() { f.finish(l, ids) })
	}
	group.Wait()
	for _, f := range families {
		if c, ok := f.(connector); ok {
			c.connect(l, ids)
		}
	}
}

// plan prepares to read an event table, and counts it towards the limit and the progress.
func (l *loader) plan(table string, columns []column) (*source, error) {
	rowLimit := l.MaxEvents
	if l.Window != nil { // it has to see every row, and keeps few
		rowLimit = math.MaxInt32
	}
	s, err := l.file.source(l.ctx, table, columnsFor(l.Parts, columns), rowLimit)
	if err != nil {
		return nil, err
	}
	l.plannedTables = append(l.plannedTables, table)
	l.trace.Unread = append(l.trace.Unread, l.file.successors(table)...)
	for _, part := range s.parts {
		l.plannedRows += int64(part.maxRows)
		l.plannedBytes += part.bytes
	}
	return s, nil
}

// advance reports that more bytes have been read.
func (l *loader) advance(bytes int64) {
	if l.Progress == nil {
		return
	}
	share := float64(l.readBytes.Add(bytes)) / float64(max(l.plannedBytes, 1))
	l.Progress(min(share, 1))
}

// The shortest lengths for timed.
const (
	mayBeEmpty = 0
	notEmpty   = 1
)

// timed reports whether a row has a start, and an end at least so much later. If not, it counts the row as dropped.
func (l *loader) timed(start, end *btree.Value, shortest int64) bool {
	if start.IsNull() || end.IsNull() || !sane(start.Int) || !sane(end.Int) || end.Int-start.Int < shortest {
		l.dropped.Add(1)
		return false
	}
	return true
}

// sane keeps differences of times from overflowing. It admits epoch times up to the year 2116.
func sane(time int64) bool { return -1<<62 < time && time < 1<<62 }

// unknown is the value of a number that the export lacks.
const unknown = -1

// largestSize is 35 TB, more than any GPU can address. A larger size is damage, and would overflow the sums.
const largestSize = 1 << 45

// size reads a number of bytes. One that is missing or cannot be true is unknown.
func (l *loader) size(v *btree.Value) int64 {
	if v.IsNull() {
		return unknown
	}
	if v.Int < 0 || v.Int > largestSize {
		l.badSizes.Add(1)
		return unknown
	}
	return v.Int
}

func memoryKind(v *btree.Value) MemoryKind {
	if v.IsNull() || v.Int < 0 || v.Int > int64(UnknownMemory) {
		return UnknownMemory
	}
	return MemoryKind(v.Int)
}
