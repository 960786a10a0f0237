package report

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// A timeline has several layers, and the page draws the finest that covers its view. A small selection has an
// overview and a layer with every event. A large one has an overview, a middle layer, every event at a few spots,
// and the single events that the tables point to. These bound the timeline of a run that has the page to itself.
const (
	timelineBytes = 10 << 20
	// What is shorter than overviewLeast or middleLeast bins is drawn as density.
	overviewBins  = 2000
	overviewLeast = 6
	middleBins    = 30_000
	middleLeast   = 24
	// In a large selection, a gap is marked if no more than mostGaps of its length would fit.
	mostGaps = 400_000
)

// An event takes at least about this much of the page. If those that are to be drawn fit, that is tried.
const leastRangeBytes, leastOpBytes, leastCallBytes = 50, 50, 15

var defaultLimits = timeline.Limits{Threads: 12, Depth: 10, Streams: 4, AllCalls: true}

// painter makes the timeline of one export.
type painter struct {
	*builder
	sources
	model  *model.Model
	extent interval.Span
	// rowEvents are what the rows of tables jump to.
	rowEvents []interval.Span
}

// drawTimeline is nil if there is nothing to draw.
func (b *builder) drawTimeline(from sources, rowEvents []interval.Span) *picture {
	m := from.capture.Model
	p := painter{builder: b, sources: from, model: m, extent: extentOf(m, rowEvents), rowEvents: rowEvents}
	if p.extent.Empty() {
		return nil
	}
	if p.leastBytes() <= p.budget() {
		if whole := p.withEveryEvent(); whole != nil {
			return whole
		}
	}
	return p.reduced()
}

// extentOf reaches from the first selected launch to the end of the last selected op, though that be past a window.
func extentOf(m *model.Model, rowEvents []interval.Span) interval.Span {
	extent := timeline.Extent(m)
	for i := range m.Trace.Ops {
		op := &m.Trace.Ops[i]
		if !m.OpSelected(i) {
			continue
		}
		extent = extent.Hull(model.OpSpan(op))
		if op.Launch != model.None {
			extent = extent.Hull(model.CallSpan(&m.Trace.Calls[op.Launch]))
		}
	}
	for _, span := range rowEvents {
		extent = extent.Hull(span)
	}
	return extent
}

func (p painter) budget() int { return timelineBytes / p.shares }

// leastBytes counts what would be drawn, and not what the export holds.
func (p painter) leastBytes() int {
	m := p.model
	isInside := func(time int64) bool { return p.extent.Start <= time && time < p.extent.End }
	bytes := leastRangeBytes * m.Ranges.Len()
	for _, gpu := range m.GPUs() {
		for _, op := range m.OpsOn(gpu) {
			if isInside(m.Trace.Ops[op].Start) {
				bytes += leastOpBytes
			}
		}
	}
	for i := range m.Trace.Calls {
		if call := &m.Trace.Calls[i]; isInside(call.Start) && m.CallSelected(call) {
			bytes += leastCallBytes
		}
	}
	return bytes
}

func (p painter) overviewLayer() *timeline.Layer {
	return timeline.NewLayer(p.extent, overviewBins, overviewLeast)
}

// withEveryEvent is nil if they do not fit.
func (p painter) withEveryEvent() *picture {
	drawn, leftOut := p.draw(p.gaps(p.model, 0), p.overviewLayer(), &timeline.Layer{Span: p.extent})
	if len(leftOut) > 0 {
		return nil
	}
	return drawn
}

