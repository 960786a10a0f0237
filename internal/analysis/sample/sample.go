// Package sample describes a set of integer measurements exactly, and merges such sets.
package sample

import (
	"math"
	"slices"
)

// Sample holds each distinct value once, with its count, so that many exports' durations stay small.
// The zero value is empty.
type Sample struct {
	runs   []run
	N, Sum int64
}

type run struct{ value, count int64 }

// Of makes a sample, and sorts values on the way.
func Of(values []int64) (s Sample) {
	slices.Sort(values)
	for _, v := range values {
		s.add(run{v, 1})
	}
	return s
}

func (s *Sample) add(r run) {
	s.N, s.Sum = s.N+r.count, s.Sum+r.value*r.count
	if last := len(s.runs) - 1; last >= 0 && s.runs[last].value == r.value {
		s.runs[last].count += r.count
	} else {
		s.runs = append(s.runs, r)
	}
}

// Merge is the sample of the values of both.
func (s Sample) Merge(other Sample) (both Sample) {
	for a, b := s.runs, other.runs; len(a)+len(b) > 0; {
		if len(a) == 0 || len(b) > 0 && b[0].value < a[0].value {
			a, b = b, a
		}
		both.add(a[0])
		a = a[1:]
	}
	return both
}

// Values lists the values in rising order.
func (s Sample) Values() []float64 {
	values := make([]float64, 0, s.N)
	for _, r := range s.runs {
		for range r.count {
			values = append(values, float64(r.value))
		}
	}
	return values
}

func (s Sample) at(rank int64) float64 {
	for _, r := range s.runs {
		if rank -= r.count; rank < 0 {
			return float64(r.value)
		}
	}
	return math.NaN()
}

// Quantile interpolates between the two nearest values, as NumPy and R do by default. It is NaN for no values.
func (s Sample) Quantile(q float64) float64 {
	rank, fraction := math.Modf(q * float64(max(s.N-1, 0)))
	low := s.at(int64(rank))
	if fraction == 0 {
		return low
	}
	return low + fraction*(s.at(int64(rank)+1)-low)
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
	for _, r := range s.runs {
		// The conversion stops a fused multiply-add, whose last digit would differ between processors.
		squares += float64(float64(r.count) * math.Pow(float64(r.value)-mean, 2))
	}
	return math.Sqrt(squares / float64(s.N-1))
}

// Groups gathers values under keys, which it keeps in order of first use.
type Groups[K comparable] struct {
	Keys   []K
	Values [][]int64
	index  map[K]int
}

// Index is the position of a key, which it adds if it is new.
func (g *Groups[K]) Index(key K) int {
	i, known := g.index[key]
	if !known {
		if g.index == nil {
			g.index = map[K]int{}
		}
		i = len(g.Keys)
		g.index[key], g.Keys, g.Values = i, append(g.Keys, key), append(g.Values, nil)
	}
	return i
}

// Add puts a value under a key, and returns the key's position.
func (g *Groups[K]) Add(key K, value int64) int {
	i := g.Index(key)
	g.Values[i] = append(g.Values[i], value)
	return i
}
