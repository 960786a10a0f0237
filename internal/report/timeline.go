package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// picture is a timeline as the page draws it. Times count from the capture's start, so that floats hold them exactly.
type picture struct {
	Start  int64    `json:"start"`
	End    int64    `json:"end"`
	Lanes  []lane   `json:"lanes"`
	Layers []*layer `json:"layers"` // the coarsest first
	Names  []string `json:"names"`
	Causes []string `json:"causes"`
	// Places are the stretches that have full detail, if not all has.
	Places []place `json:"places"`
	Note   string  `json:"note"`
}

type lane struct {
	Group string `json:"group"`
	Title string `json:"title"`
	Class string `json:"class"`
}

type place struct {
	Title string `json:"title"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`
}

type layer struct {
	Start  int64   `json:"start"`
	End    int64   `json:"end"`
	Bin    int64   `json:"bin"`
	Tracks []track `json:"tracks"`
	// Owns gives, for a range's id, the bounds of the runs of op ids that it owns.
	Owns map[int32][]int32 `json:"owns"`
	size int
}

type track struct {
	// Slices has four numbers each: the start less the last one's, the length, the name, and the id.
	// An op's id is its place in launch order, and a gap's its cause.
	Slices []int64 `json:"slices"`
	// Density has a digit per bin, 0 for empty to 9 for full, and Causes a letter from "a".
	Density string `json:"density,omitempty"`
	Causes  string `json:"causes,omitempty"`
}

// These bound the timeline of one capture.
const (
	timelineBytes = 7 << 20
	fewEvents     = 100_000
	detailedGaps  = 8
	mostGaps      = 400_000
)

var limits = timeline.Limits{Threads: 12, Depth: 10, Streams: 4}

func drawTimeline(c *command.Capture, steps *table.Result, shares int) *picture {
	extent := timeline.Extent(c.Model)
	if extent.Empty() {
		return nil
	}
	p := &picture{Start: extent.Start - c.Origin, End: extent.End - c.Origin, Places: []place{}}
	layers := []*timeline.Layer{timeline.NewLayer(extent, 2000, 6)}
	var gaps []timeline.GPUGap
	if len(c.Ranges)+len(c.Trace.Ops) <= fewEvents/shares {
		layers, gaps = append(layers, &timeline.Layer{Span: extent}), timeline.Gaps(c.Model, 0)
	} else {
		layers = append(layers, timeline.NewLayer(extent, 30_000/shares, 24))
		leastGap := extent.Len() / mostGaps
		gaps = timeline.Gaps(c.Model, leastGap)
		var detailed []interval.Span
		for _, spot := range spots(c, extent, gaps, steps) {
			p.Places = append(p.Places, place{spot.title, spot.Start - c.Origin, spot.End - c.Origin})
			layers, detailed = append(layers, &timeline.Layer{Span: spot.Span}), append(detailed, spot.Span)
		}
		windows := interval.Union(detailed)
		for _, gap := range timeline.Gaps(c.Watch(func(int32) interval.Set { return windows }), 0) {
			// The long ones are there already, and uncut.
			if gap.Len() < leastGap && !slices.ContainsFunc(windows, func(w interval.Span) bool { return w.Start == gap.Start || w.End == gap.End }) {
				gaps = append(gaps, gap)
			}
		}
		p.Note = fmt.Sprintf("This capture is large, so detail is reduced: short things are drawn as density, and gaps under %s are not marked. "+
			"The stretches marked under the ruler have every event. For another, make a report with --from and --to.", human.Duration(leastGap))
	}
	drawn := timeline.Draw(c.Model, limits, gaps, layers...)
	if drawn.Hidden > 0 {
		p.Note += fmt.Sprintf(" Not drawn: %s, more than %d deep or beyond the %d busiest threads.", human.Plural(drawn.Hidden, "range"), limits.Depth, limits.Threads)
	}
	p.encode(c, drawn, timelineBytes/shares)
	return p
}

type spot struct {
	interval.Span
	title string
}

