// Package model is a trace made ready for questions: who owns which op, when each GPU was busy and
// each thread waited, and what part of it all is selected. Every analysis starts from one.
package model

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// Scope says from which threads a range admits launches.
type Scope uint8

// The scopes.
const (
	Auto Scope = iota
	Thread
	Process
)

func (s Scope) String() string { return [...]string{"auto", "thread", "process"}[s] }

// DefaultBlockedAfter is the length in nanoseconds from which any CUDA call counts as waiting.
const DefaultBlockedAfter = 100_000

// Rename replaces each range name that Pattern matches by Name, in which $1 is the first group.
type Rename struct {
	Pattern *regexp.Regexp
	Name    string
}

// Options are the choices that change what a model says.
type Options struct {
	Scope        Scope
	BlockedAfter int64
	Renames      []Rename
	// LinkBackward is set to link backward operators. It gives the final form of a name whose seq was kept.
	LinkBackward func(name []byte) []byte
	Selection    Selection
}

// None is the index of no range, call or thread.
const None = -1

// Model is safe for concurrent use. What is costly is worked out on first use.
type Model struct {
	*Facts
	// Ranges are the selected instances, clipped to the selection. Range indices refer to this slice.
	Ranges []trace.Range
	// Narrowed is set if anything is selected out.
	Narrowed bool

	cut       []bool         // per range, whether it was clipped; nil if none was
	launching []interval.Set // per thread, when its launches and calls are selected
	watching  []interval.Set // per GPU, when its time is selected
	window    interval.Set   // when a process without threads is selected
	processes []bool
	devices   []int64 // nil selects all
	opOut     []bool  // per op; nil if all are selected

	owners   func() *owners
	lanes    func() *lanes
	losses   func() *Losses
	survey   func() *Survey
	usages   func() []Usage
	warnings func() []Warning
}

// Facts are the parts of a model that no selection changes.
type Facts struct {
	Trace        *trace.Trace
	Scope        Scope
	BlockedAfter int64
	// Origin is the time that users call 0: the capture's start, on the export's clock.
	Origin int64
	// Names are the distinct labels after renaming.
	Names    []trace.Label
	Autograd []bool  // per thread
	Host     []int32 // per process, or None
	Classes  []Class // per call name

	nameOf    []int32 // per label; nil if the same index
	moved     []Point // per op, where linking moved its launch; nil without linking
	copyWaits []bool  // per call

	opsOn         func() [][]int32
	busy          func() *covers
	waits         func() []Waits
	ledgers       func() []ledger
	lifetimes     func() []interval.Span
	emptyLaunches func() *emptyLaunches
}

// Point is a time on a thread.
type Point struct {
	Time   int64
	Thread int32
}

// New builds the model of a trace. It fails only for a selection that the trace cannot meet.
func New(t *trace.Trace, options Options) (*Model, error) {
	f := &Facts{Trace: t, Scope: options.Scope, BlockedAfter: cmp.Or(options.BlockedAfter, DefaultBlockedAfter)}
	f.Origin = f.origin()
	f.opsOn, f.busy = sync.OnceValue(f.groupOps), sync.OnceValue(f.findCovers)
	f.waits, f.ledgers = sync.OnceValue(f.findWaits), sync.OnceValue(f.findLedgers)
	f.lifetimes = sync.OnceValue(f.findLifetimes)
	f.emptyLaunches = sync.OnceValue(f.findEmptyLaunches)
	f.findNames(options)
	f.findAutograd()
	f.classify()
	if options.LinkBackward != nil {
		f.linkBackward()
	}
	return f.whole().narrow(options.Selection)
}

func (f *Facts) whole() *Model {
	t := f.Trace
	m := &Model{Facts: f, Ranges: t.Ranges, window: interval.Set{interval.Always}, processes: filled(len(t.Processes), true),
		launching: filled(len(t.Threads), interval.Set{interval.Always}), watching: filled(len(t.GPUs), interval.Set{interval.Always})}
	return m.ready()
}

// ready forgets whatever was worked out for another selection.
func (m *Model) ready() *Model {
	m.owners, m.lanes, m.losses = sync.OnceValue(m.findOwners), sync.OnceValue(m.buildLanes), sync.OnceValue(m.selectLosses)
	m.survey = sync.OnceValue(m.surveyOps)
	m.usages, m.warnings = sync.OnceValue(func() []Usage { return m.measure(len(m.Names), nil) }), sync.OnceValue(m.findWarnings)
	return m
}

