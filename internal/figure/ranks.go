package figure

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// mostHeatColumns is the most steps that get a column each; more are averaged.
const mostHeatColumns = 200

// ranksData is a heat map of how long the others waited for each rank. Times are in nanoseconds.
type ranksData struct {
	ranks, steps int
	// numbers has that of each rank. They need not begin at 0, nor follow each other.
	numbers        []int64
	firstStep      float64
	stepsPerColumn int
	// waits has, for each column and rank, the mean wait in a step.
	waits [][]float64
	// darkest is the wait that gets the darkest shade.
	darkest float64
	// unit is the one that the user chose for durations, or "".
	unit string
}

// Ranks draws a heat map of how long the others waited for each rank in each step.
func Ranks(r *table.Result, o Options) (*Figure, error) {
	d, err := readRanks(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

func readRanks(r *table.Result, o Options) (*ranksData, error) {
	const lateColumn = "late_ns"
	t := r.Table("rank_steps") // for each step, a row for each rank
	if t == nil || t.Len == 0 || t.Row(0).Get(lateColumn) == table.Null {
		return nil, fmt.Errorf("%w: it takes two ranks that communicate, and two steps", ErrNothing)
	}
	ranks := r.Table("ranks").Len
	d := newRanksData(ranks, t.Len/ranks)
	d.firstStep = t.Row(0).Get("step").Number()
	d.unit = o.Unit
	for _, row := range r.Table("ranks").Rows {
		d.numbers = append(d.numbers, row.Get("rank").Int)
	}

	var meanElapsed float64
	for i, row := range t.Rows {
		column := i / ranks / d.stepsPerColumn
		d.waits[column][i%ranks] += row.Get(lateColumn).Number() / float64(d.stepsIn(column))
		meanElapsed += row.Get("elapsed_ns").Number() / float64(t.Len)
	}
	// Noise must look pale, even where it is all there is, so the darkest shade is at least a tenth of a step.
	longest := slices.Max(slices.Concat(d.waits...))
	d.darkest = max(longest, meanElapsed/10, 1)
	return d, nil
}

func newRanksData(ranks, steps int) *ranksData {
	d := &ranksData{ranks: ranks, steps: steps, stepsPerColumn: divideUp(steps, mostHeatColumns)}
	for range divideUp(steps, d.stepsPerColumn) {
		d.waits = append(d.waits, make([]float64, ranks))
	}
	return d
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// stepsIn is the number of steps in a column. The last may have fewer than the others.
func (d *ranksData) stepsIn(column int) int {
	return min(d.stepsPerColumn, d.steps-column*d.stepsPerColumn)
}

// plum is a dark shade of the hue of communication.
var plum = rgb(110, 25, 75)

const (
	// palestTint tells the map from the page.
	palestTint = 0.04
	// A wait of no more than darkest/visibleShades would look like the background, and is not drawn.
	visibleShades = 100
	// halfRank is how far a rank's row reaches up and down from its number.
	halfRank      = 0.5
	mostRankTicks = 8

	// In points.
	rankHeight      = 9
	leastHeatHeight = 45
	mostHeatHeight  = 190
)

func (d *ranksData) chart(width float64) *chart {
	ch := newChart(width, "Step", "Rank")
	setRange(&ch.X, d.firstStep-halfStep, d.firstStep+float64(d.steps)-halfStep)
	setRange(&ch.Y, -halfRank, float64(d.ranks)-halfRank)
	ch.X.Tick.Marker = roundTicks{count: stepTicks, whole: true}
	ch.Y.Tick.Marker = plot.TickerFunc(d.rankTicks)
	ch.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	ch.legend = legend{
		fillEntry("Others waited 0", fill{d.shade(0), solid}),
		d.shadeEntry(d.darkest / 2),
		d.shadeEntry(d.darkest),
	}
	ch.dataHeight = min(max(vg.Length(d.ranks)*rankHeight, leastHeatHeight), mostHeatHeight)
	ch.drawData = d.draw
	return ch
}

// rankTicks labels some rows with their ranks' numbers.
func (d *ranksData) rankTicks(low, high float64) []plot.Tick {
	ticks := roundTicks{count: mostRankTicks, whole: true}.Ticks(low, high)
	for i := range ticks {
		ticks[i].Label = strconv.FormatInt(d.numbers[int(ticks[i].Value)], 10)
	}
	return ticks
}

func (d *ranksData) shade(wait float64) color.NRGBA {
	return tint(plum, palestTint+(1-palestTint)*wait/d.darkest)
}

func (d *ranksData) shadeEntry(wait float64) entry {
	durations := &table.Column{Unit: table.Nanos}
	label := render.Cell(durations, table.Int(int64(wait)), 0, render.Options{Unit: d.unit, Digits: -1})
	return fillEntry(label, fill{d.shade(wait), solid})
}

func (d *ranksData) draw(a area) {
	paint(a.Canvas, a.Rectangle, d.shade(0))
	for column, waits := range d.waits {
		left := d.firstStep - halfStep + float64(column*d.stepsPerColumn)
		right := min(left+float64(d.stepsPerColumn), a.xMax)
		for rank, wait := range waits {
			if wait > d.darkest/visibleShades {
				y := float64(rank)
				paint(a.Canvas, a.box(left, y+halfRank, right, y-halfRank), d.shade(wait))
			}
		}
	}
}
