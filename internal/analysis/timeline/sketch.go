package timeline

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// DefaultLimits suit a terminal.
var DefaultLimits = Limits{Threads: 4, Depth: 3}

const (
	// full is Mark.Filled of what is covered throughout.
	full = 100
	// sketchBins is the resolution of a sketch, which a printed figure is drawn from too.
	sketchBins = 600
	// From manyOps on, explaining every gap however short stops being worth its time. Gaps under
	// a gapsPerBin-th of a bin are then left out, if that is more than shortGap.
	manyOps    = 300_000
	gapsPerBin = 16
	shortGap   = 10_000
)

// Sketch is the selected time at one coarse resolution, as a flat list.
type Sketch struct {
	// Window is empty if there is nothing to draw.
	Window interval.Span
	Marks  []Mark
	// LeastGap is the length under which gaps were left out, and Hidden counts the ranges that were.
	LeastGap int64
	Hidden   int
}

// Mark is one thing that is long enough to see, or a bin of shorter ones. A bin has a name only in a lane of gaps.
type Mark struct {
	Slice
	// Row is the number of its lane.
	Row  int
	Lane *Lane
	// Filled is the percentage of it that is covered.
	Filled float64
}

// NewSketch draws the selected time.
func NewSketch(m *model.Model, limits Limits) *Sketch {
	s := &Sketch{Window: Extent(m)}
	if s.Window.Empty() {
		return s
	}
	s.LeastGap = leastGap(s.Window, len(m.Trace.Ops))
	layer := NewLayer(s.Window, sketchBins, 1)
	picture := Draw(m, limits, Gaps(m, s.LeastGap), layer)
	s.Hidden = picture.Hidden
	for row := range layer.Tracks {
		s.addLane(layer, &layer.Tracks[row], row, &picture.Lanes[row])
	}
	return s
}

// leastGap is the length from which a sketch shows gaps.
func leastGap(window interval.Span, ops int) int64 {
	least := window.Len() / sketchBins / gapsPerBin
	if ops > manyOps && least > shortGap {
		return least
	}
	return 0
}

// addLane adds a lane's bins that are not empty, and then its slices.
func (s *Sketch) addLane(layer *Layer, track *Track, row int, lane *Lane) {
	for bin, covered := range track.Covered {
		if covered == 0 {
			continue
		}
		start := layer.Start + int64(bin)*layer.Bin
		mark := Mark{Row: row, Lane: lane}
		mark.Span = interval.Span{Start: start, End: start + layer.Bin}.Clip(s.Window)
		mark.Filled = min(full*float64(covered)/float64(mark.Len()), full)
		if track.Causes != nil {
			mark.Name = track.Causes[bin].String()
		}
		s.Marks = append(s.Marks, mark)
	}
	for _, slice := range track.Slices {
		slice.Span = slice.Clip(s.Window)
		s.Marks = append(s.Marks, Mark{Slice: slice, Row: row, Lane: lane, Filled: full})
	}
}

func (s *Sketch) rows() int {
	if len(s.Marks) == 0 {
		return 0
	}
	return s.Marks[len(s.Marks)-1].Row + 1
}

// Append puts the lanes of another export's sketch below its own, under that export's name and so much later.
func (s *Sketch) Append(other *Sketch, name string, shift int64) {
	firstRow := s.rows()
	renamed := map[int]*Lane{}
	for _, mark := range other.Marks {
		if renamed[mark.Row] == nil {
			lane := *mark.Lane
			lane.Group = name + ": " + lane.Group
			renamed[mark.Row] = &lane
		}
		mark.Lane = renamed[mark.Row]
		mark.Row += firstRow
		mark.Start += shift
		mark.End += shift
		s.Marks = append(s.Marks, mark)
		s.Window = s.Window.Hull(mark.Span)
	}
	s.LeastGap = max(s.LeastGap, other.LeastGap)
	s.Hidden += other.Hidden
}
