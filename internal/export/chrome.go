// Package export writes a capture for other programs: Perfetto, pprof, and whatever reads Parquet.
package export

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

// ChromeParts is what Chrome needs.
const ChromeParts = trace.OpDetails | stats.IdleParts

// chrome streams trace events. Viewers hold times as floats, so they count from the first event.
type chrome struct {
	*model.Model
	out    *bufio.Writer
	line   []byte
	origin int64
	tids   int
	pids   map[int]bool
	tracks map[trackKey]*track
}

// trackKey names a track: its viewer pid, its place there, and a thread or stream.
type trackKey struct {
	pid, part int
	id        int64
}

// track is the lanes that one thread or stream needs, so that the slices of each lane nest.
type track struct {
	key   trackKey
	name  string
	nests bool
	tids  []int
	open  [][]int64 // per lane, the ends of its open slices
}

// Chrome writes the selected events in the trace event format.
func Chrome(w io.Writer, m *model.Model) error {
	t := m.Trace
	c := &chrome{Model: m, out: bufio.NewWriterSize(w, 1<<16), origin: m.FirstTime(), pids: map[int]bool{}, tracks: map[trackKey]*track{}}
	c.write(fmt.Appendf(nil, `{"displayTimeUnit":"ns","otherData":{"origin_ns":"%d"},"traceEvents":[`, c.origin))
	c.line = nil
	threadTrack := func(thread int32, part int, what string) *track {
		process := int(m.ProcessOf(thread))
		return c.track(trackKey{1 + process, part, int64(thread)}, true, func() (string, string) {
			return fmt.Sprint("Process ", m.PID(int32(process))), strings.TrimSpace(fmt.Sprint("Thread ", t.Threads[thread].TID, " ", t.Threads[thread].Name)) + what
		})
	}
	for i := range m.Ranges {
		r := &m.Ranges[i]
		c.slice(threadTrack(r.Thread(), 0, ""), "range", m.Label(int32(i)).String(), model.RangeSpan(r), nil)
	}
	callLanes := make([]int32, len(t.Calls))
	for i := range t.Calls {
		if call := &t.Calls[i]; m.CallSelected(call) {
			callLanes[i] = int32(c.slice(threadTrack(call.Thread, 1, " CUDA calls"), "call", m.Classes[call.Name].Name, model.CallSpan(call), nil))
		}
	}
	c.projections()
	c.ops(callLanes)
	gaps := timeline.Gaps(m, 0)
	order.Stable(gaps, func(a, b *timeline.GPUGap) bool { return a.Start < b.Start })
	for _, gap := range gaps {
		c.slice(c.gpuTrack(gap.GPU, 2, 0, false, func() string { return "Idle" }), "gap", "idle: "+gap.Cause.String(), gap.Span, nil)
	}
	c.write([]byte("\n]}\n"))
	return c.out.Flush()
}

func (c *chrome) write(bytes []byte) {
	_, _ = c.out.Write(bytes) // the buffer keeps the first error for Flush
}

// begin starts an event in c.line, which the caller ends and writes.
func (c *chrome) begin(phase, category, name string, pid, tid int) {
	if c.line == nil {
		c.line = []byte("\n{")
	} else {
		c.line = append(c.line[:0], ",\n{"...)
	}
	c.line = render.AppendJSON(append(append(append(append(append(c.line, `"ph":"`...), phase...), `","cat":"`...), category...), `","name":`...), table.Str(name))
	c.line = strconv.AppendInt(append(strconv.AppendInt(append(c.line, `,"pid":`...), int64(pid), 10), `,"tid":`...), int64(tid), 10)
}

// micros appends a key and nanoseconds as exact microseconds.
func (c *chrome) micros(key string, ns int64) {
	c.line = append(strconv.AppendInt(append(c.line, key...), ns/1000, 10), '.', byte('0'+ns/100%10), byte('0'+ns/10%10), byte('0'+ns%10))
}

func (c *chrome) metadata(name string, pid, tid int, key string, value table.Value) {
	c.begin("M", "meta", name, pid, tid)
	c.line = append(render.AppendJSON(fmt.Appendf(c.line, `,"args":{%q:`, key), value), "}}"...)
	c.write(c.line)
}

func (c *chrome) track(key trackKey, nests bool, names func() (process, thread string)) *track {
	if c.tracks[key] == nil {
		process, thread := names()
		if c.tracks[key] = (&track{key: key, name: thread, nests: nests}); !c.pids[key.pid] {
			c.pids[key.pid] = true
			c.metadata("process_name", key.pid, c.firstTID(), "name", table.Str(process))
		}
	}
	return c.tracks[key]
}

// firstTID is the next lane's number. It follows all pids, since viewers take tid = pid for a main thread.
func (c *chrome) firstTID() int { return len(c.Trace.Processes) + len(c.Trace.GPUs) + c.tids + 1 }

