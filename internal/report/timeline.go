package report

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
)

// A timeline has several layers, and the page draws the finest that covers its view. A small capture has an
// overview and a layer with every event. A large one has an overview, a middle layer, and every event only
// at a few spots. These bound the timeline of a capture that has the page to itself.
const (
	timelineBytes = 7 << 20
	// Up to fewEvents ranges and ops, a capture is small.
	fewEvents = 100_000
	// What is shorter than overviewLeast or middleLeast bins is drawn as density.
	overviewBins  = 2000
	overviewLeast = 6
	middleBins    = 30_000
	middleLeast   = 24
	// In a large capture, a gap is marked if no more than mostGaps of its length would fit.
	mostGaps = 400_000
)

var limits = timeline.Limits{Threads: 12, Depth: 10, Streams: 4, Naming: symbol.Distinct}

// drawTimeline is nil if there is nothing to draw. Steps may be nil.
func drawTimeline(m *model.Model, steps *table.Result, shares int) *picture {
	extent := timeline.Extent(m)
	if extent.Empty() {
		return nil
	}
	p := &picture{Start: extent.Start - m.Origin, End: extent.End - m.Origin, Places: []place{}}
	layers := []*timeline.Layer{timeline.NewLayer(extent, overviewBins, overviewLeast)}
	var gaps []timeline.GPUGap
	if len(m.Ranges)+len(m.Trace.Ops)+len(m.Trace.MPICalls)+len(m.Trace.Marks) <= fewEvents/shares {
		layers = append(layers, &timeline.Layer{Span: extent})
		gaps = timeline.Gaps(m, 0)
	} else {
		layers = append(layers, timeline.NewLayer(extent, middleBins/shares, middleLeast))
		leastGap := extent.Len() / mostGaps
		gaps = timeline.Gaps(m, leastGap)
		spots := findSpots(m, extent, gaps, steps)
		for _, s := range spots {
			p.Places = append(p.Places, place{Title: s.title, Start: s.Start - m.Origin, End: s.End - m.Origin})
			layers = append(layers, &timeline.Layer{Span: s.Span})
		}
		gaps = append(gaps, shortGapsAt(m, spots, leastGap)...)
		p.Note = fmt.Sprintf("This capture is large, so detail is reduced: short things are drawn as density, and "+
			"gaps under %s are not marked. The stretches marked under the ruler have every event. "+
			"For another, make a report with --from and --to.", human.Duration(leastGap))
	}
	drawn := timeline.Draw(m, limits, gaps, layers...)
	drawn.AddPath(replay.PathOf(m).In(0))
	if drawn.Hidden > 0 {
		p.Note += fmt.Sprintf(" Not drawn: %s, more than %d deep or beyond the %d busiest threads.",
			human.Plural(drawn.Hidden, "range"), limits.Depth, limits.Threads)
	}
	p.encode(m, drawn, timelineBytes/shares)
	return p
}

// shortGapsAt lists the gaps under some length inside the spots.
func shortGapsAt(m *model.Model, spots []spot, below int64) []timeline.GPUGap {
	var spans []interval.Span
	for _, s := range spots {
		spans = append(spans, s.Span)
	}
	windows := interval.Union(spans)
	inside := timeline.Gaps(m.Watch(func(int32) interval.Set { return windows }), 0)
	return slices.DeleteFunc(inside, func(gap timeline.GPUGap) bool {
		// One at a window's edge may be the cut end of a long one, which is drawn already.
		atEdge := func(w interval.Span) bool { return w.Start == gap.Start || w.End == gap.End }
		return gap.Len() >= below || slices.ContainsFunc(windows, atEdge)
	})
}
