package sweep

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
)

// Point is the steps at one value of the parameter.
type Point struct {
	Value float64
	// Runs has the steps of each export with that value.
	Runs []sample.Sample
	// Sample is the steps of the only run, or else each run's median.
	Sample sample.Sample
	// Busy is the steps' GPU time, and Room their elapsed time on all the GPUs that they use. Both need HasOps.
	Busy, Room int64
	HasOps     bool
	Lost       int64
}

const second = 1e9

// StepsPerSecond is NaN if the metric is unknown.
func (p *Point) StepsPerSecond() float64 { return second / p.Sample.Median() }

// Throughput is items per second, if the parameter counts the items of a step.
func (p *Point) Throughput() float64 { return p.Value * second / p.Sample.Median() }

func newPoint(value float64, series *steps.Series, metric steps.Metric) *Point {
	p := &Point{
		Value:  value,
		Sample: series.Sample(metric),
		HasOps: series.Known[steps.Busy],
		Lost:   series.Lost(),
	}
	p.Runs = []sample.Sample{p.Sample}
	for _, s := range series.Kept {
		p.Busy += s.Values[steps.Busy]
		p.Room += s.Values[steps.Elapsed] * max(s.GPUs, 1)
	}
	return p
}

// Join makes one of the points that have the same value, and puts them in rising order.
func Join(points []Point) []Point {
	var joined []Point
	indexOf := map[float64]int{}
	for _, p := range points {
		if i, known := indexOf[p.Value]; known {
			joined[i].add(&p)
			continue
		}
		indexOf[p.Value] = len(joined)
		joined = append(joined, p)
	}
	for i := range joined {
		if p := &joined[i]; len(p.Runs) > 1 {
			p.Sample = medians(p.Runs)
		}
	}
	slices.SortFunc(joined, func(a, b Point) int { return cmp.Compare(a.Value, b.Value) })
	return joined
}

func (p *Point) add(other *Point) {
	p.Runs = append(p.Runs, other.Runs...)
	p.Busy += other.Busy
	p.Room += other.Room
	p.HasOps = p.HasOps && other.HasOps
	p.Lost += other.Lost
}

func medians(runs []sample.Sample) sample.Sample {
	var values []int64
	for _, run := range runs {
		if run.N > 0 {
			values = append(values, int64(math.Round(run.Median())))
		}
	}
	return sample.Of(values)
}
