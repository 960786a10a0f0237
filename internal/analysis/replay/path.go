package replay

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Kind is what a stretch of the path is spent on.
type Kind uint8

// The kinds.
const (
	Kernel Kind = iota
	WholeGraph
	Copy
	Memset
	Communication
	Host
	Launch
	API
	Latency
	Delay

	KindCount = iota
)

var kindNames = [KindCount]string{
	Kernel:        "kernel",
	WholeGraph:    "graph",
	Copy:          "copy",
	Memset:        "memset",
	Communication: "communication",
	Host:          "host",
	Launch:        "launch",
	API:           "api",
	Latency:       "latency",
	Delay:         "delay",
}

func (k Kind) String() string { return kindNames[k] }

var kindsOfOps = [...]Kind{trace.Kernel: Kernel, trace.Memcpy: Copy, trace.Memset: Memset, trace.Graph: WholeGraph}

// Stretch is a piece of the path.
type Stretch struct {
	// Span is on the export's own clock. After changes, only its length has a meaning.
	interval.Span
	// Of is the index of the op if OnGPU, and else of the thread. For latency, it is what was about to go on.
	Of     int32
	Export uint16
	OnGPU  bool
	Kind   Kind
}

// Path is the chain of work that decided how long a run took.
type Path struct {
	// Stretches are in order, and follow each other without a gap.
	Stretches []Stretch
	Length    int64
	ByKind    Times
	Doubts    Doubts
	// Unmatched is the part of Communication of which it is unknown how much was waiting for another rank.
	Unmatched int64
	// Waiting is the part of Host in which a thread waited for another, or for a process, that could not be followed.
	Waiting int64
	// Unselected is the time of the ops on it that are not selected, and so never change.
	Unselected int64
	// Awaited is, for each process, the time on the path in which other ranks were already waiting for it.
	Awaited map[Process]int64
}

// Process is one of a job.
type Process struct {
	Export uint16
	Index  int32
}

// Doubts are the nanoseconds of a path that are there only because of something uncertain.
type Doubts struct {
	// Any is the union of the others.
	Inferred, Lost, NoLaunch, Any int64
}

// doubtfulPart of a path is too much to go without a warning.
const doubtfulPart = 5

// IsDoubtful reports whether much of it is uncertain.
func (p *Path) IsDoubtful() bool { return doubtfulPart*p.Doubts.Any > p.Length }

// IsMuchUnmatched reports whether much of it may be waiting for a rank that is not there.
func (p *Path) IsMuchUnmatched() bool { return doubtfulPart*p.Unmatched > p.Length }

// IsMuchWaiting reports whether much of it is waiting for something that could not be followed.
func (p *Path) IsMuchWaiting() bool { return doubtfulPart*p.Waiting > p.Length }

// walker goes back along the edges that bind.
type walker struct {
	*Replay
	path *Path
	// cursor is the time on the job's clock from which on the path is known. An edge of negative length leads to a point
	// after it, and what lies there is passed over.
	cursor int64
	// These are on the job's clock too.
	inferred, lost, noLaunch []interval.Span
	// awaitedFrom is when the other ranks began to wait for the one that the path is on.
	awaitedFrom int64
	// callCursors has an entry per export and thread.
	callCursors [][]int
}

// PathOf is that of one export or job, as it was measured. It has no stretch if no op is selected.
func PathOf(models ...*model.Model) *Path {
	g := Build(models, Options{})
	if g == nil {
		return &Path{}
	}
	return g.Replay().Path()
}

// Path follows the edges that bind, from the last op back to the first launch.
func (r *Replay) Path() *Path {
	start := r.times[origin]
	w := &walker{
		Replay:      r,
		path:        &Path{Length: r.Length(), Awaited: map[Process]int64{}},
		cursor:      start + r.Length(),
		awaitedFrom: interval.Always.End,
	}
	// A launch is two stretches, and so is an op. Room that stays unused costs no memory.
	w.path.Stretches = huge.Make[Stretch](0, len(r.points))
	for _, p := range r.parts {
		w.callCursors = append(w.callCursors, make([]int, len(p.Trace.Threads)))
	}
	for at := r.last(); w.cursor > start; {
		e := w.binding(at)
		w.cross(e, max(r.times[e.from], start))
		at = e.from
	}
	slices.Reverse(w.path.Stretches)
	whole := interval.Set{{Start: start, End: start + w.path.Length}}
	length := func(spans ...[]interval.Span) int64 {
		return interval.Union(slices.Concat(spans...)).Intersect(whole).Len()
	}
	w.path.Doubts = Doubts{length(w.inferred), length(w.lost), length(w.noLaunch), length(w.inferred, w.lost, w.noLaunch)}
	return w.path
}

