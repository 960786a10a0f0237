package sample

import (
	"math"
	"slices"
)

const (
	// madScale makes the median absolute deviation of normal values an estimate of their standard deviation.
	madScale = 1.4826
	// A value is unusual if it is more than unusualMADs scaled MADs from the median, and more than UnusualShare
	// of it. The second keeps very steady runs from flagging their own jitter.
	unusualMADs = 3.5
	// UnusualShare is that share.
	UnusualShare = 0.05
)

// Fence is a median, and how far from it a value is unusual.
// For 90, 100, 100, 110 and 300, the median is 100 and the MAD 10, so the distance is 3.5 × 14.826 = 51.9.
type Fence struct{ Median, Distance float64 }

// FenceOf leaves the values as they are.
func FenceOf(values []int64) Fence {
	median := Of(slices.Clone(values)).Median()
	deviations := make([]int64, len(values))
	for i, v := range values {
		deviations[i] = int64(math.Abs(float64(v) - median))
	}
	mad := Of(deviations).Median()
	return Fence{Median: median, Distance: max(unusualMADs*madScale*mad, UnusualShare*median)}
}

// Excludes reports whether a value is unusual.
func (f Fence) Excludes(value int64) bool { return math.Abs(float64(value)-f.Median) > f.Distance }
