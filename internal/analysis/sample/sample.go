// Package sample describes a set of integer measurements exactly, and merges such sets.
package sample

import (
	"math"

	"github.com/nsysq/nsysq/internal/base/order"
)

// Sample holds each distinct value once, with its count, so that many exports' durations stay small.
// The zero value is empty.
type Sample struct {
	// runs is nil for a single value, so read it through distinct.
	runs   []run
	N, Sum int64
}

// run is a value and how often it occurs. A sample keeps them in rising order.
type run struct{ value, count int64 }

// Of makes a sample, and sorts values on the way.
func Of(values []int64) Sample {
	order.Integers(values)
	var s Sample
	for _, v := range values {
		s.add(run{v, 1})
	}
	return s
}

// distinct gives the sample's runs.
func (s Sample) distinct() []run {
	if s.N == 1 {
		return []run{{s.Sum, 1}}
	}
	return s.runs
}

// add takes a run whose value is no less than any so far.
func (s *Sample) add(r run) {
	s.runs = s.distinct()
	s.N += r.count
	s.Sum += r.value * r.count
	if s.N == 1 { // as in millions of rows of unfolded names, which then allocate nothing
		return
	}
	if last := len(s.runs) - 1; last >= 0 && s.runs[last].value == r.value {
		s.runs[last].count += r.count
		return
	}
	s.runs = append(s.runs, r)
}

// Merge is the sample of the values of both.
func (s Sample) Merge(other Sample) Sample {
	var both Sample
	rest := other.distinct()
	for _, r := range s.distinct() {
		for len(rest) > 0 && rest[0].value < r.value {
			both.add(rest[0])
			rest = rest[1:]
		}
		both.add(r)
	}
	for _, r := range rest {
		both.add(r)
	}
	return both
}

// Values lists the values in rising order.
func (s Sample) Values() []float64 {
	values := make([]float64, 0, s.N)
	for _, r := range s.distinct() {
		for range r.count {
			values = append(values, float64(r.value))
		}
	}
	return values
}

// at is the value with that many others before it, or NaN past the last.
func (s Sample) at(rank int64) float64 {
	for _, r := range s.distinct() {
		if rank < r.count {
			return float64(r.value)
		}
		rank -= r.count
	}
	return math.NaN()
}

// Quantile interpolates between the two nearest values, as NumPy and R do by default. It is NaN for no values.
// Of 10, 20 and 40, quantile 0.75 has rank 0.75 × 2 = 1.5, and so lies halfway from 20 to 40.
func (s Sample) Quantile(q float64) float64 {
	rank, fraction := math.Modf(q * float64(max(s.N-1, 0)))
	low := s.at(int64(rank))
	if fraction == 0 {
		return low
	}
	high := s.at(int64(rank) + 1)
	return low + fraction*(high-low)
}

// Median is the middle value, or the mean of the middle two.
func (s Sample) Median() float64 { return s.Quantile(0.5) }

// Mean is NaN for no values.
func (s Sample) Mean() float64 { return float64(s.Sum) / float64(s.N) }

// StdDev divides by n-1, and is NaN for fewer than two values.
func (s Sample) StdDev() float64 {
	if s.N < 2 {
		return math.NaN()
	}
	var squares float64
	mean := s.Mean()
	for _, r := range s.distinct() {
		// The conversion stops a fused multiply-add, whose last digit would differ between processors.
		squares += float64(float64(r.count) * math.Pow(float64(r.value)-mean, 2))
	}
	return math.Sqrt(squares / float64(s.N-1))
}
