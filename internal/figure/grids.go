package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// tint lies that share of the way from white to a colour.
func tint(c color.NRGBA, share float64) color.NRGBA {
	mix := func(channel uint8) uint8 { return uint8(255 - share*float64(255-channel)) }
	return color.NRGBA{mix(c.R), mix(c.G), mix(c.B), 255}
}

var laneColours = map[string]color.NRGBA{"range": paleGrey, "projection": tint(sky, 0.6), "kernel": blue, "graph": purple, "memcpy": orange, "memset": green}

// Timeline draws table slices, a lane per row.
func Timeline(r *table.Result, o Options) (*Figure, error) {
	t := r.Table("slices")
	rows := allRows(t)
	if len(rows) == 0 {
		return nil, ErrNothing
	}
	var labels, causes []string
	extent, previous := interval.Nothing, ""
	idle := map[string]int64{}
	for _, row := range rows {
		span := interval.Span{Start: row.Get("start_ns").Int - t.Origin, End: row.Get("end_ns").Int - t.Origin}
		if extent = extent.Hull(span); int(row.Get("lane").Int) == len(labels) {
			label := row.Get("group").Str + " " + row.Get("title").Str
			if labels = append(labels, label); label == previous {
				labels[len(labels)-1] = ""
			}
			previous = label
		}
		if name := row.Get("name").Str; row.Get("class").Str == "gap" {
			if idle[name] += int64(float64(span.Len()) * row.Get("filled_pct").Number() / 100); !slices.Contains(causes, name) {
				causes = append(causes, name)
			}
		}
	}
	slices.SortStableFunc(causes, func(a, b string) int { return cmp.Compare(idle[b], idle[a]) })
	gapFills := []fill{{vermillion, 1}, {yellow, -1}, {purple, 2}, {grey, 0}}
	unit, size := timeScale(o, float64(extent.End))
	ch := newChart(o, "Time ("+unit+")", "")
	for i, cause := range causes[:min(len(causes), len(gapFills))] {
		if i == len(gapFills)-1 && len(causes) > len(gapFills) {
			cause = "other"
		}
		ch.legend = append(ch.legend, entry{"Idle: " + cause, gapFills[i].draw})
	}
	ch.rows(labels)
	ch.X.Min, ch.X.Max = float64(extent.Start)/size, float64(extent.End)/size
	style := textStyle()
	style.Font.Size, style.YAlign = 6, draw.YCenter
	return ch.figure(vg.Length(10*len(labels)+4), func(a area) {
		named := make([]vg.Length, len(labels)) // per lane, where its last label ends
		for _, row := range rows {
			lane, class, name := row.Get("lane").Int, row.Get("class").Str, row.Get("name").Str
			rect := a.box(float64(row.Get("start_ns").Int-t.Origin)/size, -float64(lane)-0.42, float64(row.Get("end_ns").Int-t.Origin)/size, -float64(lane)+0.42)
			f, width, isRange := fill{laneColours[class], 0}, rect.Size().X, class == "range" || class == "projection"
			if class == "gap" {
				f = gapFills[min(slices.Index(causes, name), len(gapFills)-1)]
			}
			if width < 2 || !isRange && class != "gap" {
				if class == "range" {
					f.colour = grey
				}
				// A bin's height shows how full it is, which survives printing in grey.
				rect.Max.Y = rect.Min.Y + rect.Size().Y*vg.Length(row.Get("filled_pct").Number()/100)
				paint(a.Canvas, rect, f.colour)
				continue
			}
			f.draw(a.Canvas, rect)
			if isRange && width > 14 && rect.Min.X >= named[lane] {
				text := fitted(name, style, width-3)
				a.FillText(style, vg.Point{X: rect.Min.X + 1.5, Y: a.y(-float64(lane))}, text)
				named[lane] = rect.Min.X + style.Width(text)
			}
		}
	}), nil
}

// heatColumns is the most steps that get a cell each; more are averaged.
const heatColumns = 200

// Ranks draws a heat map of how long the others waited for each rank in each step.
func Ranks(r *table.Result, o Options) (*Figure, error) {
	t := r.Table("rank_steps")
	if t == nil || t.Len == 0 || t.Row(0).Get("late_ns") == table.Null {
		return nil, fmt.Errorf("%w: it takes two ranks with communication kernels, and two steps", ErrNothing)
	}
	ranks := r.Table("ranks").Len
	steps := t.Len / ranks
	per := (steps + heatColumns - 1) / heatColumns
	cells := make([]float64, ranks*((steps+per-1)/per))
	var most, elapsed float64
	for i, row := range t.Rows {
		step := i / ranks
		cells[step/per*ranks+i%ranks] += max(row.Get("late_ns").Number(), 0) / float64(min(per, steps-step/per*per))
		elapsed += row.Get("elapsed_ns").Number() / float64(t.Len)
	}
	// Noise must look pale, even where it is all there is.
	most = max(slices.Max(cells), elapsed/10, 1)
	first := t.Row(0).Get("step").Number()
	ch := newChart(o, "Step", "Rank")
	ch.X.Min, ch.X.Max, ch.X.Tick.Marker = first-0.5, first+float64(steps)-0.5, roundTicks{6, true}
	ch.Y.Min, ch.Y.Max, ch.Y.Tick.Marker, ch.Y.Scale = -0.5, float64(ranks)-0.5, roundTicks{8, true}, plot.InvertedScale{Normalizer: plot.LinearScale{}}
	shade := func(ns float64) color.NRGBA { return tint(color.NRGBA{0, 50, 110, 255}, 0.04+0.96*ns/most) }
	duration := func(ns float64) string {
		column := &table.Column{Unit: table.Nanos}
		return render.Cell(column, table.Int(int64(ns)), 0, render.Options{Unit: o.Unit, Digits: -1})
	}
	for i, label := range []string{"Others waited 0", duration(most / 2), duration(most)} {
		ch.legend = append(ch.legend, entry{label, fill{shade(most * float64(i) / 2), 0}.draw})
	}
	return ch.figure(min(max(vg.Length(ranks)*9, 45), 190), func(a area) {
		paint(a.Canvas, a.Rectangle, shade(0))
		for i, ns := range cells {
			if x, y := first-0.5+float64(i/ranks*per), float64(i%ranks); ns > most/100 {
				paint(a.Canvas, a.box(x, y+0.5, min(x+float64(per), ch.X.Max), y-0.5), shade(ns))
			}
		}
	}), nil
}
