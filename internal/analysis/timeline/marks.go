package timeline

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// spanOfMark has a nanosecond, since nothing empty is drawn.
func spanOfMark(mark *trace.Mark) interval.Span {
	return interval.Span{Start: mark.Time, End: mark.Time + 1}
}

// drawMarks gives a lane to the marks of each of the threads that have most.
func (b *builder) drawMarks() {
	marks := b.SelectedMarks()
	counts := make([]int64, len(b.Trace.Threads))
	for _, mark := range marks {
		counts[mark.Thread]++
	}
	shown := busiest(counts, b.limits.Threads)
	for i, mark := range marks {
		if !shown[mark.Thread] {
			continue
		}
		lane := b.lane(b.threadKey(mark.Thread, markSection), "marks", Instant)
		for _, layer := range b.Layers {
			if layer.Picks == nil {
				layer.addInstant(lane, Slice{Span: spanOfMark(mark), Name: mark.Label.Name, Index: int32(i)})
			}
		}
	}
}

// addInstant keeps the first in each bin. As density, an instant would not show.
func (l *Layer) addInstant(lane int, s Slice) {
	if s.End <= l.Start || s.Start >= l.End {
		return
	}
	track := l.track(lane)
	binOf := func(s Slice) int64 { return (s.Start - l.Start) / max(l.Bin, 1) }
	if last := len(track.Slices) - 1; last < 0 || binOf(track.Slices[last]) != binOf(s) {
		track.Slices = append(track.Slices, s)
	}
}
