package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

const seriesHeight = 105

var dot = draw.GlyphStyle{Color: blue, Radius: 1.8, Shape: draw.CircleGlyph{}}

// Steps draws each step's time, the warm-up, and the median with its interval.
func Steps(r *table.Result, o Options) (*Figure, error) {
	column, steps := o.Metric+"_ns", r.Table("steps")
	kept, skipped := allRows(steps), allRows(r.Table("skipped"))
	summaries := slices.DeleteFunc(allRows(r.Table("summary")), func(row table.Row) bool { return row.Get("metric").Str != o.Metric })
	var most, last, lastSkipped float64
	for _, row := range slices.Concat(kept, skipped) {
		most, last = max(most, row.Get(column).Number()), max(last, row.Get("step").Number())
	}
	for _, row := range skipped {
		lastSkipped = max(lastSkipped, row.Get("step").Number())
	}
	if !(most > 0) {
		return nil, ErrNothing
	}
	unit, size := timeScale(o, most)
	ch := newChart(o, "Instance of "+fitted(rangeName(kept[0]), textStyle(), vg.Length(o.Width)/2), steps.Columns[steps.Index(column)].Title+" ("+unit+")")
	ch.X.Min, ch.X.Max, ch.Y.Min, ch.Y.Max, ch.X.Tick.Marker = 0.5, last+0.5, 0, 1.08*most/size, roundTicks{6, true}
	warmUp, outlier := draw.GlyphStyle{Color: black, Radius: 1.8, Shape: draw.RingGlyph{}}, draw.GlyphStyle{Color: vermillion, Radius: 2.6, Shape: draw.PyramidGlyph{}}
	median, band := stroke(black, 0.6), fill{tint(sky, 0.45), 0}
	if ch.legend = []entry{glyphEntry("Step", dot)}; len(skipped) > 0 {
		ch.legend = append(ch.legend, glyphEntry("Warm-up, dropped", warmUp))
	}
	if slices.ContainsFunc(kept, func(row table.Row) bool { return row.Get("outlier").Int != 0 }) {
		ch.legend = append(ch.legend, glyphEntry("Outlier, kept", outlier))
	}
	if len(summaries) == 1 {
		if ch.legend = append(ch.legend, lineEntry("Median", median)); summaries[0].Get("ci_low_ns") != table.Null {
			ch.legend = append(ch.legend, entry{"95% interval", func(c draw.Canvas, r vg.Rectangle) { paint(c, r, band.colour) }})
		}
	}
	return ch.figure(seriesHeight, func(a area) {
		paint(a.Canvas, a.box(0.5, 0, lastSkipped+0.5, ch.Y.Max), paleGrey)
		if s := summaries[0]; len(summaries) == 1 {
			if s.Get("ci_low_ns") != table.Null {
				paint(a.Canvas, a.box(lastSkipped+0.5, s.Get("ci_low_ns").Number()/size, ch.X.Max, s.Get("ci_high_ns").Number()/size), band.colour)
			}
			// Last, so that many steps do not hide it.
			defer a.line(median, lastSkipped+0.5, s.Get("median_ns").Number()/size, ch.X.Max, s.Get("median_ns").Number()/size)
		}
		drawn := map[[3]int]bool{} // a million steps fall on a few thousand spots
		for i, row := range slices.Concat(skipped, kept) {
			kind := 0
			if i >= len(skipped) {
				kind = 1 + int(row.Get("outlier").Int)
			}
			at := a.point(row.Get("step").Number(), row.Get(column).Number()/size)
			if spot := [3]int{int(2 * at.X), int(2 * at.Y), kind}; !drawn[spot] {
				drawn[spot] = true
				a.DrawGlyphNoClip([]draw.GlyphStyle{warmUp, dot, outlier}[kind], at)
			}
		}
	}), nil
}

// mostPanels is how many GPUs' utilisation fits a page.
const mostPanels = 8

