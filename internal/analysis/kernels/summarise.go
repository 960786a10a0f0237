package kernels

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// Summarise groups the selected kernels, the largest total first.
func Summarise(m *model.Model, options Options) []Kernel {
	t := m.Trace
	g := &grouper{
		Options:  options,
		trace:    t,
		names:    symbol.Names(t, options.Naming),
		readings: classes.OfShapes(t, options.Classes),
		variants: map[variant]*tally{},
		recent:   make([]*tally, len(t.Shapes)),
	}
	kept := Kept(t, options.Name, g.names)
	owner := func(int) int32 { return model.None }
	if options.ByRange {
		owner = m.Owners()
	}
	eachKernel := func(visit func(*trace.Op, *tally)) (all int64) {
		for i := range t.Ops {
			op := &t.Ops[i]
			if op.Kind != trace.Kernel || !m.OpSelected(i) {
				continue
			}
			all += op.End - op.Start
			if kept[op.Shape] {
				visit(op, g.tallyOf(variant{op.Shape, op.GPU, m.Label(owner(i))}))
			}
		}
		return all
	}
	// Counting first takes a quarter of the memory that growing the lists of values would.
	all := eachKernel(func(op *trace.Op, own *tally) {
		own.launches++
		own.total += op.End - op.Start
	})
	g.makeRoom()
	eachKernel(g.addValues)
	rows := g.rows(all)
	slices.SortStableFunc(rows, func(a, b Kernel) int {
		return cmp.Or(cmp.Compare(b.Durations.Sum, a.Durations.Sum), cmp.Compare(a.Name, b.Name))
	})
	return rows
}

// rowKey is what the rows differ in.
type rowKey struct {
	Key
	label *trace.Label
}

// variant is the part of a row that has one shape and GPU, and so one setting.
type variant struct {
	shape, gpu int32
	label      *trace.Label
}

type tally struct {
	variant
	group           int
	launches, total int64
}

type grouper struct {
	Options
	trace *trace.Trace
	// These have an entry per shape.
	names    []string
	readings []classes.Reading

	durations sample.Groups[rowKey]
	delays    [][]int64 // per group
	variants  map[variant]*tally
	// recent has each shape's last variant, which mostly spares the map.
	recent []*tally
}

func (g *grouper) tallyOf(v variant) *tally {
	if recent := g.recent[v.shape]; recent != nil && recent.variant == v {
		return recent
	}
	if g.variants[v] == nil {
		g.variants[v] = &tally{variant: v, group: g.durations.Index(rowKey{g.keyOf(v.shape), v.label})}
	}
	g.recent[v.shape] = g.variants[v]
	return g.variants[v]
}

func (g *grouper) makeRoom() {
	sizes := make([]int, len(g.durations.Keys))
	for _, v := range g.variants {
		sizes[v.group] += int(v.launches)
	}
	for group, size := range sizes {
		g.durations.Values[group] = make([]int64, 0, size)
		g.delays = append(g.delays, make([]int64, 0, size))
	}
}

func (g *grouper) addValues(op *trace.Op, own *tally) {
	group := own.group
	g.durations.Values[group] = append(g.durations.Values[group], op.End-op.Start)
	if op.Launch != model.None {
		g.delays[group] = append(g.delays[group], max(op.Start-g.trace.Calls[op.Launch].Start, 0))
	}
}

func (g *grouper) keyOf(shape int32) Key {
	switch {
	case g.ByClass:
		return Key{Kind: g.readings[shape].Kind}
	case g.Naming == symbol.Distinct:
		return Key{Kernel: symbol.Of(&g.trace.Shapes[shape])}
	}
	return Key{Name: g.names[shape]}
}

func (g *grouper) rows(all int64) []Kernel {
	rows := make([]Kernel, len(g.durations.Keys))
	parallel.Each(len(rows), func(i int) {
		rows[i] = Kernel{
			Key:       g.durations.Keys[i].Key,
			Range:     g.durations.Keys[i].label,
			Durations: sample.Of(g.durations.Values[i]),
			Delays:    sample.Of(g.delays[i]),
			Settings:  map[Setting]int64{},
			Members:   map[symbol.Kernel]Member{},
			All:       all,
			options:   g.Options,
		}
	})
	for _, v := range g.variants {
		row := &rows[v.group]
		shape := &g.trace.Shapes[v.shape]
		kernel := symbol.Of(shape)
		row.Settings[settingOf(shape, &g.trace.GPUs[v.gpu])] += v.launches
		row.Members[kernel] = Member{g.readings[v.shape], g.names[v.shape], row.Members[kernel].Total + v.total}
	}
	for i := range rows {
		rows[i].Name = rows[i].Members[rows[i].Costliest()].Name
	}
	return rows
}
