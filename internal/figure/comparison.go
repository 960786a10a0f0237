package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nsysq/nsysq/internal/table"
)

// comparisonData is a figure of how much each row's cost shifted.
type comparisonData struct {
	axis   string
	shifts []shift
}

// shift is a row's change in cost, as a percentage of its base.
type shift struct {
	label    string
	percent  float64
	interval *bounds // nil if the samples are too small
	outcome  outcome
	// incomplete is set if launches left no record.
	incomplete bool
}

// outcome is what the test of a shift showed.
type outcome int

const (
	noOutcome outcome = iota
	significant
	noChangeShown
	untested
)

// outcomes are those of the words in column change.
var outcomes = map[string]outcome{
	"slower":   significant,
	"faster":   significant,
	"~":        noChangeShown,
	"untested": untested,
}

// Comparison draws each row's ratio as a change in percent, with its interval.
func Comparison(r *table.Result, o Options) (*Figure, error) {
	d, err := readComparison(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

func readComparison(r *table.Result, o Options) (*comparisonData, error) {
	rows := slices.DeleteFunc(allRows(r.Table("compare")), func(row table.Row) bool {
		return row.Get("ratio") == table.Null
	})
	rows = firstRows(rows, o.Top)
	if len(rows) == 0 {
		return nil, ErrNothing
	}
	d := &comparisonData{axis: "Change per instance (%), 95% interval"}
	if o.namesMetric() {
		d.axis = "Change in " + o.Metric + " time (%), 95% interval"
	}
	newSide := func(row table.Row) string { return row.Shown("new") }
	firstSide := newSide(rows[0])
	lastSide := newSide(rows[len(rows)-1])
	for _, row := range rows {
		s := readShift(row)
		if side := newSide(row); side != firstSide || side != lastSide {
			s.label += ", " + side
		}
		if s.incomplete {
			s.label += " *"
		}
		d.shifts = append(d.shifts, s)
	}
	return d, nil
}

func readShift(row table.Row) shift {
	percentOfBase := func(ratio table.Value) float64 { return 100 * (ratio.Number() - 1) }
	s := shift{
		label:      rangeName(row),
		percent:    percentOfBase(row.Get("ratio")),
		outcome:    outcomes[row.Get("change").Str],
		incomplete: row.Get("incomplete").Int != 0,
	}
	if high := row.Get("ratio_high"); high != table.Null {
		s.interval = &bounds{low: percentOfBase(row.Get("ratio_low")), high: percentOfBase(high)}
	}
	return s
}

// extent covers 0 and every row's interval or, if it has none, its shift.
func (d *comparisonData) extent() bounds {
	var all bounds
	for _, s := range d.shifts {
		own := bounds{low: s.percent, high: s.percent}
		if s.interval != nil {
			own = *s.interval
		}
		all.low = min(all.low, own.low)
		all.high = max(all.high, own.high)
	}
	return all
}

// outcomeMarks are in the order of the legend.
var outcomeMarks = []struct {
	outcome outcome
	label   string
	glyph   draw.GlyphStyle
}{
	{significant, "Significant", glyph(draw.CircleGlyph{}, black, 2.4)},
	{noChangeShown, "No change shown", glyph(draw.RingGlyph{}, black, 2.4)},
	{untested, "Untested", glyph(draw.CrossGlyph{}, black, 2.6)},
}

var noShiftLine = stroke(grey, 0.5, 2, 2)

const (
	// shiftRowHeight is in points.
	shiftRowHeight = 12
	// shiftPadding is the room at each end of the axis, as a share of what the data takes.
	shiftPadding = 0.06
	// whisker is how far the ends of an interval reach up and down, in rows.
	whisker = 0.25
)

func (d *comparisonData) chart(width float64) *chart {
	ch := newChart(width, d.axis, "")
	var labels []string
	for _, s := range d.shifts {
		labels = append(labels, s.label)
	}
	ch.listRows(labels)
	extent := d.extent()
	padding := max(extent.high-extent.low, 1) * shiftPadding
	setRange(&ch.X, extent.low-padding, extent.high+padding)
	ch.legend = d.legend()
	ch.dataHeight = vg.Length(shiftRowHeight*len(d.shifts) + rowGap)
	ch.drawData = d.draw
	return ch
}

func (d *comparisonData) legend() legend {
	var l legend
	for _, mark := range outcomeMarks {
		if slices.ContainsFunc(d.shifts, func(s shift) bool { return s.outcome == mark.outcome }) {
			l = append(l, glyphEntry(mark.label, mark.glyph))
		}
	}
	if slices.ContainsFunc(d.shifts, func(s shift) bool { return s.incomplete }) {
		l = append(l, entry{label: "* Some launches left no record"})
	}
	return l
}

func (d *comparisonData) draw(a area) {
	a.line(noShiftLine, 0, a.yMin, 0, a.yMax)
	for i, s := range d.shifts {
		y := rowY(i)
		if ends := s.interval; ends != nil {
			a.line(intervalLine, ends.low, y, ends.high, y)
			a.line(intervalLine, ends.low, y-whisker, ends.low, y+whisker)
			a.line(intervalLine, ends.high, y-whisker, ends.high, y+whisker)
		}
		for _, mark := range outcomeMarks {
			if mark.outcome == s.outcome {
				a.DrawGlyphNoClip(mark.glyph, a.point(s.percent, y))
			}
		}
	}
}
