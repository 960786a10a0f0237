package answer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/nsysstats"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// This file has the report nvtx_gpu_proj_trace.

var projectionTraceReport = &NsysReport{
	schemas: []*table.Schema{&projectionTraceTable.Schema},
	needs:   session.Needs{AsNsys: true},
	make:    listProjections,
}

func listProjections(m *model.Model, _ symbol.Naming) *table.Table {
	var all []nsysstats.Projection
	nsysstats.Project(m, func(p nsysstats.Projection) { all = append(all, p) })
	order.Stable(all, func(a, b *nsysstats.Projection) bool { return a.Start < b.Start })
	nesting := nsysstats.Nest(m)
	return projectionTraceTable.Lazy(len(all), func(i int) projectedRange {
		r := m.Ranges.At(int(all[i].Range))
		return projectedRange{
			Projection: all[i],
			original:   r,
			nesting:    nesting,
			name:       nsysstats.RangeName(*m.Label(all[i].Range)),
			thread:     threadIDOf(m.Facts, r.Thread()),
		}
	})
}

type projectedRange struct {
	nsysstats.Projection
	original trace.Range
	nesting  []nsysstats.Nesting // of all ranges
	name     string
	thread   threadID
}

// rangeNumber counts from 1, as nsys does.
func rangeNumber(index int32) int64 { return int64(index) + 1 }

func (r *projectedRange) parent() table.Value {
	parent := r.nesting[r.Range].Parent
	return table.IntIf(parent != model.None, rangeNumber(parent))
}

func (r *projectedRange) stack() string {
	var numbers []string
	for i := r.Range; i != model.None; i = r.nesting[i].Parent {
		numbers = append(numbers, strconv.FormatInt(rangeNumber(i), 10))
	}
	slices.Reverse(numbers)
	return ":" + strings.Join(numbers, ":")
}

var projectionTraceTable = table.Define(
	nsysSchema("nvtx_gpu_proj_trace", "Every range that owns an op, with its projection."),
	table.Fields(
		nsysText("Name", "The name; a range's is domain:name.",
			func(r *projectedRange) string { return r.name }).Names(),
		nsysInt("Projected Start (ns)", instant, "When its first op began.",
			func(r *projectedRange) int64 { return r.Start }),
		nsysInt("Projected Duration (ns)", nanos, "From then to its last op's end.",
			func(r *projectedRange) int64 { return r.Len() }),
		nsysInt("Orig Start (ns)", instant, "When the range opened.",
			func(r *projectedRange) int64 { return r.original.Start }),
		nsysInt("Orig Duration (ns)", nanos, "How long it was open.",
			func(r *projectedRange) int64 { return r.original.End - r.original.Start }),
		nsysText("Style", "PushPop or StartEnd.",
			func(r *projectedRange) string { return nsysstats.Style(r.original) }),
		nsysInt("PID", id, "The process.", func(r *projectedRange) int64 { return r.thread.pid }),
		nsysInt("TID", id, "The thread.", func(r *projectedRange) int64 { return r.thread.tid }),
		nsysInt("NumGPUOps", count, "Ops that it owns.", func(r *projectedRange) int64 { return int64(r.Ops) }),
		nsysInt("Lvl", count, "Its depth among the push/pop ranges of its thread and domain, from 0.",
			func(r *projectedRange) int64 { return int64(r.nesting[r.Range].Level) }),
		nsysInt("NumChild", count, "Ranges directly inside it.",
			func(r *projectedRange) int64 { return int64(r.nesting[r.Range].Children) }),
		nsysInt("RangeId", id, "Its number, from 1, in order of start.",
			func(r *projectedRange) int64 { return rangeNumber(r.Range) }),
		nsysColumn("ParentId", id, "The number of the range around it.", (*projectedRange).parent).OrNone("-"),
		nsysText("RangeStack", "The numbers from the outermost range to this one, each after a colon.",
			(*projectedRange).stack),
	),
)
