package trace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nsysq/nsysq/internal/base/parallel"
)

// Parts is a set of optional things to load.
type Parts uint

// The optional parts of a trace. Ops, calls and ranges are always loaded.
const (
	OpDetails Parts = 1 << iota
	OSCalls
	Stalls
	Allocations
	Backtraces
	MPICalls
	// FullNames is the kernels' demangled names, without the rest of OpDetails.
	FullNames
)

// Options say what to load. The zero value loads ops, calls and ranges with their whole names.
type Options struct {
	Parts Parts
	// Fold shortens a range's name before it is stored; see package nvtx. It may change its
	// argument, and is called from several goroutines.
	Fold func(name []byte) []byte
	// MaxEvents and MaxNameBytes refuse a file that would exhaust memory. 0 is no limit.
	MaxEvents, MaxNameBytes int64
	// Progress is told the share of the rows read so far, from several goroutines.
	Progress func(share float64)
}

// LimitError reports an export that exceeds a limit of [Options].
type LimitError struct {
	// Events is true for MaxEvents, and false for MaxNameBytes.
	Events bool
	Limit  int64
}

func (e *LimitError) Error() string {
	if e.Events {
		return fmt.Sprintf("it has more than %d events", e.Limit)
	}
	return fmt.Sprintf("it has a name longer than %d bytes", e.Limit)
}

// loader carries one Load from raw rows to a Trace.
type loader struct {
	Options
	ctx   context.Context
	file  *File
	trace *Trace

	threads   pool[int64] // by globalTid
	gpus      pool[gpuKey]
	callNames pool[int64] // by string id
	shapes    pool[rawShape]
	labels    pool[rawLabel]
	strings   map[int64]string
	wanted    []int64 // ids of strings that no pool holds

	lock       sync.Mutex
	domains    map[domainKey]definition
	nvtxNames  map[int64]definition
	suffixed   []int32 // ids of labels
	droppedOps []opKey
	wrappers   []wrapper
	frames     []rawFrame
	overheads  []namedStall
	allocated  []rawAllocation

	dropped, readBytes atomic.Int64
	badSizes           atomic.Int64
	nameTooLong        atomic.Bool
	totalBytes, rows   int64
	kernelRows         int
	planError          error
}

// Load reads the export's events.
func (f *File) Load(ctx context.Context, options Options) (*Trace, error) {
	// Events refer to each other by 32-bit indices.
	options.MaxEvents = min(cmp.Or(options.MaxEvents, math.MaxInt32), math.MaxInt32)
	options.MaxNameBytes = cmp.Or(options.MaxNameBytes, math.MaxInt32)
	l := &loader{Options: options, ctx: ctx, file: f, trace: &Trace{Parts: options.Parts}, domains: map[domainKey]definition{}, nvtxNames: map[int64]definition{}}
	if err := l.load(); err != nil {
		return nil, explain(err)
	}
	return l.trace, nil
}

func (l *loader) load() error {
	// All tables are planned before any is read, so that a limit refuses the file at once.
	readers := []func() error{
		l.planOps(), l.planCalls(), l.planRanges(), l.planOSCalls(), l.planMPICalls(),
		l.planStalls(), l.planAllocations(), l.planBacktraces(), l.noteUnusedTables,
	}
	if l.planError != nil {
		return l.planError
	}
	if l.rows > l.MaxEvents {
		return &LimitError{Events: true, Limit: l.MaxEvents}
	}
	facts, err := l.readMetadata()
	if err != nil {
		return err
	}
	for _, read := range readers {
		if err := read(); err != nil {
			return err
		}
	}
	if err := l.readStrings(); err != nil {
		return err
	}
	if l.nameTooLong.Load() {
		return &LimitError{Limit: l.MaxNameBytes}
	}
	if len(l.callNames.keys) > math.MaxUint16 {
		return fmt.Errorf("its calls have %d different names, which no real capture has; export the report again", len(l.callNames.keys))
	}
	l.finish(facts)
	return nil
}

// plan prepares to read an event table. Its error waits in planError.
func (l *loader) plan(table, declarations string) *source {
	s, err := l.file.source(l.ctx, table, declarations, l.MaxEvents)
	if err != nil {
		l.planError = cmp.Or(l.planError, err)
		return &source{}
	}
	l.trace.Unread = append(l.trace.Unread, l.file.successors(table)...)
	l.rows += int64(s.maxRows())
	for _, n := range s.partBytes {
		l.totalBytes += n
	}
	return s
}

func (l *loader) advance(bytes int64) {
	if l.Progress != nil {
		l.Progress(min(1, float64(l.readBytes.Add(bytes))/float64(max(l.totalBytes, 1))))
	}
}