func (p painter) reduced() *picture {
	leastGap := min(p.extent.Len()/mostGaps, p.MinGap)
	gaps := p.gaps(p.model, leastGap)
	spots := findSpots(p.model, p.extent, gaps, p.steps)
	layers := []*timeline.Layer{p.overviewLayer(), p.pickedLayer()}
	for _, s := range spots {
		layers = append(layers, &timeline.Layer{Span: s.Span})
	}
	layers = append(layers, timeline.NewLayer(p.extent, middleBins/p.shares, middleLeast))
	drawn, leftOut := p.draw(append(gaps, p.shortGapsAt(spots, leastGap)...), layers...)

	origin := p.model.Origin
	for _, s := range spots {
		if !slices.ContainsFunc(leftOut, func(l *timeline.Layer) bool { return l.Span == s.Span }) {
			drawn.Places = append(drawn.Places, place{Title: s.title, Start: s.Start - origin, End: s.End - origin})
		}
	}
	drawn.Reduced = true
	note := fmt.Sprintf("Too many events to hold them all: short ones are drawn as density, and gaps under %s "+
		"are not marked. The stretches marked under the ruler have every event; for another, "+
		"make a report with --from and --to.", human.Duration(leastGap))
	drawn.Notes = append([]string{note}, drawn.Notes...)
	return drawn
}

// gaps are those of the section Idle, so that its rows find them.
func (p painter) gaps(m *model.Model, least int64) []timeline.GPUGap {
	options := idle.Options{MinGap: least, MinWait: idle.Never, MergeProcesses: p.MergeProcesses}
	return timeline.GapsOf(idle.Analyse(m, options))
}

// shortGapsAt lists the gaps under some length inside the spots.
func (p painter) shortGapsAt(spots []spot, below int64) []timeline.GPUGap {
	var spans []interval.Span
	for _, s := range spots {
		spans = append(spans, s.Span)
	}
	windows := interval.Union(spans)
	inside := p.gaps(p.model.Watch(func(int32) interval.Set { return windows }), 0)
	return slices.DeleteFunc(inside, func(gap timeline.GPUGap) bool {
		// One at a window's edge may be the cut end of a long one, which is drawn already.
		atEdge := func(w interval.Span) bool { return w.Start == gap.Start || w.End == gap.End }
		return gap.Len() >= below || slices.ContainsFunc(windows, atEdge)
	})
}

// draw keeps the first layer, and of the others, in their order, those that still fit the page.
func (p painter) draw(gaps []timeline.GPUGap, layers ...*timeline.Layer) (out *picture, leftOut []*timeline.Layer) {
	limits := defaultLimits
	limits.Naming = p.Naming
	drawn := timeline.Draw(p.model, limits, gaps, layers...)
	if p.path.Path != nil {
		drawn.AddPath(p.path.Path.In(p.placeInJob()))
	}
	origin := p.model.Origin
	out = &picture{Start: p.extent.Start - origin, End: p.extent.End - origin, Places: []place{}, Notes: []string{}}
	if drawn.Hidden > 0 {
		out.Notes = append(out.Notes, fmt.Sprintf("Not drawn: %s, more than %d deep or beyond the %d busiest threads.",
			human.Plural(drawn.Hidden, "range"), limits.Depth, limits.Threads))
	}
	if p.leavesOutCalls() {
		out.Notes = append(out.Notes, "Not drawn: the calls before and after the program's work, "+
			"and those of threads that only make OS calls.")
	}
	if p.model.Narrowed {
		out.Notes = append(out.Notes, "Ranges, calls and gaps are drawn only inside the selection, and ops outside it too.")
	}
	if p.job.isSure() && p.path.Path != nil {
		out.Notes = append(out.Notes, "The critical path is that of the job. Where it is blank, it may run on another rank.")
	}
	leftOut = newEncoder(out, p.model, limits.Naming, gaps).encode(drawn, p.budget())
	return out, leftOut
}

func (p painter) leavesOutCalls() bool {
	t := p.model.Trace
	liesOutside := func(call trace.Call) bool {
		return (call.End <= p.extent.Start || call.Start >= p.extent.End) && p.model.CallSelected(&call)
	}
	return slices.ContainsFunc(t.Calls, liesOutside) || slices.ContainsFunc(t.MPICalls, liesOutside) ||
		slices.ContainsFunc(t.OSCalls, liesOutside)
}

func (from sources) placeInJob() int {
	if !from.job.isSure() {
		return 0
	}
	return slices.Index(from.job.names, from.capture.Name)
}
