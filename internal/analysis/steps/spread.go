package steps

import (
	"math"

	"golang.org/x/perf/benchmath"

	"github.com/nsysq/nsysq/internal/analysis/sample"
)

// Outlier says how a step differed from the usual one.
type Outlier struct {
	// Metric is the part that differed most, and By its difference from its own median.
	Metric Metric
	By     int64
	// Ops is the difference from the median number of ops.
	Ops int64
}

// leastForOutliers is the fewest steps among which one can be unusual.
const leastForOutliers = 5

// Outliers has an entry for each kept step, which is nil unless its period or its instance's time is unusual.
// The last step of a kernel's loop has neither: it may be any part of a step.
func (s *Series) Outliers() []*Outlier {
	outliers := make([]*Outlier, len(s.Kept))
	if len(s.Kept) < leastForOutliers {
		return outliers
	}
	period := sample.FenceOf(Values(s.Kept, s.Main()))
	own := sample.FenceOf(Values(s.Kept, s.Own()))
	// A range that marks a small part of the step may vary widely, and matter nothing.
	own.Distance = max(own.Distance, sample.UnusualShare*period.Median)
	var medians [MetricCount]float64
	for metric := range MetricCount {
		medians[metric] = sample.Of(Values(s.Kept, metric)).Median()
	}
	usualOps := s.medianOps()
	for i := range s.Kept {
		step := &s.Kept[i]
		var unusual Metric
		switch {
		case step.HasPeriod && period.Excludes(step.Values[Period]):
			unusual = Period
		case step.Has(s.Own()) && own.Excludes(step.Values[s.Own()]) && (step.HasPeriod || s.HasInstances()):
			unusual = s.Own()
		default:
			continue
		}
		metric := s.movedMost(step, &medians, unusual)
		outliers[i] = &Outlier{
			Metric: metric,
			By:     step.Values[metric] - int64(medians[metric]),
		}
		if !step.Untraced {
			outliers[i].Ops = step.Ops - usualOps
		}
	}
	return outliers
}

func (s *Series) medianOps() int64 {
	var ops []int64
	for i := range s.Kept {
		if step := &s.Kept[i]; !step.Untraced {
			ops = append(ops, step.Ops)
		}
	}
	return int64(sample.Of(ops).Median())
}

// movedMost is the part of a step that moved most in the direction of the unusual metric, if that explains over
// a quarter of its excess. Otherwise it is that metric.
func (s *Series) movedMost(step *Step, medians *[MetricCount]float64, unusual Metric) Metric {
	excess := float64(step.Values[unusual]) - medians[unusual]
	most := unusual
	by := math.Abs(excess) / 4
	direction := math.Copysign(1, excess)
	for _, metric := range []Metric{Kernel, Memcpy, CPUOnly, SpanIdle} {
		moved := (float64(step.Values[metric]) - medians[metric]) * direction
		if s.Known[metric] && step.Has(metric) && moved > by {
			most = metric
			by = moved
		}
	}
	return most
}

// Confidence is the level of every interval.
const Confidence = 0.95

// LeastForInterval is the smallest sample that has a distribution-free interval at that level.
const LeastForInterval = 6

// Interval is the distribution-free confidence interval of the median. Its ends are infinite for too few values.
func Interval(s sample.Sample) (low, high float64) {
	if s.N < LeastForInterval {
		return math.Inf(-1), math.Inf(1)
	}
	values := benchmath.NewSample(s.Values(), &benchmath.DefaultThresholds)
	summary := benchmath.AssumeNothing.Summary(values, Confidence)
	return summary.Lo, summary.Hi
}