// skip stands in for the reader of a part that was not asked for.
func skip() error { return nil }

// timed reports whether a row's first two fields are a start and an end at least minimum later,
// and counts the row as dropped if not.
func (l *loader) timed(r row, minimum int64) bool {
	if start, end := &r[0], &r[1]; !isNull(start) && !isNull(end) && sane(start.Int) && sane(end.Int) && end.Int-start.Int >= minimum {
		return true
	}
	l.dropped.Add(1)
	return false
}

// sane keeps differences of times from overflowing. It admits epoch times up to the year 2116.
func sane(time int64) bool { return -1<<62 < time && time < 1<<62 }

// readStrings loads only the strings that events refer to: the others include the user's environment.
func (l *loader) readStrings() error {
	needed := map[int64]bool{}
	for _, id := range slices.Concat(l.wanted, l.callNames.keys) {
		needed[id] = true
	}
	for _, shape := range l.shapes.keys {
		needed[shape.shortName], needed[shape.fullName] = true, true
	}
	for _, label := range l.labels.keys {
		needed[label.textID] = true
	}
	l.strings = make(map[int64]string, len(needed))
	s, err := l.file.source(l.ctx, "StringIds", "id value$", math.MaxInt32)
	if err != nil {
		return err
	}
	return s.each(l.ctx, l.advance, func(r row) {
		if needed[r[0].Int] && !isNull(&r[1]) && l.fits(r[1].Data) {
			l.lock.Lock()
			defer l.lock.Unlock()
			l.strings[r[0].Int] = string(r[1].Data)
		}
	})
}

func (l *loader) fits(name []byte) bool {
	if int64(len(name)) > l.MaxNameBytes {
		l.nameTooLong.Store(true)
		return false
	}
	return true
}

// noString is the id of a string that a row does not have.
const noString = math.MinInt64

// name is a string that an event must have. Its stand-in keeps different ids apart.
func (l *loader) name(id int64) string {
	if text, ok := l.strings[id]; ok {
		return text
	}
	if id == noString {
		return "[unnamed]"
	}
	return fmt.Sprintf("[string %d]", id)
}

const idBits = 24

// finish gives every id its final, repeatable value, puts the events in order and links them.
func (l *loader) finish(facts *metadata) {
	t := l.trace
	globalTIDs, threadOf := l.threads.sorted(cmp.Compare)
	gpuKeys, gpuOf := l.gpus.sorted(func(a, b gpuKey) int {
		return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.device, b.device))
	})
	var processes []int64
	for _, id := range globalTIDs {
		processes = append(processes, id>>idBits)
	}
	for _, key := range gpuKeys {
		processes = append(processes, key.process)
	}
	for _, a := range l.allocated {
		processes = append(processes, a.process)
	}
	slices.Sort(processes)
	processOf := map[int64]int32{}
	for i, id := range slices.Compact(processes) {
		processOf[id] = int32(i)
		t.Processes = append(t.Processes, Process{PID: id & (1<<idBits - 1), Host: id >> idBits & 0xffff})
	}
	for _, id := range globalTIDs {
		t.Threads = append(t.Threads, Thread{Process: processOf[id>>idBits], TID: id & (1<<idBits - 1), Name: l.threadName(facts, id)})
	}
	for _, key := range gpuKeys {
		t.GPUs = append(t.GPUs, facts.describe(key, processOf[key.process]))
	}
	nameIDs, nameOf := l.callNames.sorted(cmp.Compare)
	for _, id := range nameIDs {
		t.CallNames = append(t.CallNames, l.name(id))
	}
	var open []int
	var latest int64
	parallel.Do(
		func() { open, latest = l.finishRanges(threadOf, facts.captureEnds) },
		func() {
			var index *callIndex
			parallel.Do(func() { l.finishOps(gpuOf) }, func() {
				finishCalls(t.Calls, threadOf, nameOf)
				index = indexCalls(t)
			})
			l.link(index, processOf)
			l.finishBacktraces(index, threadOf)
		},
		func() { finishCalls(t.OSCalls, threadOf, nameOf) },
		func() { finishCalls(t.MPICalls, threadOf, nameOf) },
		func() { l.finishStalls(threadOf) },
		func() { l.finishAllocations(processOf) },
	)
	l.closeRanges(open, latest)
	l.addMPIRanges()
	t.Dropped = int(l.dropped.Load())
	t.BadSizes = int(l.badSizes.Load())
}

func (l *loader) threadName(facts *metadata, globalTID int64) string {
	name := l.strings[facts.threadNameID(globalTID)]
	if given, ok := l.nvtxNames[globalTID]; ok && name == "" {
		return l.text(given.textID, given.text)
	}
	return name
}
