package answer

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Timeline asks for a picture of the selected time. Start from [timeline.DefaultLimits].
type Timeline struct{ timeline.Limits }

// TimelineTables are those that Timeline answers with.
var TimelineTables = []*table.Schema{&slicesTable.Schema}

// Needs implements [Question].
func (Timeline) Needs() session.Needs { return session.Needs{Parts: idle.Parts | trace.OpDetails} }

func (q Timeline) answer(c *session.Capture) (*table.Result, error) {
	sketch := timeline.NewSketch(c.Model, q.Limits)
	t := slicesTable.Of(sketch.Marks)
	result := &table.Result{Headline: headline(c), Tables: []*table.Table{t}, Warnings: diag.Warnings(c.Model)}
	if sketch.Window.Empty() {
		t.IfEmpty = "There is no range and no GPU work to draw."
		return result, nil
	}
	t.Quiet = true
	result.Headline = headline(c, human.Duration(sketch.Window.Len()))
	result.Picture = func(width int, colour bool) string {
		// A table of its own, since the user may sort or cut the other.
		return render.Timeline(slicesTable.Of(sketch.Marks), c.Origin, width, colour)
	}
	if sketch.LeastGap > 0 {
		result.Notes.Addf(diag.LeftOut, "Gaps under %s are not marked; zoom in to see them.",
			human.Duration(sketch.LeastGap))
	}
	if sketch.Hidden > 0 {
		hidden := human.Plural(sketch.Hidden, "range")
		result.Hints = append(result.Hints, fmt.Sprintf("Not drawn: %s; raise --depth or --threads.", hidden))
	}
	result.Hints = append(result.Hints, "Zoom with --from and --to. `nsysq report` makes a page that zooms by mouse.")
	return result, nil
}

var slicesTable = table.Define(
	table.Schema{
		Name:  "slices",
		Title: "Slices",
		Doc:   "What the picture shows: a row per thing that is long enough to see, and per bin of shorter ones.",
		Limit: 25,
	},
	table.Fields(
		table.IntCol("lane", "Lane", id, "The row of the picture, from 0.",
			func(m *timeline.Mark) int64 { return int64(m.Row) }),
		table.TextCol("group", "Group", "The thread or GPU.",
			func(m *timeline.Mark) string { return m.Lane.Group }).Names(),
		table.TextCol("title", "Title", "What the lane shows of it.",
			func(m *timeline.Mark) string { return m.Lane.Title }),
		table.TextCol("class", "Class", "range, mpi, projection, kernel, memcpy, memset, graph or gap.",
			func(m *timeline.Mark) string { return string(m.Lane.Class) }),
		table.Col("name", "Name", text, "The range's, call's or op's name, or the gap's main cause.",
			func(m *timeline.Mark) table.Value { return table.StrOrNull(m.Name) }).Names().OrNone("(several)"),
		table.IntCol("start_ns", "Start", instant, "Where the slice begins in the window.",
			func(m *timeline.Mark) int64 { return m.Start }),
		table.IntCol("end_ns", "End", instant, "Where it ends in the window.",
			func(m *timeline.Mark) int64 { return m.End }),
		table.Col("filled_pct", "Filled", percent,
			"100 for one thing; for a bin, the share of it that its short things cover.",
			func(m *timeline.Mark) table.Value { return table.Float(m.Filled) }),
	),
)
