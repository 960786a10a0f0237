package replay

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// This file says where a path lies. It is for the path of a replay without changes.

// InRange is the part of a path of which one range is the innermost. A nil Range is the part in none.
type InRange struct {
	Range  *trace.Label
	Time   int64
	ByKind Times
}

// ByRange gives an op's time, and the latency before it, to its owner. The largest comes first.
func (p *Path) ByRange(models []*model.Model) []InRange {
	type key struct {
		label   trace.Label
		inRange bool
	}
	rows := map[key]*InRange{}
	for export, m := range models {
		byName := make([]*InRange, len(m.Names)+1) // the last is for no range
		add := func(owner int32, kind Kind, length int64) {
			name := int32(len(m.Names))
			if owner != model.None {
				name = m.NameID(m.Ranges.At(int(owner)))
			}
			if byName[name] == nil {
				k := key{}
				if owner != model.None {
					k = key{m.Names[name], true}
				}
				rows[k] = cmp.Or(rows[k], &InRange{Range: m.Label(owner)})
				byName[name] = rows[k]
			}
			byName[name].Time += length
			byName[name].ByKind[kind] += length
		}
		ownerOf := m.Owners()
		sweep := model.NewSweep(m)
		for _, s := range p.Stretches {
			switch {
			case int(s.Export) != export:
			case s.OnGPU:
				add(ownerOf(int(s.Of)), s.Kind, s.Len())
			default:
				sweep.Divide(s.Of, s.Span, func(part interval.Span, owner int32) { add(owner, s.Kind, part.Len()) })
			}
		}
	}
	var all []InRange
	for _, k := range slices.SortedFunc(maps.Keys(rows), func(a, b key) int {
		return cmp.Or(cmp.Compare(rows[b].Time, rows[a].Time), cmp.Compare(a.label.String(), b.label.String()))
	}) {
		all = append(all, *rows[k])
	}
	return all
}

// InKernel is the part of a path that one kernel takes, and the Total of its selected launches.
type InKernel struct {
	Kernel symbol.Kernel
	Name   string
	Time   int64
	Total  int64
}

// ByKernel lists the kernels that are on the path, the largest first. Those with one name make one row.
func (p *Path) ByKernel(models []*model.Model, naming symbol.Naming) []InKernel {
	onPath := make([][]int64, len(models))
	for export, m := range models {
		onPath[export] = make([]int64, len(m.Trace.Shapes))
	}
	for _, s := range p.Stretches {
		if s.OnGPU && (s.Kind == Kernel || s.Kind == Communication) {
			onPath[s.Export][models[s.Export].Trace.Ops[s.Of].Shape] += s.Len()
		}
	}
	var all []InKernel
	var kernels []symbol.Kernel
	for export, m := range models {
		totals := make([]int64, len(m.Trace.Shapes))
		for i := range m.Trace.Ops {
			if op := &m.Trace.Ops[i]; op.Kind == trace.Kernel && m.OpSelected(i) {
				totals[op.Shape] += op.End - op.Start
			}
		}
		for shape, total := range totals {
			kernel := symbol.Of(&m.Trace.Shapes[shape])
			all = append(all, InKernel{Kernel: kernel, Time: onPath[export][shape], Total: total})
			kernels = append(kernels, kernel)
		}
	}
	var rows []InKernel
	indexOf := map[string]int{}
	for i, name := range symbol.NamesOf(kernels, naming) {
		if _, known := indexOf[name]; !known {
			indexOf[name] = len(rows)
			rows = append(rows, InKernel{Kernel: kernels[i], Name: name})
		}
		rows[indexOf[name]].Time += all[i].Time
		rows[indexOf[name]].Total += all[i].Total
	}
	slices.SortStableFunc(rows, func(a, b InKernel) int { return cmp.Compare(b.Time, a.Time) })
	return slices.DeleteFunc(rows, func(k InKernel) bool { return k.Time == 0 })
}

// InProcess is the part of a path in one process, and the part of that in which other ranks waited for it.
type InProcess struct {
	Process
	Time, Awaited int64
}

// ByProcess has the largest first.
func (p *Path) ByProcess(models []*model.Model) []InProcess {
	times := make([][]int64, len(models))
	for export, m := range models {
		times[export] = make([]int64, len(m.Trace.Processes))
	}
	for _, s := range p.Stretches {
		times[s.Export][processOf(models[s.Export], s.OnGPU, s.Of)] += s.Len()
	}
	var rows []InProcess
	for export := range times {
		for index, time := range times[export] {
			if process := (Process{uint16(export), int32(index)}); time > 0 {
				rows = append(rows, InProcess{process, time, p.Awaited[process]})
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b InProcess) int { return cmp.Compare(b.Time, a.Time) })
	return rows
}

// Resource is a group of kinds: something that can bind a run.
type Resource uint8

// The resources.
const (
	TheGPU Resource = iota
	Copies
	TheHost
	Network
	Pauses

	ResourceCount = iota
)

// Resource is the group that a kind is in.
func (k Kind) Resource() Resource {
	switch k {
	case Kernel, WholeGraph, Memset:
		return TheGPU
	case Copy:
		return Copies
	case Host, Launch, API:
		return TheHost
	case Communication:
		return Network
	}
	return Pauses
}

func (r Resource) String() string {
	return [...]string{TheGPU: "gpu", Copies: "copies", TheHost: "host", Network: "communication", Pauses: "latency"}[r]
}

// Times has the nanoseconds of each kind.
type Times [KindCount]int64

// Sum adds them all.
func (t *Times) Sum() (sum int64) {
	for _, time := range t {
		sum += time
	}
	return sum
}

// Of adds those of a resource.
func (t *Times) Of(r Resource) (sum int64) {
	for kind, time := range t {
		if Kind(kind).Resource() == r {
			sum += time
		}
	}
	return sum
}

// Ranked lists the resources, the one with the most time first.
func (t *Times) Ranked() []Resource {
	ranked := []Resource{TheGPU, Copies, TheHost, Network, Pauses}
	slices.SortStableFunc(ranked, func(a, b Resource) int { return cmp.Compare(t.Of(b), t.Of(a)) })
	return ranked
}

// During takes a span for each export, and gives the part of the path that lies in those.
func (p *Path) During(spans []interval.Span) (times Times) {
	for _, s := range p.Stretches {
		if part := s.Clip(spans[s.Export]); !part.Empty() {
			times[s.Kind] += part.Len()
		}
	}
	return times
}

// In gives the stretches of one export, and makes one of those of a Kind that follow each other without a gap.
// Of and OnGPU are then those of the first.
func (p *Path) In(export int) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		var joined Stretch
		for _, s := range p.Stretches {
			switch {
			case int(s.Export) != export:
			case !joined.Empty() && s.Kind == joined.Kind && s.Start == joined.End:
				joined.End = s.End
			case joined.Empty() || yield(joined):
				joined = s
			default:
				return
			}
		}
		if !joined.Empty() {
			yield(joined)
		}
	}
}
