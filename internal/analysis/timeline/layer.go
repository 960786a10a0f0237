package timeline

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
)

// Slice is something long enough to be drawn by itself.
type Slice struct {
	interval.Span
	Name string
	// Index is that of the range, op, call or mark in its own list, and for a gap in the list that was drawn.
	Index int32
	// Cause is a gap's main one.
	Cause idle.Cause
}

// Track is one lane in one layer.
type Track struct {
	Slices []Slice
	// Covered is, per bin, the nanoseconds of the things that are not slices. It is nil if there are none.
	Covered []int64
	// Causes is, for a lane of gaps, the cause of the longest gap in each bin.
	Causes []idle.Cause
	// longest is how much of each bin that gap takes.
	longest []int64
}

// Layer is a stretch of time at one resolution.
type Layer struct {
	interval.Span
	// Bin is in nanoseconds, and what is shorter than Least goes into the bins. Both are 0 for full detail.
	Bin, Least int64
	// Picks, unless it is nil, chooses the few slices that the layer holds, however short. It has no bins then.
	Picks func(lane *Lane, s Slice) bool
	// Tracks has an entry per lane.
	Tracks []Track
}

// NewLayer divides a span into at most that many bins, and draws by itself what is at least least bins long.
func NewLayer(s interval.Span, bins, least int) *Layer {
	bin := max(divideUp(s.Len(), int64(bins)), 1)
	return &Layer{Span: s, Bin: bin, Least: bin * int64(least)}
}

// Bins is the number of bins.
func (l *Layer) Bins() int { return int(divideUp(l.Len(), l.Bin)) }

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

// add keeps a slice as it is, or as density if it is short. One outside the layer is left out.
func (l *Layer) add(lane int, s Slice, isGap bool) {
	if s.End <= l.Start || s.Start >= l.End {
		return
	}
	track := l.track(lane)
	if s.Len() >= l.Least {
		track.Slices = append(track.Slices, s)
		return
	}
	if track.Covered == nil {
		track.makeBins(l.Bins(), isGap)
	}
	// With bins of 10, a slice from 8 to 23 gives 2 to the first, 10 to the second and 3 to the third.
	rest := s.Clip(l.Span)
	for !rest.Empty() {
		bin := (rest.Start - l.Start) / l.Bin
		binEnd := l.Start + (bin+1)*l.Bin
		inside := min(rest.End, binEnd) - rest.Start
		// Ops on several streams can overlap, but a bin is never more than full.
		track.Covered[bin] = min(track.Covered[bin]+inside, l.Bin)
		if isGap && inside > track.longest[bin] {
			track.longest[bin] = inside
			track.Causes[bin] = s.Cause
		}
		rest.Start += inside
	}
}

func (l *Layer) track(lane int) *Track {
	for len(l.Tracks) <= lane {
		l.Tracks = append(l.Tracks, Track{})
	}
	return &l.Tracks[lane]
}

func (t *Track) makeBins(bins int, forGaps bool) {
	t.Covered = make([]int64, bins)
	if forGaps {
		t.Causes = make([]idle.Cause, bins)
		t.longest = make([]int64, bins)
	}
}

// shows reports whether the layer has anything in a lane.
func (l *Layer) shows(lane int) bool {
	if lane >= len(l.Tracks) {
		return false
	}
	track := &l.Tracks[lane]
	return len(track.Slices) > 0 || len(track.Covered) > 0
}

// arrange leaves a track for each of some lanes, in their order, with its slices by start and none twice in a row.
func (l *Layer) arrange(lanes []int) {
	tracks := make([]Track, len(lanes))
	for i, lane := range lanes {
		if lane >= len(l.Tracks) {
			continue
		}
		track := l.Tracks[lane]
		order.Stable(track.Slices, func(a, b *Slice) bool { return a.Start < b.Start })
		track.Slices = slices.Compact(track.Slices)
		tracks[i] = track
	}
	l.Tracks = tracks
}
