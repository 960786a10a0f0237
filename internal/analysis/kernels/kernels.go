// Package kernels summarises kernels by name, and ties each to its launch.
package kernels

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Namings are the forms of a kernel's name, from the briefest.
var Namings = []string{"short", "base", "full"}

// Names gives each shape's name in one of Namings. All but "short" need trace.OpDetails.
func Names(t *trace.Trace, naming string) []string {
	names := make([]string, len(t.Shapes))
	for i, s := range t.Shapes {
		switch naming {
		case "full":
			names[i] = s.FullName
		case "base":
			names[i] = BaseName(s.FullName)
		default:
			names[i] = s.Name
		}
	}
	return names
}

// BaseName cuts the return type, template arguments and parameters from a C++ function, and keeps its namespaces.
func BaseName(full string) string {
	const anonymous = "\x00"
	text := strings.NewReplacer("(anonymous namespace)", anonymous, "<unnamed>", anonymous, "operator()", "operator\x01").Replace(full)
	var kept []rune
	depth := 0
	for _, r := range text {
		switch {
		case r == '(' && depth == 0 && len(kept) > 0:
			depth = len(text) // nothing after the parameters' start is kept
		case r == '<' || r == '(':
			depth++
		case r == '>' || r == ')':
			depth--
		case depth == 0:
			kept = append(kept, r)
		}
	}
	name := strings.TrimSpace(string(kept))
	if len(name) == len(text) || depth < 0 || name == "" {
		return full
	}
	return strings.NewReplacer(anonymous, "(anonymous)", "\x01", "()").Replace(name[strings.LastIndex(name, " ")+1:])
}

// Config is how a kernel was launched.
type Config struct {
	Grid, Block [3]int64
	Registers   int64
}

// Kernel is the launches of one name, within one range if they are told apart by range.
type Kernel struct {
	Name  string
	Range *trace.Label
	// Delays, from a launch call's start to its kernel's, lack the kernels without a launch.
	Durations, Delays sample.Sample
	Configs           map[Config]int64
}

// Usual is the configuration of most launches.
func (k *Kernel) Usual() (usual Config) {
	var most int64
	for c, n := range k.Configs {
		if cmp.Or(cmp.Compare(n, most), slices.Compare(c.Grid[:], usual.Grid[:]), slices.Compare(c.Block[:], usual.Block[:]), cmp.Compare(c.Registers, usual.Registers)) > 0 {
			usual, most = c, n
		}
	}
	return usual
}

// Summarise groups the selected kernels by their shapes' names, the largest total first.
func Summarise(m *model.Model, names []string, byRange bool) []Kernel {
	t := m.Trace
	type key struct {
		name  string
		label *trace.Label
	}
	type variant struct {
		shape int32
		label *trace.Label
	}
	type tally struct{ group, launches int }
	var groups sample.Groups[key]
	var delays [][]int64
	tallies := map[variant]*tally{}
	recent := make([]*tally, len(t.Shapes)) // spares the map where ranges do not matter
	owner := func(int) int32 { return model.None }
	if byRange {
		owner = m.Owners()
	}
	for i := range t.Ops {
		op := &t.Ops[i]
		if op.Kind != trace.Kernel || !m.OpSelected(i) {
			continue
		}
		label, seen := m.Label(owner(i)), recent[op.Shape]
		if seen == nil || groups.Keys[seen.group].label != label {
			if seen = tallies[variant{op.Shape, label}]; seen == nil {
				seen = &tally{group: groups.Index(key{names[op.Shape], label})}
				tallies[variant{op.Shape, label}] = seen
				delays = append(delays, make([][]int64, len(groups.Keys)-len(delays))...)
			}
			recent[op.Shape] = seen
		}
		seen.launches++
		if groups.Values[seen.group] = append(groups.Values[seen.group], op.End-op.Start); op.Launch != model.None {
			delays[seen.group] = append(delays[seen.group], max(op.Start-t.Calls[op.Launch].Start, 0))
		}
	}
	all := make([]Kernel, len(groups.Keys))
	parallel.Each(len(all), func(i int) {
		all[i] = Kernel{groups.Keys[i].name, groups.Keys[i].label, sample.Of(groups.Values[i]), sample.Of(delays[i]), map[Config]int64{}}
	})
	for v, seen := range tallies {
		s := &t.Shapes[v.shape]
		all[seen.group].Configs[Config{s.Grid, s.Block, s.Registers}] += int64(seen.launches)
	}
	slices.SortStableFunc(all, func(a, b Kernel) int {
		return cmp.Or(cmp.Compare(b.Durations.Sum, a.Durations.Sum), cmp.Compare(a.Name, b.Name))
	})
	return all
}
