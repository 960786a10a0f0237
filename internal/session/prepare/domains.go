package prepare

import (
	"maps"
	"slices"

	"github.com/nsysq/nsysq/trace"
)

// Domains lists those in which a trace has a range or a mark.
func Domains(t *trace.Trace) []string {
	seen := map[string]bool{}
	for _, label := range t.Labels {
		seen[label.Domain] = true
	}
	for i := range t.Marks {
		seen[t.Marks[i].Label.Domain] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// DropDomains changes a trace as if the program had made no range or mark in them. MPI calls stay.
func DropDomains(t *trace.Trace, domains []string) {
	dropped := make([]bool, len(t.Labels))
	for i, label := range t.Labels {
		dropped[i] = slices.Contains(domains, label.Domain)
	}
	all := t.RangeList().Slice()
	ranges := all[:0]
	var annotations []trace.RangeAnnotation
	rest := t.Annotations
	for i, r := range all {
		isAnnotated := len(rest) > 0 && int(rest[0].Range) == i
		if isAnnotated && !dropped[r.Label] {
			annotations = append(annotations, trace.RangeAnnotation{Range: int32(len(ranges)), Annotation: rest[0].Annotation})
		}
		if isAnnotated {
			rest = rest[1:]
		}
		if !dropped[r.Label] {
			ranges = append(ranges, r)
		}
	}
	t.Ranges = ranges
	t.PackedRanges = nil
	t.Annotations = annotations
	t.Marks = slices.DeleteFunc(t.Marks, func(m trace.Mark) bool { return slices.Contains(domains, m.Label.Domain) })
}