// Utilisation draws the kernel, copy and busy shares over time, a panel per GPU.
func Utilisation(r *table.Result, o Options) (*Figure, error) {
	windows := r.Table("windows")
	var panels [][]table.Row
	extent := interval.Nothing
	for _, row := range allRows(windows) {
		if n := len(panels); n == 0 || panels[n-1][0].Get("pid") != row.Get("pid") || panels[n-1][0].Get("device") != row.Get("device") {
			panels = append(panels, nil)
		}
		panels[len(panels)-1] = append(panels[len(panels)-1], row)
		extent = extent.Hull(interval.Span{Start: row.Get("start_ns").Int - windows.Origin, End: row.Get("end_ns").Int - windows.Origin})
	}
	if len(panels) > mostPanels {
		return nil, fmt.Errorf("%d GPUs do not fit one figure; choose up to %d with --pid or --device", len(panels), mostPanels)
	} else if len(panels) == 0 {
		return nil, ErrNothing
	}
	unit, size := timeScale(o, float64(extent.End))
	lines := []struct {
		column, label string
		draw.LineStyle
	}{{"kernel_pct", "Kernels", stroke(blue, 0.9)}, {"copy_pct", "Copies", stroke(vermillion, 0.9, 2.5, 1.2)}, {"graph_pct", "Whole graphs", stroke(black, 0.9, 0.8, 1.2)}}
	if !slices.ContainsFunc(slices.Concat(panels...), func(row table.Row) bool { return row.Get("graph_busy_ns").Int > 0 }) {
		lines = lines[:2]
	}
	var figures []*Figure
	for i, rows := range panels {
		ch := newChart(o, "Time ("+unit+")", "Share of time (%)")
		if len(panels) > 1 {
			ch.X.Label.Text += fmt.Sprintf(", GPU %d of pid %d", rows[0].Get("device").Int, rows[0].Get("pid").Int)
		}
		ch.X.Min, ch.X.Max, ch.Y.Min, ch.Y.Max, ch.Y.Tick.Marker = float64(extent.Start)/size, float64(extent.End)/size, 0, 103, roundTicks{4, true}
		if i == 0 {
			ch.legend = []entry{{"Any op", func(c draw.Canvas, r vg.Rectangle) { paint(c, r, paleGrey) }}}
			for _, l := range lines {
				ch.legend = append(ch.legend, lineEntry(l.label, l.LineStyle))
			}
		}
		figures = append(figures, ch.figure(max(seriesHeight/vg.Length(len(panels)), 66), func(a area) {
			stairs := func(column string) (points []vg.Point) {
				for _, row := range rows {
					for _, edge := range []string{"start_ns", "end_ns"} {
						// A window with no selected time has no share, and rests on the axis.
						points = append(points, a.point(float64(row.Get(edge).Int-windows.Origin)/size, cmp.Or(row.Get(column), table.Int(0)).Number()))
					}
				}
				return points
			}
			busy := stairs("busy_pct")
			a.FillPolygon(paleGrey, append(busy, vg.Point{X: busy[len(busy)-1].X, Y: a.y(0)}, vg.Point{X: busy[0].X, Y: a.y(0)}))
			for _, l := range lines {
				a.StrokeLines(l.LineStyle, stairs(l.column))
			}
		}))
	}
	return column(figures), nil
}

// column puts figures of one width under each other.
func column(figures []*Figure) *Figure {
	all := &Figure{width: figures[0].width, height: 4}
	for _, f := range figures {
		all.height += f.height
	}
	all.draw = func(c draw.Canvas) {
		for _, f := range figures {
			c.Min.Y = c.Max.Y - f.height + 3
			f.draw(c)
			c.Max.Y -= f.height
		}
	}
	return all
}

// Sweep draws time per step, throughput and utilisation against the parameter.
func Sweep(r *table.Result, o Options) (*Figure, error) {
	t := r.Table("sweep")
	rows := slices.DeleteFunc(allRows(t), func(row table.Row) bool { return row.Get("median_ns").Int == 0 })
	if len(rows) == 0 {
		return nil, ErrNothing
	}
	name := fitted(rows[0].Get("param").Str, textStyle(), 60)
	first, last := rows[0].Get("value").Number(), rows[len(rows)-1].Get("value").Number()
	place := func(value float64) float64 { return value }
	xLabel := name
	if first > 0 && last/first >= 16 {
		place, xLabel = math.Log2, name+" (log scale)"
	}
	var figures []*Figure
	for _, measure := range []string{"median_ns", "throughput", "busy_pct"} {
		var most float64
		for _, row := range rows {
			if most = max(most, row.Get(measure).Number()); measure == "median_ns" {
				most = max(most, float64(row.Get("ci_high_ns").Int))
			}
		}
		if !(most > 0) {
			continue
		}
		label, size := name+" per second", 1.0
		switch measure {
		case "median_ns":
			var unit string
			unit, size = timeScale(o, most)
			label = "Time per step (" + unit + ")"
			if o.namesMetric() {
				label = o.Metric + "/step (" + unit + ")"
			}
		case "busy_pct":
			label, most = "GPU busy (%)", 100
		}
		ch := newChart(o, xLabel, label)
		margin := max(place(last)-place(first), 1e-9) * 0.05
		ch.X.Min, ch.X.Max, ch.Y.Min, ch.Y.Max, ch.Y.Tick.Marker = place(first)-margin, place(last)+margin, 0, 1.08*most/size, roundTicks{4, false}
		var ticks plot.ConstantTicks
		for _, row := range rows { // a label only where it has room
			value := row.Get("value")
			text := string(render.AppendPlain(nil, value, 0))
			if n := len(ticks); n == 0 || (place(value.Number())-ticks[n-1].Value)/(ch.X.Max-ch.X.Min)*(o.Width-50) > float64(textStyle().Width(text))+7 {
				ticks = append(ticks, plot.Tick{Value: place(value.Number()), Label: text})
			}
		}
		ch.X.Tick.Marker = ticks
		figures = append(figures, ch.figure(72, func(a area) {
			var points []vg.Point
			for _, row := range rows {
				x := place(row.Get("value").Number())
				if points = append(points, a.point(x, row.Get(measure).Number()/size)); measure == "median_ns" && row.Get("ci_low_ns") != table.Null {
					a.line(stroke(black, 0.7), x, row.Get("ci_low_ns").Number()/size, x, row.Get("ci_high_ns").Number()/size)
				}
			}
			a.StrokeLines(stroke(blue, 0.7), points)
			for _, p := range points {
				a.DrawGlyphNoClip(dot, p)
			}
		}))
	}
	return column(figures), nil
}
