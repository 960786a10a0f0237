// Package export writes a capture for other programs: Perfetto, pprof, and whatever reads Parquet.
package export

import (
	"io"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// ChromeParts is what Chrome needs.
const ChromeParts = timeline.Parts | trace.Annotations

type chrome struct {
	model       *model.Model
	events      *eventWriter
	tracks      map[trackKey]*track
	namedGroups map[int]bool // by pid
	nextTID     int
}

// Chrome writes the selected events in the trace event format.
func Chrome(w io.Writer, m *model.Model) error {
	c := &chrome{
		model:       m,
		events:      newEventWriter(w, firstTime(m.Trace)),
		tracks:      map[trackKey]*track{},
		namedGroups: map[int]bool{},
	}
	// The tids follow all pids, since viewers take tid = pid for a main thread.
	c.nextTID = c.pidOfPath() + 1
	c.addRanges()
	callTIDs := c.addCalls()
	c.addMPICalls()
	c.addProjections()
	c.addOps(callTIDs)
	c.addGaps()
	c.addMarks()
	c.addPath()
	return c.events.close()
}

// firstTime keeps the times of marks from being negative too.
func firstTime(t *trace.Trace) int64 {
	if len(t.Marks) > 0 {
		return min(model.FirstTime(t), t.Marks[0].Time)
	}
	return model.FirstTime(t)
}

func (c *chrome) addRanges() {
	m := c.model
	for i := range m.Ranges.Len() {
		r := m.Ranges.At(i)
		s := slice{category: "range", name: m.Label(int32(i)).String(), Span: model.RangeSpan(r)}
		s.args = annotationArgs(m.Annotation(i))
		c.place(trackKey{content: threadRanges, owner: r.Thread()}, s)
	}
}

func (c *chrome) addMarks() {
	for _, mark := range c.model.SelectedMarks() {
		t := c.track(trackKey{content: threadMarks, owner: mark.Thread})
		if len(t.lanes) == 0 {
			c.addLane(t)
		}
		c.events.instant(row{t.pid, t.lanes[0].tid}, mark.Label.String(), mark.Time, annotationArgs(mark.Annotation))
	}
}

func annotationArgs(a trace.Annotation) string {
	var members []string
	add := func(name string, value table.Value) {
		members = append(members, `"`+name+`":`+string(render.AppendJSON(nil, value)))
	}
	switch a.Payload.Kind {
	case trace.IntPayload:
		add("payload", table.Int(a.Payload.Int))
	case trace.FloatPayload:
		add("payload", table.Float(a.Payload.Float))
	}
	if a.Category != 0 {
		add("category", table.Int(a.Category))
	}
	if a.CategoryName != "" {
		add("category_name", table.Str(a.CategoryName))
	}
	return strings.Join(members, ",")
}

// addCalls returns the tid of each call's row, or 0 for a call that is not selected.
func (c *chrome) addCalls() (tids []int32) {
	m := c.model
	tids = make([]int32, len(m.Trace.Calls))
	for i := range m.Trace.Calls {
		call := &m.Trace.Calls[i]
		if m.CallSelected(call) {
			s := slice{category: "call", name: m.Classes[call.Name].Name, Span: model.CallSpan(call)}
			tids[i] = int32(c.place(trackKey{content: threadCalls, owner: call.Thread}, s).tid)
		}
	}
	return tids
}

func (c *chrome) addMPICalls() {
	t := c.model.Trace
	for i := range t.MPICalls {
		if call := &t.MPICalls[i]; c.model.CallSelected(call) {
			s := slice{category: "mpi", name: t.CallNames[call.Name], Span: model.CallSpan(call)}
			c.place(trackKey{content: threadMPI, owner: call.Thread}, s)
		}
	}
}

func (c *chrome) addProjections() {
	m := c.model
	type projected struct {
		interval.Span
		index, gpu int32
	}
	var all []projected
	projector := meter.New(m)
	for i := range m.Ranges.Len() {
		for _, p := range projector.Project(i) {
			all = append(all, projected{Span: p.Span, index: int32(i), gpu: p.GPU})
		}
	}
	outerFirst := func(a, b *projected) bool { return a.Start < b.Start || a.Start == b.Start && a.End > b.End }
	order.Stable(all, outerFirst)
	for _, p := range all {
		key := trackKey{content: projectedRanges, owner: p.gpu, part: int64(m.Ranges.At(int(p.index)).Thread())}
		c.place(key, slice{category: "projection", name: m.Label(p.index).String(), Span: p.Span})
	}
}

func (c *chrome) addOps(callTIDs []int32) {
	t := c.model.Trace
	for _, i := range c.model.SelectedOps(model.AllKinds[:]...) {
		op := &t.Ops[i]
		shape := &t.Shapes[op.Shape]
		s := slice{category: op.Kind.String(), name: shape.Name, Span: model.OpSpan(op), args: opArgs(t, op)}
		on := c.place(trackKey{content: streamOps, owner: op.GPU, part: shape.Stream}, s)
		if op.Launch == model.None || callTIDs[op.Launch] == 0 {
			continue
		}
		// An arrow must not run backwards, and must end inside its op. Where the clocks disagree, it
		// ends as the launch begins; an op that is over by then gets none.
		call := &t.Calls[op.Launch]
		if op.End <= call.Start {
			continue
		}
		from := row{c.pidOfProcess(c.model.ProcessOf(call.Thread)), int(callTIDs[op.Launch])}
		id := int64(i) + 1
		c.events.arrowPoint(phaseArrowStart, from, call.Start, id)
		c.events.arrowPoint(phaseArrowEnd, on, max(op.Start, call.Start), id)
	}
}

func opArgs(t *trace.Trace, op *trace.Op) string {
	var members []string
	if bytes := t.Shapes[op.Shape].Bytes; bytes >= 0 {
		members = append(members, `"bytes":`+strconv.FormatInt(bytes, 10))
	}
	if op.Launch != model.None {
		if early := t.Calls[op.Launch].Start - op.Start; early > 0 {
			members = append(members, `"starts_before_launch_ns":`+strconv.FormatInt(early, 10))
		}
	}
	return strings.Join(members, ",")
}

func (c *chrome) addGaps() {
	gaps := timeline.Gaps(c.model, 0)
	order.Stable(gaps, func(a, b *timeline.GPUGap) bool { return a.Start < b.Start })
	for _, gap := range gaps {
		s := slice{category: "gap", name: "idle: " + gap.Cause.String(), Span: gap.Span}
		c.place(trackKey{content: idleGaps, owner: gap.GPU}, s)
	}
}

func (c *chrome) addPath() {
	for s := range replay.PathOf(c.model).In(0) {
		c.place(trackKey{content: criticalPath}, slice{category: "path", name: "path: " + s.Kind.String(), Span: s.Span})
	}
}
