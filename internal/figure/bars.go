package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/nsysq/nsysq/internal/table"
)

// barData is a figure of horizontal bars. Each row has the same bars, and each bar is a stack of parts.
type barData struct {
	// what is the title of the axis, without its unit.
	what  string
	scale scale
	// longest is the length of the longest bar, in nanoseconds.
	longest float64
	// parts are, for each bar from the top, its parts from the left.
	parts [][]part
	rows  []barRow
}

// part is a column that is stacked in a bar.
type part struct {
	column string
	// label is "" for a part that needs no legend.
	label string
	fill  fill
}

type barRow struct {
	label string
	// lengths are in nanoseconds, and indexed as barData.parts is.
	lengths [][]float64
}

// barSource says where in a table the bars are.
type barSource struct {
	what  string
	rows  []table.Row
	label func(table.Row) string
	parts [][]part
}

// read takes an unknown part as having no length.
func (s barSource) read(r *table.Result, o Options) (*barData, error) {
	d := &barData{what: s.what, parts: s.parts}
	if r.Steps > 0 {
		d.what += ", per step"
	}
	for _, row := range s.rows {
		lengths := make([][]float64, len(s.parts))
		for bar, parts := range s.parts {
			var sum float64
			for _, p := range parts {
				length := float64(row.Get(p.column).Int)
				lengths[bar] = append(lengths[bar], length)
				sum += length
			}
			d.longest = max(d.longest, sum)
		}
		d.rows = append(d.rows, barRow{label: s.label(row), lengths: lengths})
	}
	if d.longest == 0 {
		return nil, ErrNothing
	}
	d.scale = timeScale(o, d.longest)
	return d, nil
}

const (
	// barHeadroom is the end of the axis, as a multiple of the longest bar.
	barHeadroom = 1.02
	// barsShare is how much of a row's height its bars take together.
	barsShare = 0.72
	// In points: a row is as high as its bars and a gap.
	barHeight = 7
	rowGap    = 6
)

func (d *barData) chart(width float64) *chart {
	ch := newChart(width, d.scale.label(d.what), "")
	var labels []string
	for _, row := range d.rows {
		labels = append(labels, row.label)
	}
	ch.listRows(labels)
	setRange(&ch.X, 0, d.scale.of(barHeadroom*d.longest))
	ch.legend = d.legend()
	rowHeight := barHeight*len(d.parts) + rowGap
	ch.dataHeight = vg.Length(len(d.rows)*rowHeight + rowGap)
	ch.drawData = d.draw
	return ch
}

// legend names the parts that can be seen in some row.
func (d *barData) legend() legend {
	var l legend
	for bar, parts := range d.parts {
		for i, p := range parts {
			seen := slices.ContainsFunc(d.rows, func(row barRow) bool { return row.lengths[bar][i] > 0 })
			if seen && p.label != "" {
				l = append(l, fillEntry(p.label, p.fill))
			}
		}
	}
	return l
}

func (d *barData) draw(a area) {
	thickness := barsShare / float64(len(d.parts))
	for i, row := range d.rows {
		for bar, parts := range d.parts {
			top := rowY(i) + barsShare/2 - thickness*float64(bar)
			left := 0.0
			for k, p := range parts {
				right := left + d.scale.of(row.lengths[bar][k])
				p.fill.draw(a.Canvas, a.box(left, top-thickness, right, top))
				left = right
			}
		}
	}
}
