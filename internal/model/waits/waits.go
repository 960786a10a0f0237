// Package waits says in which CUDA calls a thread waited for the GPU. No selection changes that.
package waits

import (
	"github.com/nsysq/nsysq/internal/base/bitset"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Kind says why a thread waits in a call.
type Kind uint8

// The kinds of wait. OS and MPI are for the calls of those interfaces, and no CUDA call has them.
const (
	None Kind = iota
	// Sync is a call that synchronises.
	Sync
	// Copy is a copy that blocks.
	Copy
	// Blocked is any other long call. Only its part with an op running counts.
	Blocked
	OS
	MPI
)

func (k Kind) String() string {
	return [...]string{None: "", Sync: "sync", Copy: "copy", Blocked: "blocked", OS: "os", MPI: "mpi"}[k]
}

// Calls tells the kind of wait of each CUDA call.
type Calls struct {
	facts  *model.Facts
	copies bitset.Set // the calls that launched a copy that blocks
}

// InCalls classifies a trace's calls.
var InCalls = model.PerTrace(findBlockingCopies)

func findBlockingCopies(f *model.Facts) *Calls {
	t := f.Trace
	c := &Calls{facts: f, copies: bitset.New(len(t.Calls))}
	for i := range t.Ops {
		op := &t.Ops[i]
		if op.Kind != trace.Memcpy || op.Launch == model.None {
			continue
		}
		shape := &t.Shapes[op.Shape]
		// The call comes last, since it takes longest to fetch.
		if model.Pageable(shape) || !shape.Direction.BetweenDevices() && f.Classes[t.Calls[op.Launch].Name].PlainMemcpy {
			c.copies.Add(int(op.Launch))
		}
	}
	return c
}

// Kind classifies the call with that index.
func (c *Calls) Kind(index int) Kind {
	call := &c.facts.Trace.Calls[index]
	switch {
	case c.facts.Classes[call.Name].Sync:
		return Sync
	case c.copies.Has(index):
		return Copy
	case call.End-call.Start >= c.facts.BlockedAfter:
		return Blocked
	}
	return None
}

// Counted is Kind, but None for a blocked call during which no op ran, since nothing of it counts.
func (c *Calls) Counted(index int) Kind {
	kind := c.Kind(index)
	if kind != Blocked {
		return kind
	}
	call := &c.facts.Trace.Calls[index]
	running := c.facts.Running()[c.facts.ProcessOf(call.Thread)]
	if running.Within(model.CallSpan(call), new(interval.Cursor)) == 0 {
		return None
	}
	return Blocked
}

// Thread is the time that one thread waited in CUDA calls.
type Thread struct{ Sync, Copy, Blocked interval.Set }

// ByThread gives each thread's own waits.
var ByThread = model.PerTrace(findThreadWaits)

func findThreadWaits(f *model.Facts) []Thread {
	t := f.Trace
	calls := InCalls(f)
	threads := make([]Thread, len(t.Threads))
	for i := range t.Calls {
		call := &t.Calls[i]
		thread := &threads[call.Thread]
		switch calls.Kind(i) {
		case Sync:
			thread.Sync = thread.Sync.Add(model.CallSpan(call))
		case Copy:
			thread.Copy = thread.Copy.Add(model.CallSpan(call))
		case Blocked:
			thread.Blocked = thread.Blocked.Add(model.CallSpan(call))
		}
	}
	for i := range threads {
		threads[i].Blocked = WhileRunning(f, int32(i), threads[i].Blocked)
	}
	return threads
}

// WhileRunning is the part of a thread's time in which an op of its process ran.
func WhileRunning(f *model.Facts, thread int32, set interval.Set) interval.Set {
	running := f.Running()[f.ProcessOf(thread)]
	var parts interval.Set
	cursor := 0
	for _, span := range set {
		parts = running.Parts(span, &cursor, parts)
	}
	return parts
}
