package kernels

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
)

// Portion is a class as a whole.
type Portion struct {
	// Kind has a precision and cores only if those hold for nearly all of the time.
	classes.Kind
	Time int64
}

// Mix adds up rows by class, which have the largest first, and keeps that order.
func Mix(rows []Kernel) []Portion {
	const nearlyAll = 0.99
	totals := map[string]int64{}
	for i := range rows {
		totals[rows[i].Key.Kind.Class] += rows[i].Durations.Sum
	}
	var mix []Portion
	for i := range rows {
		kind := rows[i].Key.Kind
		total, isNew := totals[kind.Class]
		if !isNew {
			continue
		}
		delete(totals, kind.Class)
		if float64(rows[i].Durations.Sum) < nearlyAll*float64(total) {
			kind = classes.Kind{Class: kind.Class}
		}
		mix = append(mix, Portion{kind, total})
	}
	slices.SortStableFunc(mix, func(a, b Portion) int { return cmp.Compare(b.Time, a.Time) })
	return mix
}
