package loop

import (
	"math"

	"github.com/nsysq/nsysq/internal/framework"
)

// Likeness is what tells whether the loops of two captures are the same one. It holds nothing of the trace.
type Likeness struct {
	Mark
	// Kernels is as in [Loop], and Steps is the most in a track.
	Kernels float64
	Steps   int
	// Threads is [Loop.SideBySide].
	Threads int
}

// Likeness describes the loop.
func (l *Loop) Likeness() Likeness {
	likeness := Likeness{Mark: l.Mark, Kernels: l.Kernels, Threads: l.SideBySide()}
	for _, track := range l.Tracks {
		likeness.Steps = max(likeness.Steps, len(track.Steps))
	}
	return likeness
}

// SameMark reports whether the same range or kernel starts both, apart from digits.
func (a Likeness) SameMark(b Likeness) bool {
	bare := func(l Likeness) string { return string(framework.MaskNumbers([]byte(l.Label.String()))) }
	return a.Kind == b.Kind && bare(a) == bare(b)
}

// IsOtherLevel reports whether one loop looks like an inner loop of the other: it has many times the steps, and
// each has a fraction of the kernels. That happens when one capture has too few steps to show its outer loop.
// Fusing kernels does not look like that, and nor does a longer run.
func (a Likeness) IsOtherLevel(b Likeness) bool {
	const many = 2
	isInner := func(inner, outer Likeness) bool {
		return inner.Steps >= many*outer.Steps && many*inner.Kernels <= outer.Kernels
	}
	named := a.Kind == OfRange && a.SameMark(b)
	return !named && (isInner(a, b) || isInner(b, a))
}

// SameWork reports whether their steps have about as many kernels. It is true where that is unknown.
func (a Likeness) SameWork(b Likeness) bool {
	return math.IsNaN(a.Kernels+b.Kernels) || aboutAsLong(a.Kernels, b.Kernels)
}

// Resembles reports whether two loops can be points of one curve. Ranges must have one name. A library may pick
// other kernels for another size, so for those it is enough that the rounds are about as long.
func (a Likeness) Resembles(b Likeness) bool {
	if a.Kind == OfRange || b.Kind == OfRange {
		return a.SameMark(b)
	}
	return !a.IsOtherLevel(b) && (a.SameMark(b) || aboutAsLong(a.Kernels, b.Kernels))
}
