package sweep

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
)

// Point is the steps at one value of the parameter.
type Point struct {
	Value float64
	// Runs has the steps of each export with that value or, after [Join], of each job.
	Runs []Run
	// Sample is the chosen metric over the steps of the only run, or else each run's median.
	Sample sample.Sample
	Lost   int64
}

// Run is the steps of one export at one value.
type Run struct {
	Sample sample.Sample
	// Sign is for the caller to set.
	Sign jobs.Sign
	// pace is the median period or, unless Paced, the median time of an instance.
	pace  float64
	Paced bool
	// busyShare is NaN without a GPU.
	busyShare float64
	// periods has one for each step, in order. ofPeriods is set if they are what Sample is of.
	periods   []int64
	ofPeriods bool
}

func newPoint(value float64, series *steps.Series, metric steps.Metric) *Point {
	if metric == steps.Period {
		metric = series.Main()
	}
	run := Run{
		Sample:    series.Sample(metric),
		pace:      series.Sample(series.Main()).Median(),
		Paced:     series.Main() == steps.Period,
		ofPeriods: metric == steps.Period,
	}
	var byNumber sample.Groups[int32]
	for _, step := range series.Kept {
		if step.HasPeriod {
			byNumber.Add(step.Number, step.Values[steps.Period])
		}
	}
	run.periods = sample.Medians(byNumber.Values)
	run.busyShare = series.BusyShare()
	if !run.Paced {
		run.busyShare = min(series.Sample(steps.Busy).Median()/run.pace, 1)
	}
	return &Point{Value: value, Runs: []Run{run}, Sample: run.Sample, Lost: series.Lost()}
}

// median is that of something over the runs. It is NaN if any run lacks that.
func (p *Point) median(of func(Run) float64) float64 {
	var values []float64
	for _, run := range p.Runs {
		values = append(values, of(run))
	}
	if slices.ContainsFunc(values, math.IsNaN) {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// Period is the median period. It is NaN if a run has none.
func (p *Point) Period() float64 {
	if slices.ContainsFunc(p.Runs, func(run Run) bool { return !run.Paced }) {
		return math.NaN()
	}
	return p.median(func(run Run) float64 { return run.pace })
}

// StepsPerSecond goes by the median period or, for a run without one, the median time of an instance.
func (p *Point) StepsPerSecond() float64 {
	const second = 1e9
	return second / p.median(func(run Run) float64 { return run.pace })
}

// BusyShare is the median busy time of a step over its median period, from 0 to 1.
func (p *Point) BusyShare() float64 { return p.median(func(run Run) float64 { return run.busyShare }) }

// Join makes one of the points that have the same value, and puts them in rising order.
func Join(points []Point, as jobs.As) []Point {
	var joined []Point
	indexOf := map[float64]int{}
	for _, p := range points {
		if i, known := indexOf[p.Value]; known {
			joined[i].Runs = append(joined[i].Runs, p.Runs...)
			joined[i].Lost += p.Lost
			continue
		}
		indexOf[p.Value] = len(joined)
		joined = append(joined, p)
	}
	for i := range joined {
		p := &joined[i]
		p.Runs = joinJobs(p.Runs, as)
		p.Sample = p.Runs[0].Sample
		if len(p.Runs) > 1 {
			p.Sample = medians(p.Runs)
		}
	}
	slices.SortFunc(joined, func(a, b Point) int { return cmp.Compare(a.Value, b.Value) })
	return joined
}

func joinJobs(exports []Run, as jobs.As) []Run {
	var runs []Run
	for _, job := range jobs.Group(exports, as, func(r Run) jobs.Sign { return r.Sign }) {
		runs = append(runs, joinJob(job))
	}
	return runs
}

// joinJob leaves out the ranks without a GPU if others have one.
func joinJob(exports []Run) Run {
	withGPU := slices.DeleteFunc(slices.Clone(exports), func(r Run) bool { return math.IsNaN(r.busyShare) })
	if len(withGPU) > 0 {
		exports = withGPU
	}
	var values, periods [][]int64
	var busyShares float64
	for _, export := range exports {
		values = append(values, export.Sample.Integers())
		periods = append(periods, export.periods)
		busyShares += export.busyShare
	}
	all := Point{Runs: exports}
	job := Run{
		Sample:    sample.Of(sample.Pool(values)),
		pace:      all.median(func(run Run) float64 { return run.pace }),
		Paced:     !math.IsNaN(all.Period()),
		busyShare: busyShares / float64(len(exports)),
	}
	if job.Paced && len(exports) > 1 { // one period for each step, as compare has
		jobPeriods := sample.Of(sample.Medians(sample.LinedUp(periods)))
		job.pace = jobPeriods.Median()
		if exports[0].ofPeriods {
			job.Sample = jobPeriods
		}
	}
	return job
}

func medians(runs []Run) sample.Sample {
	var values []int64
	for _, run := range runs {
		if run.Sample.N > 0 {
			values = append(values, int64(math.Round(run.Sample.Median())))
		}
	}
	return sample.Of(values)
}