// binding finds the edge that decided a point's time, and notes what the others say.
func (w *walker) binding(at pointID) *edge {
	var binding *edge
	edges := w.into(at)
	time := w.times[at]
	// known is how late the point would be without what was inferred.
	known := interval.Always.Start
	var waited int64
	for i := range edges {
		e := &edges[i]
		length, kept := w.length(e)
		if !kept {
			continue
		}
		ready := w.times[e.from] + length
		if binding == nil && ready == time {
			binding = e
		}
		if e.doubt&inferred == 0 && e.kind != follows {
			known = max(known, ready)
		}
		waited += time - ready
	}
	crossed := interval.Span{Start: w.times[binding.from], End: time}
	if binding.doubt&inferred != 0 {
		if known == interval.Always.Start {
			known = crossed.Start
		}
		w.inferred = append(w.inferred, interval.Span{Start: known, End: time})
	}
	if binding.doubt&afterLost != 0 {
		w.lost = append(w.lost, crossed)
	}
	if binding.doubt&withoutLaunch != 0 {
		w.noLaunch = append(w.noLaunch, crossed)
	}
	if binding.kind == arrives && len(edges) > 1 {
		w.awaitedFrom = min(w.awaitedFrom, time-waited/int64(len(edges)-1))
	}
	return binding
}

// cross adds the stretches of an edge, back to a time.
func (w *walker) cross(e *edge, from int64) {
	if from >= w.cursor {
		return
	}
	to := &w.points[e.to]
	if e.isThreads() {
		plan := w.ofParts[to.part]
		cursor := &w.callCursors[to.part][to.of]
		passedOver := w.times[e.to] - w.cursor
		plan.divideBack(to.of, w.spanOf(e), cursor, func(kind Kind, span interval.Span) {
			if span.Empty() {
				return
			}
			length := span.Len() - plan.savedIn(to.of, span)
			onPath := min(length-passedOver, w.cursor-from)
			w.add(to, kind, onPath)
			if kind == Host && onPath > 0 {
				w.path.Waiting += min(plan.waiting()[to.of].Within(span, new(interval.Cursor)), onPath)
			}
			passedOver = max(passedOver-length, 0)
		})
		w.add(to, Host, w.cursor-from) // what rounding has left
		return
	}
	length := w.cursor - from
	kind := w.kindOf(e, length)
	if kind == Communication && e.kind == runs {
		w.path.Unmatched += length
	}
	if to.onGPU && e.kind != arrives && !w.parts[to.part].selects(to.of) {
		w.path.Unselected += length
	}
	w.add(to, kind, length)
}

func (w *walker) kindOf(e *edge, length int64) Kind {
	to := &w.points[e.to]
	p := w.parts[to.part]
	switch {
	case e.kind == transfers || e.kind == arrives || e.kind == runs && !to.onGPU:
		return Communication
	case e.kind == runs:
		op := &p.Trace.Ops[to.of]
		if op.Kind == trace.Kernel && p.isComm[op.Shape] {
			return Communication
		}
		return kindsOfOps[op.Kind]
	case length > longestLatency:
		return Delay
	}
	return Latency
}

// add puts a stretch in front of the path.
func (w *walker) add(at *point, kind Kind, length int64) {
	if length <= 0 {
		return
	}
	p := w.parts[at.part]
	if awaited := w.cursor - max(w.awaitedFrom, w.cursor-length); awaited > 0 {
		w.path.Awaited[Process{at.part, p.processOf(at.onGPU, at.of)}] += awaited
	}
	span := interval.Span{Start: w.cursor - length - p.shift, End: w.cursor - p.shift}
	w.cursor -= length
	w.path.ByKind[kind] += length
	w.path.Stretches = append(w.path.Stretches, Stretch{span, at.of, at.part, at.onGPU, kind})
}

func (p *part) processOf(onGPU bool, of int32) int32 { return processOf(p.Model, onGPU, of) }

func processOf(m *model.Model, onGPU bool, of int32) int32 {
	if onGPU {
		return m.Trace.GPUs[m.Trace.Ops[of].GPU].Process
	}
	return m.ProcessOf(of)
}
