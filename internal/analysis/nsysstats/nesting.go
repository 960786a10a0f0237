package nsysstats

import (
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Nesting is a range's place among the push/pop ranges of its thread and domain.
type Nesting struct{ Parent, Level, Children int32 }

// Nest gives each range's nesting. A start/end range has no parent and no children.
//
// It needs no stack: ranges come in order of start, so a range's parent is the one before it on its thread and
// domain, or else one of that one's ancestors.
func Nest(m *model.Model) []Nesting {
	domainOf, domains := numberDomains(m.Names)
	nesting := model.Filled(m.Ranges.Len(), Nesting{Parent: model.None})
	latest := make([][]int32, len(m.Trace.Threads)) // per thread and domain, the last range so far
	for i := range m.Ranges.Len() {
		r := m.Ranges.At(i)
		if r.StartEnd() {
			continue
		}
		thread := r.Thread()
		if latest[thread] == nil {
			latest[thread] = model.Filled(domains, int32(model.None))
		}
		domain := domainOf[m.NameID(r)]
		parent := latest[thread][domain]
		latest[thread][domain] = int32(i)
		for parent != model.None && !holds(m.Ranges.At(int(parent)), r) {
			parent = nesting[parent].Parent
		}
		if parent != model.None {
			nesting[i] = Nesting{Parent: parent, Level: nesting[parent].Level + 1}
			nesting[parent].Children++
		}
	}
	return nesting
}

// holds reports whether a range is open from the start to the end of one that starts no earlier.
func holds(outer, inner trace.Range) bool { return outer.End >= inner.End && outer.End > inner.Start }

// numberDomains gives each name its domain's number, counting from 0.
func numberDomains(names []trace.Label) (domainOf []int, domains int) {
	domainOf = make([]int, len(names))
	numbers := map[string]int{}
	for i, label := range names {
		number, known := numbers[label.Domain]
		if !known {
			number = len(numbers)
			numbers[label.Domain] = number
		}
		domainOf[i] = number
	}
	return domainOf, len(numbers)
}
