package stats

import (
	"github.com/nsysq/nsysq/internal/huge"
	"github.com/nsysq/nsysq/internal/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Cause is why a GPU had nothing to run. Each nanosecond gets the first that fits.
type Cause uint8

// The causes. From Profiler on, they describe the thread that launched the op that ended the gap.
const (
	Unknown Cause = iota
	Queued
	Profiler
	Load
	Wait
	Launch
	Alloc
	API
	OS
	OffCPU
	Host
	causeCount
)

// String is the cause's column without "_ns".
func (c Cause) String() string {
	return [...]string{"unknown", "queued", "profiler", "load", "wait", "launch", "alloc", "api", "os", "off_cpu", "host"}[c]
}

// Causes is nanoseconds of idle time by cause. See [IdleReport.Recorded] before reading a 0.
type Causes [causeCount]int64

// Sum is the idle time.
func (c *Causes) Sum() (sum int64) {
	for _, ns := range c {
		sum += ns
	}
	return sum
}

// Largest is the main cause; of equals, the first.
func (c *Causes) Largest() (largest Cause) {
	for cause, ns := range c {
		if ns > c[largest] {
			largest = Cause(cause)
		}
	}
	return largest
}

func (c *Causes) add(other *Causes) {
	for cause := range c {
		c[cause] += other[cause]
	}
}

// layers is what one thread was doing, as the time in which each cause fits.
type layers [causeCount]interval.Set

// findLayers returns the layers of each thread that launched an op; the others' are nil.
func findLayers(m *model.Model) []*layers {
	t := m.Trace
	callCause := func(i int) Cause {
		switch c, wait := &t.Calls[i], m.WaitKind(i); {
		case wait == model.SyncWait || wait == model.CopyWait:
			return Wait
		case c.Launched():
			return Launch
		case m.Classes[c.Name].Alloc:
			return Alloc
		}
		return API
	}
	all, sizes, launches := make([]*layers, len(t.Threads)), make([][causeCount]int, len(t.Threads)), make([]bool, len(t.Threads))
	for i := range t.Calls {
		c := &t.Calls[i]
		sizes[c.Thread][callCause(i)]++
		launches[c.Thread] = launches[c.Thread] || c.Launched()
	}
	for thread := range all {
		if launches[thread] {
			all[thread] = new(layers)
			for cause, size := range sizes[thread] {
				all[thread][cause] = huge.Make[interval.Span](0, size)
			}
		}
	}
	add := func(thread int32, cause Cause, s interval.Span) {
		if l := all[thread]; l != nil {
			l[cause] = l[cause].Add(s)
		}
	}
	for i := range t.Calls {
		add(t.Calls[i].Thread, callCause(i), model.CallSpan(&t.Calls[i]))
	}
	for i := range t.OSCalls {
		add(t.OSCalls[i].Thread, OS, model.CallSpan(&t.OSCalls[i]))
	}
	flushes := make([]interval.Set, len(t.Processes))
	for _, s := range t.Stalls {
		span := interval.Span{Start: s.Start, End: s.End}
		add(s.Thread, [...]Cause{trace.ProfilerOverhead: Profiler, trace.BufferFlush: Profiler, trace.ModuleLoad: Load, trace.OffCPU: OffCPU}[s.Kind], span)
		if process := m.ProcessOf(s.Thread); s.Kind == trace.BufferFlush {
			flushes[process] = flushes[process].Add(span)
		}
	}
	for thread, l := range all {
		if flush := flushes[t.Threads[thread].Process]; l != nil && len(flush) > 0 {
			l[Profiler] = interval.Merge(l[Profiler], flush.Intersect(l[Wait]), flush.Intersect(l[Launch]), flush.Intersect(l[Alloc]), flush.Intersect(l[API]))
		}
	}
	return all
}

// blamer divides idle time among causes. Each goroutine needs its own.
type blamer struct {
	layers     []*layers
	cursors    []*threadCursors
	rest, next interval.Set
}

// threadCursors remembers, per layer, a position and the stretch before it in which the layer is empty.
type threadCursors struct {
	at    [causeCount]int
	quiet [causeCount]interval.Span
}

// blame adds the causes of a part of a gap, which an op with that launch (nil for none) ended.
func (b *blamer) blame(part interval.Span, launch *trace.Call, into *Causes) {
	if launch == nil {
		into[Unknown] += part.Len()
		return
	}
	into[Queued] += part.Clip(interval.Span{Start: launch.End, End: part.End}).Len()
	if part.End = min(part.End, launch.End); part.Empty() {
		return
	}
	l, cursors := b.layers[launch.Thread], b.cursors[launch.Thread]
	if cursors == nil {
		cursors = new(threadCursors)
		b.cursors[launch.Thread] = cursors
	}
	left := part.Len()
	b.rest = append(b.rest[:0], part)
	for cause := Profiler; cause < Host && left > 0; cause++ {
		quiet, set := &cursors.quiet[cause], l[cause]
		if len(set) == 0 || quiet.Start <= part.Start && part.End <= quiet.End {
			continue
		}
		rest, removed := b.rest.Subtract(set, &cursors.at[cause], b.next[:0])
		b.rest, b.next = rest, b.rest
		into[cause], left = into[cause]+removed, left-removed
		at := cursors.at[cause]
		if *quiet = interval.Always; at > 0 {
			quiet.Start = set[at-1].End
		}
		if at < len(set) {
			quiet.End = set[at].Start
		}
	}
	into[Host] += left
}
