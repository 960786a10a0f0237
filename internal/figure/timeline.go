package figure

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/table"
)

// timelineData is a figure of lanes over time.
type timelineData struct {
	// lanes are their labels, from the top. One that would repeat the label above it is "".
	lanes  []string
	slices []timeSlice
	// causes are those of the gaps, the one with most idle time first.
	causes []string
	extent interval.Span
	scale  scale
}

// timeSlice is one thing in a lane, or a bin of things too short to see.
type timeSlice struct {
	interval.Span
	lane  int
	class class
	// name is that of the range or op, or the cause of a gap.
	name string
	// filled is the percentage of the span that is covered.
	filled float64
}

// class is the kind of thing that a lane holds, as table slices names it.
type class string

const (
	rangeClass      class = "range"
	mpiClass        class = "mpi"
	markClass       class = "mark"
	projectionClass class = "projection"
	kernelClass     class = "kernel"
	graphClass      class = "graph"
	memcpyClass     class = "memcpy"
	memsetClass     class = "memset"
	gapClass        class = "gap"
	pathClass       class = "path"
)

// showsNames is true of ranges, their projections, and MPI calls.
func (c class) showsNames() bool { return c == rangeClass || c == projectionClass || c == mpiClass }

// Timeline draws table slices, a lane per row.
func Timeline(r *table.Result, o Options) (*Figure, error) {
	d, err := readTimeline(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

func readTimeline(r *table.Result, o Options) (*timelineData, error) {
	t := r.Table("slices")
	if t == nil || t.Len == 0 {
		return nil, ErrNothing
	}
	d := &timelineData{extent: interval.Nothing}
	for _, row := range t.Rows {
		s := timeSlice{
			Span:   spanOf(row, t.Origin),
			lane:   int(row.Get("lane").Int),
			class:  class(row.Get("class").Str),
			name:   row.Get("name").Str,
			filled: row.Get("filled_pct").Number(),
		}
		if s.lane == len(d.lanes) {
			d.lanes = append(d.lanes, row.Get("group").Str+" "+row.Get("title").Str)
		}
		d.slices = append(d.slices, s)
		d.extent = d.extent.Hull(s.Span)
	}
	blankRepeats(d.lanes)
	d.causes = causesByIdleTime(d.slices)
	d.scale = timeScale(o, float64(d.extent.End))
	return d, nil
}

// blankRepeats empties each label that is the same as the one before it.
func blankRepeats(labels []string) {
	for i := len(labels) - 1; i > 0; i-- {
		if labels[i] == labels[i-1] {
			labels[i] = ""
		}
	}
}

func causesByIdleTime(all []timeSlice) []string {
	var causes []string
	idle := map[string]int64{}
	for _, s := range all {
		if s.class != gapClass {
			continue
		}
		if !slices.Contains(causes, s.name) {
			causes = append(causes, s.name)
		}
		idle[s.name] += int64(float64(s.Len()) * s.filled / 100)
	}
	slices.SortStableFunc(causes, func(a, b string) int { return cmp.Compare(idle[b], idle[a]) })
	return causes
}

var classColours = map[class]color.NRGBA{
	rangeClass:      paleGrey,
	projectionClass: tint(blue, 0.25),
	mpiClass:        tint(purple, 0.5),
	markClass:       black,
	pathClass:       rgb(70, 70, 70),
	kernelClass:     blue,
	graphClass:      tint(blue, 0.6),
	memcpyClass:     orange,
	memsetClass:     tint(orange, 0.5),
}

const (
	// halfLane is how far a slice reaches up and down, in rows.
	halfLane = 0.42

	// In points.
	laneHeight    = 10
	lanesPadding  = 4
	leastOutlined = 2  // a narrower slice would be all outline
	leastNamed    = 14 // only a wider range has room for a name
	instantWidth  = 0.6
	nameSize      = 6
	nameInset     = 1.5
)

func (d *timelineData) chart(width float64) *chart {
	ch := newChart(width, d.scale.label("Time"), "")
	ch.listRows(d.lanes)
	setRange(&ch.X, d.scale.of(float64(d.extent.Start)), d.scale.of(float64(d.extent.End)))
	ch.legend = d.legend()
	ch.dataHeight = vg.Length(laneHeight*len(d.lanes) + lanesPadding)
	ch.drawData = d.draw
	return ch
}

func (d *timelineData) legend() legend {
	var l legend
	for _, cause := range d.causes {
		l = append(l, fillEntry("Idle: "+cause, causeFills[cause]))
	}
	return l
}

func (d *timelineData) fillOf(s timeSlice) fill {
	if s.class == gapClass {
		return causeFills[s.name]
	}
	return fill{classColours[s.class], solid}
}

func (d *timelineData) draw(a area) {
	nameEnds := map[int]vg.Length{} // per lane, where its last name ends
	for _, s := range d.slices {
		y := rowY(s.lane)
		r := a.box(d.scale.of(float64(s.Start)), y-halfLane, d.scale.of(float64(s.End)), y+halfLane)
		if s.class == markClass {
			r.Min.X -= instantWidth / 2
			r.Max.X = r.Min.X + instantWidth
		}
		width := r.Size().X
		isOp := !s.class.showsNames() && s.class != gapClass
		if isOp || width < leastOutlined {
			d.drawWithoutOutline(a, s, r)
			continue
		}
		d.fillOf(s).draw(a.Canvas, r)
		if s.class.showsNames() && width > leastNamed && r.Min.X >= nameEnds[s.lane] {
			nameEnds[s.lane] = drawName(a, s, r)
		}
	}
}

// drawWithoutOutline shows by its height how full a slice is, which survives printing in grey.
func (d *timelineData) drawWithoutOutline(a area, s timeSlice, r vg.Rectangle) {
	colour := d.fillOf(s).colour
	if s.class == rangeClass {
		colour = grey // its own is too pale to be seen without an outline
	}
	r.Max.Y = r.Min.Y + r.Size().Y*vg.Length(s.filled/100)
	paint(a.Canvas, r, colour)
}

// drawName writes a slice's name in its rectangle, and returns about where it ends.
func drawName(a area, s timeSlice, r vg.Rectangle) vg.Length {
	style := textStyle()
	style.Font.Size = nameSize
	style.YAlign = draw.YCenter
	text := fitted(s.name, style, r.Size().X-2*nameInset)
	a.FillText(style, vg.Point{X: r.Min.X + nameInset, Y: a.y(rowY(s.lane))}, text)
	return r.Min.X + style.Width(text)
}
