package figure

import (
	"fmt"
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
	// thick is set for a figure of few bars with many parts.
	thick bool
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
	// length is nil where each part is a column of the row.
	length func(table.Row, part) int64
}

// lengthOf takes an unknown part as having no length.
func (s barSource) lengthOf(row table.Row, p part) float64 {
	if s.length != nil {
		return float64(s.length(row, p))
	}
	return float64(row.Get(p.column).Int)
}

func (s barSource) read(r *table.Result, o Options) (*barData, error) {
	d := &barData{what: perStep(s.what, r), parts: s.parts}
	for _, row := range s.rows {
		lengths := make([][]float64, len(s.parts))
		for bar, parts := range s.parts {
			for _, p := range parts {
				lengths[bar] = append(lengths[bar], s.lengthOf(row, p))
			}
		}
		d.rows = append(d.rows, barRow{label: s.label(row), lengths: lengths})
	}
	return d.scaled(o)
}

// scaled chooses the axis for the rows that it has.
func (d *barData) scaled(o Options) (*barData, error) {
	for _, row := range d.rows {
		for _, lengths := range row.lengths {
			d.longest = max(d.longest, sumOf(lengths))
		}
	}
	if d.longest == 0 {
		return nil, ErrNothing
	}
	d.scale = timeScale(o, d.longest)
	return d, nil
}

// perStep is the title of an axis of totals.
func perStep(what string, r *table.Result) string {
	if r.Steps > 0 {
		return what + ", per step"
	}
	return what
}

// keepWithRest leaves at most that many rows of a figure with one bar in each. The last then holds all the others.
func (d *barData) keepWithRest(most int) {
	if len(d.rows) > most {
		rest := d.rows[most-1:]
		d.rows = append(d.rows[:most-1], joinRows(fmt.Sprintf("%d others", len(rest)), rest))
	}
}

// joinRows adds up some rows with one bar each.
func joinRows(label string, rows []barRow) barRow {
	sums := make([]float64, len(rows[0].lengths[0]))
	for _, row := range rows {
		for k, length := range row.lengths[0] {
			sums[k] += length
		}
	}
	return barRow{label, [][]float64{sums}}
}

func sumOf(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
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
	if d.thick {
		rowHeight += barHeight
	}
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
