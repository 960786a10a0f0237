package model

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/trace"
)

func (m *Model) indexInTrace(index int) int32 {
	if m.inTrace == nil {
		return int32(index)
	}
	return m.inTrace[index]
}

// Annotation is that of the range with an index. It is empty unless the trace has [trace.Annotations].
func (m *Model) Annotation(index int) trace.Annotation {
	all := m.Trace.Annotations
	at, found := slices.BinarySearchFunc(all, m.indexInTrace(index), func(a trace.RangeAnnotation, index int32) int {
		return cmp.Compare(a.Range, index)
	})
	if !found {
		return trace.Annotation{}
	}
	return all[at].Annotation
}

// SelectedMarks lists those inside the selection, in order.
func (m *Model) SelectedMarks() []*trace.Mark {
	var marks []*trace.Mark
	for i := range m.Trace.Marks {
		if mark := &m.Trace.Marks[i]; m.launching[mark.Thread].Contains(mark.Time) {
			marks = append(marks, mark)
		}
	}
	return marks
}