func (c *chrome) gpuTrack(gpu int32, part int, id int64, nests bool, name func() string) *track {
	g := &c.Trace.GPUs[gpu]
	return c.track(trackKey{1 + len(c.Trace.Processes) + int(gpu), part, id}, nests, func() (string, string) {
		return strings.TrimSpace(fmt.Sprintf("GPU %d of process %d %s", g.Device, c.PID(g.Process), g.Model)), name()
	})
}

// searchedLanes bounds the look for a free lane where thousands of ranges cross, or a million nest.
const searchedLanes = 256

// deepestNesting is the most slices that are open on a lane. Perfetto drops those past 512.
const deepestNesting = 500

// fits closes a lane's slices that end before a span, and reports whether the span can go there.
func (t *track) fits(lane int, s interval.Span) bool {
	open := t.open[lane]
	for len(open) > 0 && open[len(open)-1] <= s.Start {
		open = open[:len(open)-1]
	}
	t.open[lane] = open
	return len(open) == 0 || t.nests && len(open) < deepestNesting && open[len(open)-1] >= s.End
}

// slice writes a complete event on the first lane where it fits, and returns that lane's tid.
// A track's slices must come in order of start.
func (c *chrome) slice(t *track, category, name string, s interval.Span, args []byte) int {
	lane := max(len(t.open)-searchedLanes, 0)
	for lane < len(t.open) && !t.fits(lane, s) {
		lane++
	}
	if lane == len(t.open) {
		t.open, t.tids, c.tids = append(t.open, nil), append(t.tids, c.firstTID()), c.tids+1
		title := t.name
		if lane > 0 {
			title += fmt.Sprintf(" (%d)", lane+1)
		}
		c.metadata("thread_name", t.key.pid, t.tids[lane], "name", table.Str(title))
	}
	t.open[lane] = append(t.open[lane], s.End)
	c.begin("X", category, name, t.key.pid, t.tids[lane])
	c.micros(`,"ts":`, s.Start-c.origin)
	c.micros(`,"dur":`, s.Len())
	c.line = append(append(c.line, args...), '}')
	c.write(c.line)
	return t.tids[lane]
}

func (c *chrome) projections() {
	type projected struct {
		interval.Span
		index, gpu int32
	}
	var all []projected
	meter := c.NewMeter()
	for i := range c.Ranges {
		for _, p := range meter.Project(i) {
			all = append(all, projected{p.Span, int32(i), p.GPU})
		}
	}
	order.Stable(all, func(a, b *projected) bool { return a.Start < b.Start || a.Start == b.Start && a.End > b.End })
	for _, p := range all {
		thread := c.Ranges[p.index].Thread()
		t := c.gpuTrack(p.gpu, 0, int64(thread), true, func() string { return fmt.Sprint("Projected ranges of thread ", c.Trace.Threads[thread].TID) })
		c.slice(t, "projection", c.Label(p.index).String(), p.Span, nil)
	}
}

func (c *chrome) ops(callLanes []int32) {
	t := c.Trace
	var args []byte
	for _, i := range c.SelectedOps(model.AllKinds...) {
		op := &t.Ops[i]
		shape := &t.Shapes[op.Shape]
		args = c.appendOpArgs(args[:0], op)
		on := c.gpuTrack(op.GPU, 1, shape.Stream, false, func() string { return strings.Replace(fmt.Sprint("Stream ", shape.Stream), "-1", "unknown", 1) })
		tid := c.slice(on, op.Kind.String(), shape.Name, model.OpSpan(op), args)
		if op.Launch == model.None || callLanes[op.Launch] == 0 {
			continue
		}
		call := &t.Calls[op.Launch]
		// An arrow must not run backwards, and must end inside its op. Where the clocks disagree, it
		// ends as the launch begins; an op that is over by then gets none.
		if op.Start < call.Start && op.End <= call.Start {
			continue
		}
		c.arrowEnd("s", 1+int(c.ProcessOf(call.Thread)), int(callLanes[op.Launch]), call.Start, i)
		c.arrowEnd("f", on.key.pid, tid, max(op.Start, call.Start), i)
	}
}

// appendOpArgs appends what a viewer shows about an op, if there is anything.
func (c *chrome) appendOpArgs(args []byte, op *trace.Op) []byte {
	var fields []string
	if bytes := c.Trace.Shapes[op.Shape].Bytes; bytes >= 0 {
		fields = append(fields, `"bytes":`+strconv.FormatInt(bytes, 10))
	}
	if op.Launch != model.None {
		if early := c.Trace.Calls[op.Launch].Start - op.Start; early > 0 {
			fields = append(fields, `"starts_before_launch_ns":`+strconv.FormatInt(early, 10))
		}
	}
	if len(fields) == 0 {
		return args
	}
	return fmt.Appendf(args, `,"args":{%s}`, strings.Join(fields, ","))
}

func (c *chrome) arrowEnd(phase string, pid, tid int, time int64, op int32) {
	c.begin(phase, "launch", "launch", pid, tid)
	c.micros(`,"ts":`, time-c.origin)
	c.line = append(strconv.AppendInt(append(c.line, `,"bp":"e","id":`...), int64(op)+1, 10), '}')
	c.write(c.line)
}