func filled[T any](n int, value T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = value
	}
	return items
}

const enginePrefix = "autograd::engine::evaluate_function"

// findAutograd marks PyTorch's backward threads, and picks each process's host among the others.
func (f *Facts) findAutograd() {
	t := f.Trace
	engine, anyEngine := make([]bool, len(t.Labels)), false
	for i, label := range t.Labels {
		engine[i] = strings.HasPrefix(label.Name, enginePrefix)
		anyEngine = anyEngine || engine[i]
	}
	f.Autograd = make([]bool, len(t.Threads))
	for i, thread := range t.Threads {
		f.Autograd[i] = strings.HasPrefix(thread.Name, "pt_autograd")
	}
	for i := 0; anyEngine && i < len(t.Ranges); i++ {
		if r := &t.Ranges[i]; engine[r.Label] {
			f.Autograd[r.Thread()] = true
		}
	}
}

// findHosts picks, of each process's other threads with a call or range, the one with most launches.
func (f *Facts) findHosts(launches []int) {
	t := f.Trace
	f.Host = filled(len(t.Processes), int32(None))
	pick := func(eligible func(thread int) bool) {
		for i, thread := range t.Threads {
			if host := &f.Host[thread.Process]; !f.Autograd[i] && eligible(i) && (*host == None || launches[i] > launches[*host]) {
				*host = int32(i)
			}
		}
	}
	pick(func(thread int) bool { return launches[thread] > 0 })
	// The pass over all events is needed only where autograd threads made every launch.
	for i, thread := range t.Threads {
		if f.Autograd[i] && f.Host[thread.Process] == None {
			active := make([]bool, len(t.Threads))
			for i := range t.Calls {
				active[t.Calls[i].Thread] = true
			}
			for i := range t.Ranges {
				active[t.Ranges[i].Thread()] = true
			}
			pick(func(thread int) bool { return active[thread] })
			return
		}
	}
}

// ProcessOf is the index of a thread's process.
func (f *Facts) ProcessOf(thread int32) int32 { return f.Trace.Threads[thread].Process }

// PID is the operating system's id of the process with that index.
func (f *Facts) PID(process int32) int64 { return f.Trace.Processes[process].PID }

// IDs are the operating system's ids of the thread with that index.
func (f *Facts) IDs(thread int32) (pid, tid int64) {
	return f.PID(f.ProcessOf(thread)), f.Trace.Threads[thread].TID
}

// lender is the host thread whose ranges admit this thread's launches and waits, or None.
func (f *Facts) lender(thread int32) int32 {
	if f.Scope == Thread || !f.Autograd[thread] {
		return None
	}
	return f.Host[f.ProcessOf(thread)]
}

// Launch is where an op was launched, or where linking says it was. Its thread is None if unknown.
func (f *Facts) Launch(op int) Point {
	if f.Linked(op) {
		return f.moved[op]
	}
	if call := f.Trace.Ops[op].Launch; call != None {
		return Point{f.Trace.Calls[call].Start, f.Trace.Calls[call].Thread}
	}
	return Point{Thread: None}
}

// HasOps is false for an export in which all that depends on ops is unknown.
func (f *Facts) HasOps() bool { return len(f.Trace.Ops) > 0 }

// OpName is the short name of an op, or "" for None.
func (f *Facts) OpName(op int32) string {
	if op == None {
		return ""
	}
	return f.Trace.Shapes[f.Trace.Ops[op].Shape].Name
}

// OpSpan is the time in which an op ran.
func OpSpan(op *trace.Op) interval.Span { return interval.Span{Start: op.Start, End: op.End} }

// CallSpan is the time of a call.
func CallSpan(c *trace.Call) interval.Span { return interval.Span{Start: c.Start, End: c.End} }

// RangeSpan is the time in which a range was open.
func RangeSpan(r *trace.Range) interval.Span { return interval.Span{Start: r.Start, End: r.End} }

// Handle carries a model through a public package without showing it.
type Handle struct{ model *Model }

// Wrap hides a model.
func Wrap(m *Model) *Handle { return &Handle{m} }

// Unwrap undoes Wrap.
func Unwrap(h *Handle) *Model { return h.model }
