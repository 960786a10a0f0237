package steps

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/human"
)

// AutoRule states WarmUp for users.
const AutoRule = "the leading steps, at most half, that exceed the median of the later half by more than 5% and by more than 3.5 scaled MADs"

// fence gives the median of values, and how far from it a value is unusual. The MAD is scaled to
// estimate a standard deviation; the floor keeps very steady runs from flagging their own jitter.
func fence(values []int64) (median, distance float64) {
	median = sample.Of(slices.Clone(values)).Median()
	deviations := make([]int64, len(values))
	for i, v := range values {
		deviations[i] = int64(math.Abs(float64(v) - median))
	}
	return median, max(3.5*1.4826*sample.Of(deviations).Median(), 0.05*median)
}

// WarmUp is how many leading values are warm-up by AutoRule. Fewer than four tell nothing.
func WarmUp(values []int64) (n int) {
	if len(values) < 4 {
		return 0
	}
	median, distance := fence(values[len(values)/2:])
	for n < len(values)/2 && float64(values[n]) > median+distance {
		n++
	}
	return n
}

// Outliers says, for each kept step, what differed if it is an outlier, and else "".
func (s *Series) Outliers() []string {
	differences := make([]string, len(s.Kept))
	if len(s.Kept) < 5 {
		return differences
	}
	median, distance := fence(Values(s.Kept, s.Main()))
	var medians [MetricCount]float64
	for metric := range MetricCount {
		medians[metric] = sample.Of(Values(s.Kept, metric)).Median()
	}
	ops := make([]int64, len(s.Kept))
	for i := range ops {
		ops[i] = s.Kept[i].Ops
	}
	usualOps := int64(sample.Of(ops).Median())
	for i, step := range s.Kept {
		excess := float64(step.Values[s.Main()]) - median
		if math.Abs(excess) <= distance {
			continue
		}
		// Name the part that moved most in the same direction, if it explains a good share.
		most, by := s.Main(), math.Abs(excess)/4
		for _, metric := range []Metric{Kernel, Memcpy, CPUOnly, SpanIdle} {
			if moved := (float64(step.Values[metric]) - medians[metric]) * math.Copysign(1, excess); s.Known[metric] && moved > by {
				most, by = metric, moved
			}
		}
		differences[i] = fmt.Sprintf("%s %s", most, human.Signed(step.Values[most]-int64(medians[most])))
		if step.Ops != usualOps {
			differences[i] += fmt.Sprintf(", %+d ops", step.Ops-usualOps)
		}
	}
	return differences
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
	summary := benchmath.AssumeNothing.Summary(benchmath.NewSample(s.Values(), &benchmath.DefaultThresholds), Confidence)
	return summary.Lo, summary.Hi
}
