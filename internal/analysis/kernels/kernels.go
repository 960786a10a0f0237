// Package kernels summarises kernels by name, and ties each to its launch.
package kernels

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Options choose the rows. The zero value gives one for each short name.
type Options struct {
	Naming Naming
	// ByRange also tells kernels apart by their innermost owner.
	ByRange bool
	// Name, unless it is nil, keeps only the kernels whose name it matches.
	Name *regexp.Regexp
}

func (o Options) keeps(name string) bool { return o.Name == nil || o.Name.MatchString(name) }

// Config is how a kernel was launched.
type Config struct {
	Grid, Block [3]int64
	Registers   int64
}

// ConfigOf is that of a kernel's shape.
func ConfigOf(shape *trace.Shape) Config {
	return Config{Grid: shape.Grid, Block: shape.Block, Registers: shape.Registers}
}

func (c Config) compare(other Config) int {
	return cmp.Or(
		slices.Compare(c.Grid[:], other.Grid[:]),
		slices.Compare(c.Block[:], other.Block[:]),
		cmp.Compare(c.Registers, other.Registers),
	)
}

// Kernel is the launches of one name, within one range if they are told apart by range.
type Kernel struct {
	Name  string
	Range *trace.Label
	// Delays run from a launch call's start to its kernel's. They lack the kernels without a launch.
	Durations, Delays sample.Sample
	// Configs counts the launches of each.
	Configs map[Config]int64
	// All is the sum of all kernels' durations, of which this one has a share.
	All int64
}

// Usual is the configuration of most launches; of equals, the largest.
func (k *Kernel) Usual() Config {
	var usual Config
	var most int64
	for config, launches := range k.Configs {
		if cmp.Or(cmp.Compare(launches, most), config.compare(usual)) > 0 {
			usual = config
			most = launches
		}
	}
	return usual
}

// Add adds the same kernel's launches in another export. [SetAll] must follow.
func (k *Kernel) Add(other *Kernel) {
	k.Durations = k.Durations.Merge(other.Durations)
	k.Delays = k.Delays.Merge(other.Delays)
	k.Configs = maps.Clone(k.Configs) // a copy of the row may still point at the old
	for config, launches := range other.Configs {
		k.Configs[config] += launches
	}
}

// SetAll gives each kernel the sum of them all.
func SetAll(kernels []Kernel) []Kernel {
	var all int64
	for i := range kernels {
		all += kernels[i].Durations.Sum
	}
	for i := range kernels {
		kernels[i].All = all
	}
	return kernels
}

// Launches lists the selected kernels whose name the options keep, by start.
func Launches(m *model.Model, options Options) []int32 {
	kept := make([]bool, len(m.Trace.Shapes))
	for shape, name := range Names(m.Trace, options.Naming) {
		kept[shape] = options.keeps(name)
	}
	return slices.DeleteFunc(m.SelectedOps(trace.Kernel), func(op int32) bool { return !kept[m.Trace.Ops[op].Shape] })
}

// Summarise groups the selected kernels, the largest total first.
func Summarise(m *model.Model, options Options) []Kernel {
	t := m.Trace
	g := &grouper{
		names:    Names(t, options.Naming),
		variants: map[variant]*tally{},
		recent:   make([]*tally, len(t.Shapes)),
	}
	owner := func(int) int32 { return model.None }
	if options.ByRange {
		owner = m.Owners()
	}
	for i := range t.Ops {
		op := &t.Ops[i]
		if op.Kind != trace.Kernel || !m.OpSelected(i) {
			continue
		}
		group := g.count(variant{op.Shape, m.Label(owner(i))})
		g.durations.Values[group] = append(g.durations.Values[group], op.End-op.Start)
		if op.Launch != model.None {
			g.delays[group] = append(g.delays[group], max(op.Start-t.Calls[op.Launch].Start, 0))
		}
	}
	all := SetAll(g.kernels(t))
	slices.SortStableFunc(all, func(a, b Kernel) int {
		return cmp.Or(cmp.Compare(b.Durations.Sum, a.Durations.Sum), cmp.Compare(a.Name, b.Name))
	})
	return slices.DeleteFunc(all, func(k Kernel) bool { return !options.keeps(k.Name) })
}

// key is what the rows differ in.
type key struct {
	name  string
	label *trace.Label
}

// variant is the part of a row that has one shape, and so one configuration.
type variant struct {
	shape int32
	label *trace.Label
}

type tally struct {
	variant
	group    int
	launches int64
}

type grouper struct {
	names     []string // per shape
	durations sample.Groups[key]
	delays    [][]int64 // per group
	variants  map[variant]*tally
	// recent has each shape's last variant, which mostly spares the map.
	recent []*tally
}

// count notes one launch, and returns its group.
func (g *grouper) count(v variant) int {
	found := g.recent[v.shape]
	if found == nil || found.variant != v {
		found = g.lookUp(v)
		g.recent[v.shape] = found
	}
	found.launches++
	return found.group
}

func (g *grouper) lookUp(v variant) *tally {
	if g.variants[v] == nil {
		group := g.durations.Index(key{g.names[v.shape], v.label})
		if group == len(g.delays) {
			g.delays = append(g.delays, nil)
		}
		g.variants[v] = &tally{variant: v, group: group}
	}
	return g.variants[v]
}

func (g *grouper) kernels(t *trace.Trace) []Kernel {
	all := make([]Kernel, len(g.durations.Keys))
	parallel.Each(len(all), func(i int) {
		all[i] = Kernel{
			Name:      g.durations.Keys[i].name,
			Range:     g.durations.Keys[i].label,
			Durations: sample.Of(g.durations.Values[i]),
			Delays:    sample.Of(g.delays[i]),
			Configs:   map[Config]int64{},
		}
	})
	for _, v := range g.variants {
		all[v.group].Configs[ConfigOf(&t.Shapes[v.shape])] += v.launches
	}
	return all
}
