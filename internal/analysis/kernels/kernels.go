// Package kernels summarises kernels by name or by class, and says how well each fills its GPU.
package kernels

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// Options choose the rows. The zero value gives one for each short name.
type Options struct {
	Naming symbol.Naming
	// ByClass gives a row to each class, precision and use of tensor cores, in place of each name.
	ByClass bool
	// ByRange also tells kernels apart by their innermost owner.
	ByRange bool
	// Name, unless it is nil, keeps only the kernels of which it matches the short, the full or the chosen name.
	Name    *regexp.Regexp
	Classes []classes.Override
}

// Kept says of each shape whether a pattern, which may be nil, matches one of its names or the given one.
func Kept(t *trace.Trace, pattern *regexp.Regexp, names []string) []bool {
	kept := make([]bool, len(t.Shapes))
	for i := range t.Shapes {
		own := []string{names[i], t.Shapes[i].Name, t.Shapes[i].FullName}
		kept[i] = pattern == nil || slices.ContainsFunc(own, pattern.MatchString)
	}
	return kept
}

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

// Key is the same for a row in every export. A distinct name is not, since it depends on the other kernels.
type Key struct {
	Kernel symbol.Kernel
	Name   string
	Kind   classes.Kind
}

// Kernel is the launches of one name or class, within one range if they are told apart by range.
type Kernel struct {
	Key Key
	// Name is that of its costliest member, if it is a class.
	Name  string
	Range *trace.Label
	// Delays run from a launch call's start to its kernel's. They lack the kernels without a launch.
	Durations, Delays sample.Sample
	// Settings counts the launches of each.
	Settings map[Setting]int64
	// Members are the different kernels in it.
	Members map[symbol.Kernel]Member
	// All is the sum of all kernels' durations, of which this one has a share. It is 0 if that is unknown.
	All int64

	options Options
}

// Member is one of the kernels in a row.
type Member struct {
	classes.Reading
	Name  string
	Total int64
}

// Configs counts the launches of each.
func (k *Kernel) Configs() map[Config]int64 {
	configs := map[Config]int64{}
	for setting, launches := range k.Settings {
		configs[setting.Config] += launches
	}
	return configs
}

// Usual is the most frequent setting with the configuration of most launches; of equals, the largest.
func (k *Kernel) Usual() Setting {
	configs := k.Configs()
	return slices.MaxFunc(slices.Collect(maps.Keys(k.Settings)), func(a, b Setting) int {
		return cmp.Or(
			cmp.Compare(configs[a.Config], configs[b.Config]),
			a.compare(b.Config),
			cmp.Compare(k.Settings[a], k.Settings[b]),
			cmp.Compare(a.Shared, b.Shared),
			slices.Compare(numbersOf(a.GPU), numbersOf(b.GPU)),
		)
	})
}

func numbersOf(gpu trace.Multiprocessors) []int64 {
	return []int64{gpu.Count, gpu.Major, gpu.Minor, gpu.Warps, gpu.Blocks, gpu.Registers, gpu.SharedBytes}
}

// Reading is what all its members' names say. Whatever they disagree on is empty.
func (k *Kernel) Reading() classes.Reading {
	shared := k.Members[k.Costliest()].Reading
	for _, member := range k.Members {
		shared.Class = ifSame(shared.Class, member.Class)
		shared.Precision = ifSame(shared.Precision, member.Precision)
		shared.Cores = ifSame(shared.Cores, member.Cores)
		shared.Evidence = ifSame(shared.Evidence, member.Evidence)
	}
	return shared
}

func ifSame[T comparable](a, b T) (same T) {
	if a == b {
		return a
	}
	return same
}

// Costliest is the member with the largest total.
func (k *Kernel) Costliest() symbol.Kernel {
	return slices.MaxFunc(slices.Collect(maps.Keys(k.Members)), func(a, b symbol.Kernel) int {
		return cmp.Or(
			cmp.Compare(k.Members[a].Total, k.Members[b].Total),
			cmp.Compare(b.Full, a.Full),
			cmp.Compare(b.Short, a.Short),
		)
	})
}

// Add adds the same row of another export. [Settle] must follow.
func (k *Kernel) Add(other *Kernel) {
	k.Durations = k.Durations.Merge(other.Durations)
	k.Delays = k.Delays.Merge(other.Delays)
	// A copy of the row may still point at the old maps.
	k.Settings = maps.Clone(k.Settings)
	k.Members = maps.Clone(k.Members)
	for setting, launches := range other.Settings {
		k.Settings[setting] += launches
	}
	for kernel, member := range other.Members {
		member.Total += k.Members[kernel].Total
		k.Members[kernel] = member
	}
}

// Settle gives combined rows their shares and names. If a pattern left some out, the sum of all is not known.
func Settle(rows []Kernel) []Kernel {
	if len(rows) == 0 {
		return rows
	}
	options := rows[0].options
	var all int64
	var costliest []symbol.Kernel
	for i := range rows {
		all += rows[i].Durations.Sum
		costliest = append(costliest, rows[i].Costliest())
	}
	if options.Name != nil {
		all = 0
	}
	for i := range rows {
		rows[i].All = all
		rows[i].Name = rows[i].Members[costliest[i]].Name
	}
	if options.Naming == symbol.Distinct {
		for i, name := range symbol.Distinguish(costliest) {
			rows[i].Name = name
		}
	}
	return rows
}

// Launches lists the selected kernels whose name the options keep, by start.
func Launches(m *model.Model, options Options) []int32 {
	kept := Kept(m.Trace, options.Name, symbol.Names(m.Trace, options.Naming))
	return slices.DeleteFunc(m.SelectedOps(trace.Kernel), func(op int32) bool { return !kept[m.Trace.Ops[op].Shape] })
}
