package report

import (
	"fmt"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
)

// spot is a stretch of a large capture that gets full detail.
type spot struct {
	interval.Span
	title string
}

const (
	detailedGaps = 8
	// These count ranges or ops: those shown around a gap and a step, and the most of a step itself.
	aroundGap  = 600
	aroundStep = 500
	mostOfStep = 15_000
)

// findSpots picks a typical step, and the surroundings of the longest gaps.
func findSpots(m *model.Model, extent interval.Span, gaps []timeline.GPUGap, stepAnswer *table.Result) []spot {
	around := func(time int64, events int) interval.Span {
		ofRanges := reach(time, events, m.Ranges.Len(), func(i int) int64 { return m.Ranges.At(i).Start })
		ofOps := reach(time, events, len(m.Trace.Ops), func(i int) int64 { return m.Trace.Ops[i].Start })
		return extent.Clip(ofRanges).Clip(ofOps)
	}
	var spots []spot
	if stepAnswer != nil {
		step := typicalStep(stepAnswer)
		span := around(step.Start, aroundStep)
		span.End = min(max(span.End, step.End), around(step.Start, mostOfStep).End)
		spots = append(spots, spot{span, "A typical step"})
	}
	for i, gap := range gaps[:min(len(gaps), detailedGaps)] {
		span := interval.Span{Start: around(gap.Start, aroundGap).Start, End: around(gap.End, aroundGap).End}
		spots = append(spots, spot{span, fmt.Sprintf("Gap %d (%s)", i+1, human.Duration(gap.Len()))})
	}
	return slices.DeleteFunc(spots, func(s spot) bool { return s.Empty() })
}

// reach is how far one can go from a time, either way, before passing that many of some sorted events.
func reach(time int64, events, count int, start func(i int) int64) interval.Span {
	span := interval.Always
	at := sort.Search(count, func(i int) bool { return start(i) >= time })
	if at-events >= 0 {
		span.Start = start(at - events)
	}
	if at+events < count {
		span.End = start(at + events)
	}
	return span
}

// typicalStep is the one nearest to the median, with time enough for its GPU work.
func typicalStep(answer *table.Result) interval.Span {
	medianOf := func(metric steps.Metric) table.Value {
		return answer.Table("summary").Row(int(metric)).Get("median_ns")
	}
	metric := steps.Wall
	for _, better := range []steps.Metric{steps.Elapsed, steps.Period} {
		if medianOf(better) != table.Null {
			metric = better
		}
	}
	median := medianOf(metric).Int
	column := metric.String() + "_ns"
	var typical interval.Span
	nearest := interval.Always.End
	for _, step := range answer.Table("steps").Rows {
		time := step.Get(column).Int
		if distance := max(time-median, median-time); distance < nearest {
			nearest = distance
			typical.Start = step.Get("start_ns").Int
			typical.End = typical.Start + max(time, step.Get("wall_ns").Int+step.Get("span_ns").Int)
		}
	}
	return typical
}
