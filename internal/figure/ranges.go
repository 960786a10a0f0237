package figure

import (
	"slices"

	"github.com/nsysq/nsysq/internal/table"
)

var (
	// wallParts add up to a range's wall time, and spanParts to its span on the GPU.
	wallParts = []part{
		{column: "cpu_only_ns", label: "CPU only", fill: hostFill},
		{column: "overlap_ns", label: "Overlap", fill: fill{tint(yellow, 0.5), rising}},
		{column: "gpu_only_ns", label: "Waiting for GPU", fill: waitFill},
		{column: "stalled_ns", label: "Stalled", fill: fill{tint(sky, 0.4), crossed}},
	}
	spanParts = []part{
		{column: "busy_ns", label: "GPU busy", fill: kernelFill},
		{column: "span_other_ns", label: "Other work", fill: fill{tint(blue, 0.3), rising}},
		{column: "span_idle_ns", label: "Span idle", fill: idleFill},
	}
	// wholeWall is all that is known of a range in an export without GPU work.
	wholeWall = []part{{column: "wall_ns", fill: plainFill}}
)

// Ranges draws each range's wall time above its span on the GPU, each in its parts.
func Ranges(r *table.Result, o Options) (*Figure, error) {
	d, err := readRanges(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

func readRanges(r *table.Result, o Options) (*barData, error) {
	rows := allRows(r.Table("ranges"))
	source := barSource{
		what:  "Wall above, GPU span below",
		rows:  firstRows(rows, o.Top),
		label: rangeLabel,
		parts: [][]part{wallParts, spanParts},
	}
	gpuUnknown := func(row table.Row) bool { return row.Get("busy_ns") == table.Null }
	if slices.ContainsFunc(rows, gpuUnknown) {
		source.what = "Wall time; GPU time is unknown"
		source.parts = [][]part{wholeWall}
	}
	return source.read(r, o)
}

func rangeLabel(row table.Row) string {
	label := withSource(row, rangeName(row))
	if row.Get("lost").Int > 0 {
		label += " (too low)"
	}
	return label
}
