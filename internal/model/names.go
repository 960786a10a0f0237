package model

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/trace"
)

// Rename replaces each range name that Pattern matches by Name, in which $1 is the first group.
type Rename struct {
	Pattern *regexp.Regexp
	Name    string
}

// rename gives the distinct final labels and, unless they are the same, the index among them of each label.
func rename(labels []trace.Label, fold func([]byte) []byte, renames []Rename) (names []trace.Label, nameOf []int32) {
	if fold == nil && len(renames) == 0 {
		return labels, nil
	}
	index := map[trace.Label]int32{}
	for _, label := range labels {
		if fold != nil {
			label.Name = string(fold([]byte(label.Name)))
		}
		label.Name = applyFirst(renames, label.Name)
		id, known := index[label]
		if !known {
			id = int32(len(names))
			index[label] = id
			names = append(names, label)
		}
		nameOf = append(nameOf, id)
	}
	return names, nameOf
}

func applyFirst(renames []Rename, name string) string {
	for _, r := range renames {
		if match := r.Pattern.FindStringSubmatchIndex(name); match != nil {
			return string(r.Pattern.ExpandString(nil, r.Name, name, match))
		}
	}
	return name
}

// NameID is the index in Names of a range's name.
func (f *Facts) NameID(r trace.Range) int32 {
	if f.nameOf == nil {
		return r.Label
	}
	return f.nameOf[r.Label]
}

// Label is the name of the range with that index, or nil for None.
func (m *Model) Label(index int32) *trace.Label {
	if index == None {
		return nil
	}
	return &m.Names[m.NameID(m.Ranges.At(int(index)))]
}

// Instances lists the ranges with that name.
func (m *Model) Instances(name int32) []int32 {
	var instances []int32
	for i := range m.Ranges.Len() {
		if m.NameID(m.Ranges.At(i)) == name {
			instances = append(instances, int32(i))
		}
	}
	return instances
}

// InstancesWhere lists, for each name, the ranges that keep accepts.
func (m *Model) InstancesWhere(keep func(r trace.Range) bool) [][]int32 {
	byName := make([][]int32, len(m.Names))
	for i := range m.Ranges.Len() {
		if r := m.Ranges.At(i); keep(r) {
			byName[m.NameID(r)] = append(byName[m.NameID(r)], int32(i))
		}
	}
	return byName
}

// Counts gives the number of ranges with each name. The result is shared, and must not be changed.
func (m *Model) Counts() []int { return countsOf(m) }

var countsOf = PerSelection(countRanges)

func countRanges(m *Model) []int {
	counts := make([]int, len(m.Names))
	for i := range m.Ranges.Len() {
		counts[m.NameID(m.Ranges.At(i))]++
	}
	return counts
}

// RangeError says that a text names no range, or several.
type RangeError struct {
	Text string
	// Ambiguous are the ranges that have the text as their bare name, if those are several.
	Ambiguous []trace.Label
	// Others are the ranges that do not, or the first mostOthers of them.
	Others []trace.Label
}

// mostOthers bounds the search for the name that the user meant.
const mostOthers = 100_000

func (e *RangeError) Error() string { return fmt.Sprintf("no single range %q", e.Text) }

// Find resolves "name" or "domain:name" to a name that has an instance, or gives a [*RangeError].
// A bare name means the default domain if it is there, and else the only domain that has it.
func (m *Model) Find(text string) (int32, error) {
	qualified := int32(None)
	bare := int32(None)
	failure := &RangeError{Text: text}
	for id, count := range m.Counts() {
		label := m.Names[id]
		switch {
		case count == 0:
		case label.Domain == "" && label.Name == text:
			return int32(id), nil
		case label.Domain+":"+label.Name == text:
			qualified = int32(id)
		case label.Name == text:
			bare = int32(id)
			failure.Ambiguous = append(failure.Ambiguous, label)
		case len(failure.Others) < mostOthers:
			failure.Others = append(failure.Others, label)
		}
	}
	if qualified != None {
		return qualified, nil
	}
	if len(failure.Ambiguous) == 1 {
		return bare, nil
	}
	return None, failure
}

// Family is some names that can be taken for one.
type Family struct {
	Label trace.Label
	Names []int32
}

// Merging is the model in which the ranges of each family have its label, and the index of its first name.
func (m *Model) Merging(families []Family) *Model {
	if len(families) == 0 {
		return m
	}
	f := *m.Facts
	f.Names = slices.Clone(m.Names)
	mergedInto := map[int32]int32{}
	for _, family := range families {
		f.Names[family.Names[0]] = family.Label
		for _, name := range family.Names {
			mergedInto[name] = family.Names[0]
		}
	}
	f.nameOf = make([]int32, len(m.Trace.Labels))
	for label := range f.nameOf {
		f.nameOf[label] = m.NameID(trace.Range{Label: int32(label)})
		if first, merged := mergedInto[f.nameOf[label]]; merged {
			f.nameOf[label] = first
		}
	}
	return m.withFacts(&f)
}

// Marked is the model as if the program had marked just these ranges, under scope Process.
// They are in order of start, and have the label 0.
func (m *Model) Marked(label trace.Label, ranges []trace.Range) *Model {
	f := *m.Facts
	f.Scope = Process
	f.Names = []trace.Label{label}
	f.nameOf = nil
	n := m.withFacts(&f)
	n.Ranges = trace.NewRangeList(ranges)
	n.cut = nil
	n.inTrace = Filled(len(ranges), int32(None))
	return n
}

// Relaunched is the model with all ranges, as if each op had been launched at its point.
// It selects the ops whose point has a thread.
func (f *Facts) Relaunched(points []Point) *Model {
	moved := *f
	moved.moved = points
	moved.derived = new(memo)
	m := moved.Unselected()
	m.Narrowed = true
	m.opOut = make([]bool, len(points))
	for op, point := range points {
		m.opOut[op] = point.Thread == None
	}
	return m
}

func (m *Model) withFacts(f *Facts) *Model {
	n := *m
	n.Facts = f
	n.selected = &selectionMemo{of: &n}
	return &n
}
