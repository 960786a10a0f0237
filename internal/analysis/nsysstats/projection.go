package nsysstats

import (
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// RangeKernels sums, for each range and thread, the kernels that the thread launched inside it.
func RangeKernels(m *model.Model) []Sum {
	t := m.Trace
	launched, times := make([][]int32, len(t.Threads)), make([][]int64, len(t.Threads))
	for _, i := range m.SelectedOps(trace.Kernel) {
		if at := m.Launch(int(i)); at.Thread != model.None {
			launched[at.Thread] = append(launched[at.Thread], i)
		}
	}
	for thread, ops := range launched {
		order.Stable(ops, func(a, b *int32) bool { return t.Ops[*a].Launch < t.Ops[*b].Launch })
		for _, i := range ops {
			times[thread] = append(times[thread], m.Launch(int(i)).Time)
		}
	}
	type variant struct {
		name, thread, shape int32
		startEnd            bool
	}
	var groups sample.Groups[Key]
	var sums []Sum
	var lastRange []int
	groupOf, cursors := map[variant]int{}, make([]int, len(t.Threads))
	for i := range m.Ranges {
		r := &m.Ranges[i]
		thread := r.Thread()
		cursors[thread] = interval.Seek(times[thread], cursors[thread], r.Start)
		for k := cursors[thread]; k < len(times[thread]) && times[thread][k] < r.End && !r.ClosedElsewhere(); k++ {
			op := &t.Ops[launched[thread][k]]
			v := variant{m.NameID(r), thread, op.Shape, r.StartEnd()}
			group, known := groupOf[v]
			if !known {
				group = groups.Index(Key{RangeName(m.Names[v.name]), Style(r), t.Shapes[op.Shape].FullName, thread})
				if groupOf[v] = group; group == len(sums) {
					sums, lastRange = append(sums, Sum{}), append(lastRange, model.None)
				}
			}
			if groups.Values[group] = append(groups.Values[group], op.End-op.Start); lastRange[group] != i {
				sums[group].Instances, lastRange[group] = sums[group].Instances+1, i
			}
		}
	}
	return finish(&groups, sums)
}

// Nesting is a range's place among the push/pop ranges of its thread and domain.
type Nesting struct{ Parent, Level, Children int32 }

// Nest gives each range's nesting. A start/end range has no parent and no children.
func Nest(m *model.Model) []Nesting {
	domainOf, domains := make([]int, len(m.Names)), map[string]int{}
	for i, label := range m.Names {
		if _, known := domains[label.Domain]; !known {
			domains[label.Domain] = len(domains)
		}
		domainOf[i] = domains[label.Domain]
	}
	nesting, tops := make([]Nesting, len(m.Ranges)), make([][]int32, len(m.Trace.Threads))
	for i := range m.Ranges {
		r := &m.Ranges[i]
		if nesting[i].Parent = model.None; r.StartEnd() {
			continue
		}
		if tops[r.Thread()] == nil {
			tops[r.Thread()] = make([]int32, len(domains))
		}
		top := &tops[r.Thread()][domainOf[m.NameID(r)]] // 1 more than the index of the last range
		parent := *top - 1
		for parent != model.None && (m.Ranges[parent].End < r.End || m.Ranges[parent].End <= r.Start) {
			parent = nesting[parent].Parent
		}
		if *top = int32(i) + 1; parent != model.None {
			nesting[i] = Nesting{Parent: parent, Level: nesting[parent].Level + 1}
			nesting[parent].Children++
		}
	}
	return nesting
}

// Projection is where a range's ops ran.
type Projection struct {
	interval.Span
	Range, Ops int32
}

// Project visits the ranges that own an op and close on their own thread.
func Project(m *model.Model, visit func(Projection)) {
	meter := meter.New(m)
	for i := range m.Ranges {
		if in := meter.Instance(i); in.Ops > 0 && !m.Ranges[i].ClosedElsewhere() {
			visit(Projection{in.Extent, int32(i), int32(in.Ops)})
		}
	}
}

// Projections sums the projections by name and style.
func Projections(m *model.Model) (sums []Sum) {
	groups, nesting := newRangeGroups(m), Nest(m)
	Project(m, func(p Projection) {
		r := &m.Ranges[p.Range]
		group := groups.add(r, p.Len())
		if group == len(sums) {
			sums = append(sums, Sum{})
		}
		s := &sums[group]
		s.RangeTime, s.Ops = s.RangeTime+r.End-r.Start, s.Ops+int64(p.Ops)
		s.Levels, s.Children = s.Levels+int64(nesting[p.Range].Level), s.Children+int64(nesting[p.Range].Children)
	})
	return finish(&groups.Groups, sums)
}
