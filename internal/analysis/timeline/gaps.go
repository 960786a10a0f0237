package timeline

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// GPUGap is a gap with its main cause.
type GPUGap struct {
	interval.Span
	GPU   int32
	Cause idle.Cause
	// Facts are all that is known of it.
	Facts *idle.Gap
}

// Gaps lists the selected gaps of at least that length, the longest first.
func Gaps(m *model.Model, least int64) []GPUGap {
	return GapsOf(idle.Analyse(m, idle.Options{MinGap: least, MinWait: idle.Never}))
}

// GapsOf has those of a report, in its order. The gaps of merged GPUs go to the first of them.
func GapsOf(report *idle.Report) []GPUGap {
	var gaps []GPUGap
	gaps = slices.Grow(gaps, len(report.Gaps))
	for i := range report.Gaps {
		gap := &report.Gaps[i]
		gaps = append(gaps, GPUGap{
			Span:  interval.Span{Start: gap.Start, End: gap.Start + gap.Duration},
			GPU:   report.GPUs[gap.GPU].Members[0],
			Cause: gap.Causes.Largest(),
			Facts: gap,
		})
	}
	return gaps
}

func (b *builder) drawGaps(gaps []GPUGap) {
	laneOf := model.Filled(len(b.Trace.GPUs), model.None)
	for i, gap := range gaps {
		if laneOf[gap.GPU] == model.None {
			laneOf[gap.GPU] = b.lane(b.gpuKey(gap.GPU, gapSection), "idle", Gap)
		}
		b.draw(laneOf[gap.GPU], Slice{Span: gap.Span, Name: gap.Cause.String(), Index: int32(i), Cause: gap.Cause})
	}
}