// spots are the stretches worth full detail: a typical step, and the surroundings of the longest gaps.
func spots(c *command.Capture, extent interval.Span, gaps []timeline.GPUGap, steps *table.Result) (found []spot) {
	// reach is how far one can go from a time, either way, before passing that many ranges or ops.
	reach := func(time int64, events int) interval.Span {
		s := extent
		for _, list := range []struct {
			n     int
			start func(int) int64
		}{{len(c.Ranges), func(i int) int64 { return c.Ranges[i].Start }}, {len(c.Trace.Ops), func(i int) int64 { return c.Trace.Ops[i].Start }}} {
			at := sort.Search(list.n, func(i int) bool { return list.start(i) >= time })
			if at-events >= 0 {
				s.Start = max(s.Start, list.start(at-events))
			}
			if at+events < list.n {
				s.End = min(s.End, list.start(at+events))
			}
		}
		return s
	}
	if steps != nil {
		kept, summary := steps.Table("steps"), steps.Table("summary")
		metric := "wall_ns"
		median := summary.Row(0).Get("median_ns").Int
		if last := summary.Row(summary.Len - 1); last.Get("median_ns") != table.Null {
			metric, median = "elapsed_ns", last.Get("median_ns").Int
		}
		typical, least := interval.Span{}, interval.Always.End
		for _, row := range kept.Rows {
			if off := max(row.Get(metric).Int-median, median-row.Get(metric).Int); off < least {
				start := row.Get("start_ns").Int
				typical, least = interval.Span{Start: start, End: start + row.Get("wall_ns").Int + row.Get("span_ns").Int}, off
			}
		}
		near := reach(typical.Start, 500)
		found = append(found, spot{typical.Hull(near).Clip(interval.Span{Start: near.Start, End: reach(typical.Start, 15_000).End}), "A typical step"})
	}
	for i, gap := range gaps[:min(len(gaps), detailedGaps)] {
		around := interval.Span{Start: reach(gap.Start, 600).Start, End: reach(gap.End, 600).End}
		found = append(found, spot{around, fmt.Sprintf("Gap %d (%s)", i+1, human.Duration(gap.Len()))})
	}
	return slices.DeleteFunc(found, func(s spot) bool { return s.Empty() })
}

// encode takes the coarsest layer, then the detailed ones, then the middle one, as long as they fit.
func (p *picture) encode(c *command.Capture, drawn *timeline.Picture, budget int) {
	for _, l := range drawn.Lanes {
		p.Lanes = append(p.Lanes, lane{render.Escape(l.Group), l.Title, string(l.Class)})
	}
	for cause := range idle.CauseCount {
		p.Causes = append(p.Causes, cause.String())
	}
	e := &encoder{picture: p, origin: c.Origin, meter: c.NewMeter(), names: map[string]int64{}}
	e.opIDs = e.meter.LaunchOrder()
	for i, l := range slices.Concat(drawn.Layers[:1], drawn.Layers[2:], drawn.Layers[1:2]) {
		names := len(p.Names)
		encoded := e.layer(l, drawn.Lanes)
		if i == 0 || encoded.size <= budget {
			p.Layers, budget = append(p.Layers, encoded), budget-encoded.size
			continue
		}
		maps.DeleteFunc(e.names, func(_ string, id int64) bool { return id >= int64(names) })
		p.Names, p.Places = p.Names[:names], slices.DeleteFunc(p.Places, func(at place) bool { return at.Start == encoded.Start && at.End == encoded.End })
		p.Note = cmp.Or(p.Note, "This capture is large, so detail is reduced. For every event, make a report with --from and --to.")
	}
	slices.SortStableFunc(p.Layers, func(a, b *layer) int { return cmp.Compare(b.Bin, a.Bin) })
}

type encoder struct {
	*picture
	origin int64
	meter  *model.Meter
	opIDs  []int32
	names  map[string]int64
}

func (e *encoder) layer(l *timeline.Layer, lanes []timeline.Lane) *layer {
	const bytesPerSlice, bytesPerRun = 24, 28
	out := &layer{Start: l.Start - e.origin, End: l.End - e.origin, Bin: l.Bin, Owns: map[int32][]int32{}}
	for i, t := range l.Tracks {
		encoded, last := track{Slices: make([]int64, 0, 4*len(t.Slices))}, l.Start
		for _, s := range t.Slices {
			name, known := e.names[s.Name]
			if !known {
				name, e.Names = int64(len(e.Names)), append(e.Names, render.Escape(render.Shorten(s.Name, 120)))
				e.names[s.Name], out.size = name, out.size+len(e.Names[name])
			}
			id := s.Index
			switch lanes[i].Class {
			case timeline.Range, timeline.Projection:
				if runs := e.meter.Owned(int(id)); runs != nil {
					out.Owns[id] = runs
				}
			case timeline.Gap:
			default:
				id = e.opIDs[id]
			}
			encoded.Slices, last = append(encoded.Slices, s.Start-last, s.Len(), name, int64(id)), s.Start
		}
		density, causes := make([]byte, len(t.Covered)), make([]byte, len(t.Causes))
		for bin, covered := range t.Covered {
			density[bin] = byte('0' + min(max((9*covered+l.Bin/2)/l.Bin, min(covered, 1)), 9))
		}
		for bin, cause := range t.Causes {
			causes[bin] = 'a' + byte(cause)
		}
		encoded.Density, encoded.Causes = string(density), string(causes)
		out.Tracks, out.size = append(out.Tracks, encoded), out.size+bytesPerSlice*len(t.Slices)+len(density)+len(causes)
	}
	out.size += bytesPerRun * len(out.Owns)
	return out
}
