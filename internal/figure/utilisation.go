package figure

import (
	"fmt"
	"path/filepath"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/table"
)

// mostPanels is how many GPUs' utilisation fits a page.
const mostPanels = 8

// utilisationData is a figure of what the GPUs ran over time.
type utilisationData struct {
	gpus []gpuWindows
	// extent covers the windows of all GPUs, so that their panels line up.
	extent    interval.Span
	scale     scale
	hasGraphs bool
}

type gpuWindows struct {
	id      gpuID
	windows []window
}

// gpuID has no pid if processes are merged.
type gpuID struct {
	source string
	pid    table.Value
	device int64
}

func (id gpuID) String() string {
	switch {
	case id.source != "":
		return fmt.Sprintf("GPU %d of %s", id.device, filepath.Base(id.source))
	case id.pid == table.Null:
		return fmt.Sprint("GPU ", id.device)
	}
	return fmt.Sprintf("GPU %d of pid %d", id.device, id.pid.Int)
}

// window is a stretch of time, and the percentages of it in which a GPU ran any op, and each kind.
type window struct {
	interval.Span
	busy, kernels, copies, graphs float64
}

// Utilisation draws the kernel, copy and busy shares over time, a panel per GPU.
func Utilisation(r *table.Result, o Options) (*Figure, error) {
	d, err := readUtilisation(r, o)
	if err != nil {
		return nil, err
	}
	return panels(d.charts(o.Width)), nil
}

func readUtilisation(r *table.Result, o Options) (*utilisationData, error) {
	t := r.Table("windows")
	if t == nil || t.Len == 0 {
		return nil, ErrNothing
	}
	d := &utilisationData{extent: interval.Nothing}
	for _, row := range t.Rows {
		id := gpuID{source: row.Source(), pid: row.Get("pid"), device: row.Get("device").Int}
		d.add(id, readWindow(row, t.Origin))
		if row.Get("graph_busy_ns").Int > 0 {
			d.hasGraphs = true
		}
	}
	if len(d.gpus) > mostPanels {
		return nil, fmt.Errorf("%d GPUs do not fit one figure; choose up to %d with --pid or --device",
			len(d.gpus), mostPanels)
	}
	d.scale = timeScale(o, float64(d.extent.End))
	return d, nil
}

func readWindow(row table.Row, origin int64) window {
	share := func(column string) float64 {
		v := row.Get(column)
		if v == table.Null { // a window with no selected time has no share, and rests on the axis
			return 0
		}
		return v.Number()
	}
	return window{
		Span:    spanOf(row, origin),
		busy:    share("busy_pct"),
		kernels: share("kernel_pct"),
		copies:  share("copy_pct"),
		graphs:  share("graph_pct"),
	}
}

// add takes the windows of one GPU after those of another.
func (d *utilisationData) add(id gpuID, w window) {
	if len(d.gpus) == 0 || d.gpus[len(d.gpus)-1].id != id {
		d.gpus = append(d.gpus, gpuWindows{id: id})
	}
	gpu := &d.gpus[len(d.gpus)-1]
	gpu.windows = append(gpu.windows, w)
	d.extent = d.extent.Hull(w.Span)
}

// shareLine is a line that follows one of the windows' shares.
type shareLine struct {
	label string
	style draw.LineStyle
	share func(window) float64
}

func (d *utilisationData) lines() []shareLine {
	lines := []shareLine{
		{"Kernels", stroke(blue, 0.9), func(w window) float64 { return w.kernels }},
		{"Copies", stroke(orange, 0.9, 2.5, 1.2), func(w window) float64 { return w.copies }},
	}
	if d.hasGraphs {
		graphs := shareLine{"Whole graphs", stroke(blue, 0.9, 0.8, 1.2), func(w window) float64 { return w.graphs }}
		lines = append(lines, graphs)
	}
	return lines
}

const (
	// topShare leaves a line at 100% its full width.
	topShare   = 103
	panelTicks = 4
	// leastPanelHeight is in points.
	leastPanelHeight = 66
)

func (d *utilisationData) charts(width float64) []*chart {
	var charts []*chart
	for _, gpu := range d.gpus {
		xLabel := d.scale.label("Time")
		if len(d.gpus) > 1 {
			xLabel += ", " + gpu.id.String()
		}
		ch := newChart(width, xLabel, "Share of time (%)")
		setRange(&ch.X, d.scale.of(float64(d.extent.Start)), d.scale.of(float64(d.extent.End)))
		setRange(&ch.Y, 0, topShare)
		ch.Y.Tick.Marker = roundTicks{count: panelTicks, whole: true}
		ch.dataHeight = max(seriesHeight/vg.Length(len(d.gpus)), leastPanelHeight)
		ch.drawData = func(a area) { d.draw(a, gpu.windows) }
		charts = append(charts, ch)
	}
	charts[0].legend = d.legend()
	return charts
}

func (d *utilisationData) legend() legend {
	l := legend{paintEntry("Any op", paleGrey)}
	for _, line := range d.lines() {
		l = append(l, lineEntry(line.label, line.style))
	}
	return l
}

func (d *utilisationData) draw(a area, windows []window) {
	busy := d.stairs(a, windows, func(w window) float64 { return w.busy })
	lowerRight := vg.Point{X: busy[len(busy)-1].X, Y: a.y(0)}
	lowerLeft := vg.Point{X: busy[0].X, Y: a.y(0)}
	a.FillPolygon(paleGrey, append(busy, lowerRight, lowerLeft))
	for _, line := range d.lines() {
		a.StrokeLines(line.style, d.stairs(a, windows, line.share))
	}
}

// stairs are the corners of a line that is level across each window.
func (d *utilisationData) stairs(a area, windows []window, share func(window) float64) []vg.Point {
	var points []vg.Point
	for _, w := range windows {
		points = append(points, a.point(d.scale.of(float64(w.Start)), share(w)))
		points = append(points, a.point(d.scale.of(float64(w.End)), share(w)))
	}
	return points
}
