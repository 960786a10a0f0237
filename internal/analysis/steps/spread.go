package steps

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/nsysq/nsysq/internal/analysis/sample"
)

const (
	// madScale makes the median absolute deviation of normal values an estimate of their standard deviation.
	madScale = 1.4826
	// A value is unusual if it is more than unusualMADs scaled MADs from the median, and more than unusualShare
	// of it. The second keeps very steady runs from flagging their own jitter.
	unusualMADs  = 3.5
	unusualShare = 0.05
)

// fence is a median, and how far from it a value is unusual.
// For 90, 100, 100, 110 and 300, the median is 100 and the MAD 10, so the distance is 3.5 × 14.826 = 51.9.
type fence struct{ median, distance float64 }

func fenceOf(values []int64) fence {
	median := sample.Of(slices.Clone(values)).Median()
	deviations := make([]int64, len(values))
	for i, v := range values {
		deviations[i] = int64(math.Abs(float64(v) - median))
	}
	mad := sample.Of(deviations).Median()
	return fence{median: median, distance: max(unusualMADs*madScale*mad, unusualShare*median)}
}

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

// Outliers has an entry for each kept step, which is nil unless the step is one.
func (s *Series) Outliers() []*Outlier {
	outliers := make([]*Outlier, len(s.Kept))
	if len(s.Kept) < leastForOutliers {
		return outliers
	}
	usual := fenceOf(Values(s.Kept, s.Main()))
	var medians [MetricCount]float64
	for metric := range MetricCount {
		medians[metric] = sample.Of(Values(s.Kept, metric)).Median()
	}
	usualOps := s.medianOps()
	for i, step := range s.Kept {
		excess := float64(step.Values[s.Main()]) - usual.median
		if math.Abs(excess) <= usual.distance {
			continue
		}
		metric := s.movedMost(&step, &medians, excess)
		outliers[i] = &Outlier{
			Metric: metric,
			By:     step.Values[metric] - int64(medians[metric]),
			Ops:    step.Ops - usualOps,
		}
	}
	return outliers
}

func (s *Series) medianOps() int64 {
	ops := make([]int64, len(s.Kept))
	for i := range ops {
		ops[i] = s.Kept[i].Ops
	}
	return int64(sample.Of(ops).Median())
}

// movedMost is the part of a step that moved most in the direction of its excess, if that explains over
// a quarter of it. Otherwise it is the main metric.
func (s *Series) movedMost(step *Step, medians *[MetricCount]float64, excess float64) Metric {
	most := s.Main()
	by := math.Abs(excess) / 4
	direction := math.Copysign(1, excess)
	for _, metric := range []Metric{Kernel, Memcpy, CPUOnly, SpanIdle} {
		moved := (float64(step.Values[metric]) - medians[metric]) * direction
		if s.Known[metric] && moved > by {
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
