// Package interval is the arithmetic of half-open time intervals that every analysis rests on.
//
// A Span is one interval, and a Set a union of them. A Cover is a set made for measuring many times, and a Stream
// forms a union that is too large to hold. Analyses sweep forward through time, so every search starts from where
// the last one ended. A poor hint or cursor costs time, and never changes an answer.
package interval

import "math"

// Span is the interval [Start, End) in nanoseconds.
type Span struct{ Start, End int64 }

// Always contains every time that an event can have.
var Always = Span{math.MinInt64, math.MaxInt64}

// Nothing is the identity of Hull.
var Nothing = Span{math.MaxInt64, math.MinInt64}

// Empty reports whether s holds no nanosecond.
func (s Span) Empty() bool { return s.End <= s.Start }

// Len is the number of nanoseconds in s.
func (s Span) Len() int64 {
	if s.Empty() {
		return 0
	}
	return s.End - s.Start
}

// Clip is the part of s inside o, which may be empty.
func (s Span) Clip(o Span) Span { return Span{max(s.Start, o.Start), min(s.End, o.End)} }

// Hull is the smallest span around s and o.
func (s Span) Hull(o Span) Span { return Span{min(s.Start, o.Start), max(s.End, o.End)} }

// Holds reports whether o lies within s.
func (s Span) Holds(o Span) bool { return s.Start <= o.Start && o.End <= s.End }
