package answer

import (
	"fmt"
	"math"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
)

// This file has the table of loops, and the sentences on them that steps and summary share.

const busyShareDoc = "The median time of a step in which a GPU ran any op, as a share of the median period."

type loopRow struct {
	loop.Mark
	taken          bool
	steps          int
	period, busy   float64
	kernels, share float64
	extent         interval.Span
}

func newLoopRow(c *session.Capture, l *loop.Loop) loopRow {
	mark := l.Mark
	if mark.Kind == loop.OfKernel && c.Naming == symbol.Distinct {
		mark.Label.Name = mark.Telling()
	}
	_, kept := l.Counts()
	return loopRow{
		Mark:    mark,
		steps:   kept,
		period:  l.Periods().Median(),
		busy:    l.Busy(c.Unskipped),
		kernels: l.Kernels,
		share:   l.Share,
		extent:  l.Extent(),
	}
}

// loopRows has the loop that was taken, and then those of the others that are not nil.
func loopRows(c *session.Capture, taken *loop.Loop, others ...*loop.Loop) []loopRow {
	if taken == nil {
		return nil
	}
	rows := []loopRow{newLoopRow(c, taken)}
	rows[0].taken = true
	for _, other := range others {
		if other != nil {
			rows = append(rows, newLoopRow(c, other))
		}
	}
	return rows
}

var loopsTable = table.Define(
	table.Schema{
		Name:  "loops",
		Title: "Loops",
		Doc:   "A row per loop: the one that was taken, and then others that hold much of the GPU's work.",
		Brief: "kind name taken steps period_ns busy_pct? kernels? share_pct? start_ns",
		Limit: 10,
	},
	table.Fields(
		table.TextCol("kind", "Kind", "What starts its steps: a range, a kernel or a graph.",
			func(r *loopRow) string { return string(r.Kind) }),
		table.TextCol("domain", "Domain", "The range's NVTX domain.",
			func(r *loopRow) string { return r.Label.Domain }).Names(),
		table.TextCol("name", "Name", "The name of that range, with # for a counter, or of that kernel.",
			func(r *loopRow) string { return r.Label.Name }).Names(),
		table.Col("taken", "Taken", flag, "Whether the answer is about this loop.",
			func(r *loopRow) table.Value { return table.Bool(r.taken) }),
		table.IntCol("steps", "Steps", count,
			"The steps that count: for the loop that was taken in all processes, and else in the busiest.",
			func(r *loopRow) int64 { return int64(r.steps) }),
		table.Col("period_ns", "Period", nanos, "The median period of those steps.",
			func(r *loopRow) table.Value { return table.Round(r.period) }).Unless(lastStep),
		table.Col("busy_pct", "GPU busy", percent, busyShareDoc,
			func(r *loopRow) table.Value { return table.Float(100 * r.busy) }).Unless(noOps+", or "+lastStep),
		table.Col("kernels", "Kernels", count, "Kernels and whole graphs in a usual step.",
			func(r *loopRow) table.Value { return table.Round(r.kernels) }).Unless(noOps),
		table.Col("share_pct", "Of the work", percent,
			"The share of the busiest process's kernel and graph time that the loop's usual steps hold.",
			func(r *loopRow) table.Value { return table.Float(100 * r.share) }).Unless(noOps),
		table.Col("start_ns", "Start", instant, "When the first step that counts began.",
			func(r *loopRow) table.Value { return table.IntIf(r.steps > 0, r.extent.Start) }).OrNone("-"),
		table.Col("end_ns", "End", instant, "When the last step ended.",
			func(r *loopRow) table.Value { return table.IntIf(r.steps > 0, r.extent.End) }).OrNone("-"),
	),
)

// duration writes a statistic of nanoseconds.
func duration(ns float64) string { return human.Precise(int64(math.Round(ns))) }

// busyClause is "" if the share is unknown.
func busyClause(m *model.Model, share float64) string {
	if math.IsNaN(share) {
		return ""
	}
	verb := "is busy"
	if quality.BlindSpotsOf(m, m.GPUs()...).MayHideWork() {
		verb = "shows work"
	}
	return fmt.Sprintf(", and the GPU %s for %s of it", verb, human.Percent(100*share))
}

// loopLeads says what the median period of a loop without its warm-up does not. The second may be nil.
func loopLeads(c *session.Capture, l, second *loop.Loop) []string {
	var leads []string
	if l.IsUneven() {
		leads = append(leads, fmt.Sprintf("But long steps come again and again, so that on average one takes %s.",
			duration(l.Periods().Mean())))
	}
	if threads := l.SideBySide(); threads > 1 {
		leads = append(leads, fmt.Sprintf("That is on each of %d threads, which run the loop at the same time.", threads))
	}
	if c.Steps.Chosen() {
		return leads
	}
	if inner := loop.InnerStep(c.Unskipped); inner != nil {
		leads = append(leads, fmt.Sprintf("Inside that loop, %s comes every %s (--range chooses it).",
			inner.Mark, duration(inner.Periods().Median())))
	}
	return append(leads, secondLead(c, l, second)...)
}

// secondLead names a loop beside the main one, and the flag that selects it.
func secondLead(c *session.Capture, main, second *loop.Loop) []string {
	if second == nil {
		return nil
	}
	own := main.Launching()
	other := second.Launching()
	where := "After it"
	cut := "--from " + timeBetween(own.End-c.Origin, other.Start-c.Origin)
	if other.Start < own.Start {
		where = "Before it"
		cut = "--to " + timeBetween(other.End-c.Origin, own.Start-c.Origin)
	}
	skipped, kept := second.Counts()
	return []string{fmt.Sprintf(
		"%s comes a second loop, with %s of the GPU's work: %s of %s, at %s each (%s selects it).",
		where, human.Percent(100*second.Share), human.Plural(skipped+kept, "step"), second.Mark,
		duration(second.Periods().Median()), cut)}
}

// timeBetween is the roundest time from one to another, or else the second, as a flag takes it.
func timeBetween(earliest, latest int64) string {
	time := latest
	for unit := int64(10); unit <= 1e9 && latest-latest%unit >= earliest && latest > 0; unit *= 10 {
		time = latest - latest%unit
	}
	return strings.ReplaceAll(human.Setting(time), " ", "")
}
