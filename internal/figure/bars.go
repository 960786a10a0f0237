package figure

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nsysq/nsysq/internal/table"
)

// part is a column that is stacked in a bar.
type part struct {
	column, label string
	fill
}

// stacked draws, for each row, a horizontal bar for each list of parts.
func stacked(o Options, what string, rows []table.Row, name func(table.Row) string, bars ...[]part) (*Figure, error) {
	rows = rows[:min(len(rows), o.Top)]
	var most float64
	var labels []string
	var legend []entry
	for _, r := range rows {
		labels = append(labels, name(r))
		for _, parts := range bars {
			var sum float64
			for _, p := range parts {
				sum += float64(r.Get(p.column).Int)
			}
			most = max(most, sum)
		}
	}
	if most == 0 {
		return nil, ErrNothing
	}
	for _, p := range slices.Concat(bars...) {
		if p.label != "" && slices.ContainsFunc(rows, func(r table.Row) bool { return r.Get(p.column).Int > 0 }) {
			legend = append(legend, entry{p.label, p.draw})
		}
	}
	unit, size := timeScale(o, most)
	ch := newChart(o, what+" ("+unit+")", "")
	ch.rows(labels)
	ch.X.Min, ch.X.Max, ch.legend = 0, 1.02*most/size, legend
	return ch.figure(vg.Length(len(rows)*(6+7*len(bars))+6), func(a area) {
		thickness := 0.72 / float64(len(bars))
		for i, r := range rows {
			for k, parts := range bars {
				top, x := 0.36-float64(i)-thickness*float64(k), 0.0
				for _, p := range parts {
					length := float64(r.Get(p.column).Int) / size
					p.draw(a.Canvas, a.box(x, top-thickness, x+length, top))
					x += length
				}
			}
		}
	}), nil
}

// Ranges draws each range's wall time above its span on the GPU, each in its parts.
func Ranges(r *table.Result, o Options) (*Figure, error) {
	rows := allRows(r.Table("ranges"))
	name := func(row table.Row) string {
		label := rangeName(row)
		if source := row.Source(); source != "" {
			label = source + ": " + label
		}
		if row.Get("lost").Int > 0 {
			label += " (too low)"
		}
		return label
	}
	if slices.ContainsFunc(rows, func(row table.Row) bool { return row.Get("busy_ns") == table.Null }) {
		return stacked(o, "Wall time; GPU time is unknown", rows, name, []part{{"wall_ns", "", fill{sky, 0}}})
	}
	return stacked(o, "Wall above, GPU span below", rows, name,
		[]part{{"cpu_only_ns", "CPU only", fill{yellow, 0}}, {"overlap_ns", "Overlap", fill{green, 1}}, {"gpu_only_ns", "Waiting for GPU", fill{sky, -1}}, {"stalled_ns", "Stalled", fill{black, 0}}},
		[]part{{"busy_ns", "GPU busy", fill{blue, 0}}, {"span_other_ns", "Other work", fill{paleGrey, 2}}, {"span_idle_ns", "GPU idle", fill{white, 0}}})
}

// Idle draws the idle time by cause or, if the result has it, by range and cause.
func Idle(r *table.Result, o Options) (*Figure, error) {
	title := func(cause string) string { return r.Table("gpus").Columns[r.Table("gpus").Index(cause+"_ns")].Title }
	causes := allRows(r.Table("causes"))
	if r.Table("idle_ranges") == nil {
		o.Top = len(causes)
		return stacked(o, "GPU idle time", causes, func(row table.Row) string {
			if source := row.Source(); source != "" {
				return source + ": " + title(row.Get("cause").Str)
			}
			return title(row.Get("cause").Str)
		}, []part{{"idle_ns", "", fill{blue, 0}}})
	}
	var parts []part
	for _, row := range causes {
		cause := row.Get("cause").Str
		if !slices.ContainsFunc(parts, func(p part) bool { return p.column == cause+"_ns" }) {
			f := fills[len(parts)%len(fills)]
			if len(parts) >= len(fills) {
				f = fill{grey, len(parts) - len(fills) - 1}
			}
			parts = append(parts, part{cause + "_ns", title(cause), f})
		}
	}
	return stacked(o, "GPU idle time", allRows(r.Table("idle_ranges")), rangeName, parts)
}

// Comparison draws each row's shift as a share of its base, with its interval.
func Comparison(r *table.Result, o Options) (*Figure, error) {
	rows := slices.DeleteFunc(allRows(r.Table("compare")), func(row table.Row) bool {
		return row.Get("shift_ns") == table.Null || row.Get("base_median_ns").Int == 0
	})
	if rows = rows[:min(len(rows), o.Top)]; len(rows) == 0 {
		return nil, ErrNothing
	}
	share := func(row table.Row, column string) float64 {
		return 100 * cmp.Or(row.Get(column), row.Get("shift_ns")).Number() / row.Get("base_median_ns").Number()
	}
	marks := []struct {
		label   string
		changes []string
		draw.GlyphStyle
	}{
		{"Significant", []string{"slower", "faster"}, draw.GlyphStyle{Color: blue, Radius: 2.4, Shape: draw.CircleGlyph{}}},
		{"No change shown", []string{"~"}, draw.GlyphStyle{Color: black, Radius: 2.4, Shape: draw.RingGlyph{}}},
		{"Untested", []string{"untested"}, draw.GlyphStyle{Color: vermillion, Radius: 2.6, Shape: draw.CrossGlyph{}}},
	}
	axis := "Shift per instance (%), 95% interval"
	if o.namesMetric() {
		axis = "Shift in " + o.Metric + " time (%), 95% interval"
	}
	ch := newChart(o, axis, "")
	var labels []string
	low, high, lost := 0.0, 0.0, false
	for _, row := range rows {
		label := rangeName(row)
		if row.Get("new") != rows[0].Get("new") || row.Get("new") != rows[len(rows)-1].Get("new") {
			label += ", " + row.Get("new").Str
		}
		if row.Get("incomplete").Int != 0 {
			label, lost = label+" *", true
		}
		labels, low, high = append(labels, label), min(low, share(row, "shift_low_ns")), max(high, share(row, "shift_high_ns"))
	}
	for _, m := range marks {
		if slices.ContainsFunc(rows, func(row table.Row) bool { return slices.Contains(m.changes, row.Get("change").Str) }) {
			ch.legend = append(ch.legend, glyphEntry(m.label, m.GlyphStyle))
		}
	}
	if lost {
		ch.legend = append(ch.legend, entry{"* Some launches left no record", func(draw.Canvas, vg.Rectangle) {}})
	}
	ch.rows(labels)
	margin := max(high-low, 1) * 0.06
	ch.X.Min, ch.X.Max = low-margin, high+margin
	return ch.figure(vg.Length(12*len(rows)+6), func(a area) {
		a.line(stroke(grey, 0.5, 2, 2), 0, ch.Y.Min, 0, ch.Y.Max)
		for i, row := range rows {
			y, from, to := -float64(i), share(row, "shift_low_ns"), share(row, "shift_high_ns")
			if row.Get("shift_low_ns") != table.Null {
				a.line(stroke(black, 0.7), from, y, to, y)
				a.line(stroke(black, 0.7), from, y-0.25, from, y+0.25)
				a.line(stroke(black, 0.7), to, y-0.25, to, y+0.25)
			}
			for _, m := range marks {
				if slices.Contains(m.changes, row.Get("change").Str) {
					a.DrawGlyphNoClip(m.GlyphStyle, a.point(share(row, "shift_ns"), y))
				}
			}
		}
	}), nil
}
