// Package nsysstats computes the rows of the reports of `nsys stats`, from their public descriptions.
// Their totals are plain sums, in which nesting and overlap count twice.
package nsysstats

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Key is what a summary's rows differ in. Each report uses some of it.
type Key struct {
	Name, Style, Kernel string
	Thread              int32
}

// Sum is a row of a summary.
type Sum struct {
	Key
	sample.Sample
	// All is the total of all rows.
	All int64
	// These are for the reports by range.
	Instances, RangeTime, Ops, Levels, Children int64
}

// finish completes the rows, of which sums may hold some fields already, and sorts them.
func finish(groups *sample.Groups[Key], sums []Sum) []Sum {
	sums = append(sums, make([]Sum, len(groups.Keys)-len(sums))...)
	parallel.Each(len(sums), func(i int) { sums[i].Key, sums[i].Sample = groups.Keys[i], sample.Of(groups.Values[i]) })
	sums = slices.DeleteFunc(sums, func(s Sum) bool { return s.N == 0 })
	var all int64
	for i := range sums {
		all += sums[i].Sum
	}
	for i := range sums {
		sums[i].All = all
	}
	slices.SortFunc(sums, func(a, b Sum) int {
		if a.Sum != b.Sum {
			return cmp.Compare(b.Sum, a.Sum)
		}
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Style, b.Style), cmp.Compare(a.Thread, b.Thread), cmp.Compare(a.Kernel, b.Kernel))
	})
	return sums
}

var fourDigitVersion = regexp.MustCompile(`_v\d{4}$`)

// CallName is a call's name as these reports show it.
func CallName(name string) string { return fourDigitVersion.ReplaceAllString(name, "") }

// Calls sums the CUDA or the OS calls by name.
func Calls(m *model.Model, calls []trace.Call) []Sum {
	var groups sample.Groups[Key]
	var groupOf []int
	for _, name := range m.Trace.CallNames {
		groupOf = append(groupOf, groups.Index(Key{Name: CallName(name)}))
	}
	for i := range calls {
		if c := &calls[i]; m.CallSelected(c) {
			groups.Values[groupOf[c.Name]] = append(groups.Values[groupOf[c.Name]], c.End-c.Start)
		}
	}
	return finish(&groups, nil)
}

// Ops sums the durations, or with sizes the bytes, of some kinds of op by their full names.
func Ops(m *model.Model, sizes bool, kinds ...trace.OpKind) []Sum {
	t := m.Trace
	var groups sample.Groups[Key]
	var groupOf []int
	for _, shape := range t.Shapes {
		groupOf = append(groupOf, groups.Index(Key{Name: shape.FullName}))
	}
	for _, i := range m.SelectedOps(kinds...) {
		op := &t.Ops[i]
		value := op.End - op.Start
		if sizes {
			value = t.Shapes[op.Shape].Bytes
		}
		if value >= 0 {
			groups.Values[groupOf[op.Shape]] = append(groups.Values[groupOf[op.Shape]], value)
		}
	}
	return finish(&groups, nil)
}

// Style is "PushPop" or "StartEnd".
func Style(r *trace.Range) string {
	if r.StartEnd() {
		return "StartEnd"
	}
	return "PushPop"
}

// RangeName reads "domain:name", or ":name".
func RangeName(l trace.Label) string { return l.Domain + ":" + l.Name }

// rangeGroups gathers values by a range's name and style.
type rangeGroups struct {
	sample.Groups[Key]
	model *model.Model
	known []int32 // per name and style, 1 more than the group's position
}

func newRangeGroups(m *model.Model) *rangeGroups {
	return &rangeGroups{model: m, known: make([]int32, 2*len(m.Names))}
}

func (g *rangeGroups) add(r *trace.Range, value int64) int {
	slot := &g.known[2*g.model.NameID(r)]
	if r.StartEnd() {
		slot = &g.known[2*g.model.NameID(r)+1]
	}
	if *slot == 0 {
		g.Keys, g.Values = append(g.Keys, Key{Name: RangeName(g.model.Names[g.model.NameID(r)]), Style: Style(r)}), append(g.Values, nil)
		*slot = int32(len(g.Keys))
	}
	g.Values[*slot-1] = append(g.Values[*slot-1], value)
	return int(*slot - 1)
}

// Ranges sums the ranges' durations by name and style.
func Ranges(m *model.Model) []Sum {
	groups := newRangeGroups(m)
	for i := range m.Ranges {
		groups.add(&m.Ranges[i], m.Ranges[i].End-m.Ranges[i].Start)
	}
	return finish(&groups.Groups, nil)
}
