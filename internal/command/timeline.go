package command

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

type sliceRow struct {
	timeline.Slice
	lane   int
	of     *timeline.Lane
	filled float64
}

var slicesTable = table.Define(table.Schema{Name: "slices", Title: "Slices", Doc: "What the picture shows: a row per thing that is long enough to see, and per bin of shorter ones.", Limit: 25},
	table.Fields(
		table.IntCol("lane", "Lane", id, "The row of the picture, from 0.", func(r *sliceRow) int64 { return int64(r.lane) }),
		table.TextCol("group", "Group", "The thread or GPU.", func(r *sliceRow) string { return r.of.Group }).Names(),
		table.TextCol("title", "Title", "What the lane shows of it.", func(r *sliceRow) string { return r.of.Title }),
		table.TextCol("class", "Class", "range, projection, kernel, memcpy, memset, graph or gap.", func(r *sliceRow) string { return string(r.of.Class) }),
		table.Col("name", "Name", text, "The range's or op's name, or the gap's main cause.", func(r *sliceRow) table.Value { return table.StrOrNull(r.Name) }).Names().OrNone("(several)"),
		table.IntCol("start_ns", "Start", instant, "Where the slice begins in the window.", func(r *sliceRow) int64 { return r.Start }),
		table.IntCol("end_ns", "End", instant, "Where it ends in the window.", func(r *sliceRow) int64 { return r.End }),
		table.Col("filled_pct", "Filled", percent, "100 for one thing; for a bin, the share of it that its short things cover.", func(r *sliceRow) table.Value { return table.Float(r.filled) })))

// manyOps is where explaining every gap, however short, stops being worth its time.
const manyOps = 300_000

var timelineCommand = &Command{
	Name: "timeline", Args: "[FILE]", Short: "Ranges, their GPU work and the gaps, drawn in the terminal",
	Long:    "Each thread's ranges stand above their projection on the GPU, its kernels and copies, and its gaps by cause. Zoom with --from and --to, or --within.",
	Example: "nsysq timeline report.sqlite\nnsysq timeline --from 100ms --to 130ms",
	Tables:  []*table.Schema{&slicesTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		depth := flagtype.Count(flags, "depth", "3", "levels of ranges to show", 1, 64)
		threads := flagtype.Count(flags, "threads", "4", "threads to show, those with most ranges", 1, 1000)
		streams := flagtype.Count(flags, "streams", "0", "streams of each GPU that get lanes of their own", 0, 1000)
		return Analyser{Needs: needing(idle.Parts | trace.OpDetails), Analyse: func(c *Capture) (*table.Result, error) {
			return answerTimeline(c, timeline.Limits{Threads: threads.Is, Depth: depth.Is, Streams: streams.Is}), nil
		}}
	},
}

// tableBins is the resolution of table slices, which a printed figure is drawn from.
const tableBins = 600

func answerTimeline(c *Capture, limits timeline.Limits) *table.Result {
	result := &table.Result{Headline: c.headline(), Warnings: warningsOf(c.Warnings())}
	window := timeline.Extent(c.Model)
	if window.Empty() {
		result.Tables = []*table.Table{slicesTable.Of(nil)}
		result.Tables[0].IfEmpty = "There is no range and no GPU work to draw."
		return result
	}
	var leastGap int64
	if len(c.Trace.Ops) > manyOps && window.Len()/tableBins/16 > 10_000 {
		leastGap = window.Len() / tableBins / 16
		result.Notes = append(result.Notes, fmt.Sprintf("Gaps under %s are not marked; zoom in to see them.", human.Duration(leastGap)))
	}
	picture := timeline.Draw(c.Model, limits, timeline.Gaps(c.Model, leastGap), timeline.NewLayer(window, tableBins, 1))
	layer := picture.Layers[0]
	var rows []sliceRow
	for lane, track := range layer.Tracks {
		for bin, covered := range track.Covered {
			if start := layer.Start + int64(bin)*layer.Bin; covered > 0 {
				row := sliceRow{timeline.Slice{Span: interval.Span{Start: start, End: start + layer.Bin}.Clip(window)}, lane, &picture.Lanes[lane], 0}
				if row.filled = min(100*float64(covered)/float64(row.Len()), 100); track.Causes != nil {
					row.Name = track.Causes[bin].String()
				}
				rows = append(rows, row)
			}
		}
		for _, s := range track.Slices {
			s.Span = s.Clip(window)
			rows = append(rows, sliceRow{s, lane, &picture.Lanes[lane], 100})
		}
	}
	t := slicesTable.Of(rows)
	t.Quiet, result.Tables = true, []*table.Table{t}
	result.Headline = c.headline(human.Duration(window.Len()))
	result.Picture = func(width int, colour bool) string {
		return render.Timeline(slicesTable.Of(rows), c.Origin, width, colour)
	}
	if picture.Hidden > 0 {
		result.Hints = append(result.Hints, fmt.Sprintf("Not drawn: %s; raise --depth or --threads.", human.Plural(picture.Hidden, "range")))
	}
	result.Hints = append(result.Hints, "Zoom with --from and --to. `nsysq report` makes a page that zooms by mouse.")
	return result
}
