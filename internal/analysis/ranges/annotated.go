package ranges

import (
	"slices"

	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Split says what tells the instances of a name apart.
type Split struct{ Payload, Category bool }

// of blanks the rest of an annotation.
func (s Split) of(a trace.Annotation) trace.Annotation {
	var kept trace.Annotation
	if s.Payload {
		kept.Payload = a.Payload
	}
	if s.Category {
		kept.Category = a.Category
		kept.CategoryName = a.CategoryName
	}
	return kept
}

// Applies reports whether any range of a trace has what it splits by.
func (s Split) Applies(t *trace.Trace) bool {
	return slices.ContainsFunc(t.Annotations, func(a trace.RangeAnnotation) bool {
		return s.of(a.Annotation) != trace.Annotation{}
	})
}

// Annotated is the cost of the instances that have one name and annotation.
type Annotated struct {
	Range
	trace.Annotation
}

// ByAnnotation is [ByName] with a row for each payload or category. It needs a trace with [trace.Annotations].
func ByAnnotation(m *model.Model, filter Filter, split Split) ([]Annotated, Report) {
	type key struct {
		name int32
		trace.Annotation
	}
	var keys []key
	rowOf := map[key]int32{}
	rows := meter.Rows{Of: make([]int32, m.Ranges.Len())}
	for i := range m.Ranges.Len() {
		k := key{m.NameID(m.Ranges.At(i)), split.of(m.Annotation(i))}
		if _, known := rowOf[k]; !known {
			rowOf[k] = int32(len(keys))
			keys = append(keys, k)
		}
		rows.Of[i] = rowOf[k]
	}
	rows.Count = len(keys)
	costs, report := measure(m, rows, func(row int) trace.Label { return m.Names[keys[row].name] })
	var annotated []Annotated
	for row, cost := range costs {
		if filter.Keeps(cost.Label) {
			annotated = append(annotated, Annotated{cost, keys[row].Annotation})
		}
	}
	slices.SortStableFunc(annotated, func(a, b Annotated) int { return compareCost(costOf(&a.Range), costOf(&b.Range)) })
	return annotated, report
}
