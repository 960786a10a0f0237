package export

import (
	"cmp"
	"io"

	"github.com/google/pprof/profile"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
)

// deepestStack is how many of the innermost ranges a stack holds.
const deepestStack = 1024

// Pprof writes a gzipped profile whose stacks are the range path and then the op.
func Pprof(w io.Writer, m *model.Model) error {
	// A mapping that has its functions keeps pprof from looking for a binary.
	mapping := &profile.Mapping{ID: 1, HasFunctions: true}
	p := &profile.Profile{DefaultSampleType: "gpu", Mapping: []*profile.Mapping{mapping},
		SampleType: []*profile.ValueType{{Type: "ops", Unit: "count"}, {Type: "gpu", Unit: "nanoseconds"}}}
	locations := map[string]*profile.Location{}
	location := func(name string) *profile.Location {
		if name = render.Escape(name); locations[name] == nil {
			id := uint64(len(locations) + 1)
			// Without a system name, pprof does not take the name for C++ and cut it.
			p.Function = append(p.Function, &profile.Function{ID: id, Name: name})
			locations[name] = &profile.Location{ID: id, Mapping: mapping, Line: []profile.Line{{Function: p.Function[id-1]}}}
			p.Location = append(p.Location, locations[name])
		}
		return locations[name]
	}
	const outside, noLaunch = -1, -2
	paths, pathOf := m.Paths()
	samples, owner := map[[2]int32]*profile.Sample{}, m.Owners()
	for _, i := range m.SelectedOps(model.AllKinds...) {
		op := &m.Trace.Ops[i]
		key := [2]int32{outside, op.Shape}
		if op.Launch == model.None {
			key[0] = noLaunch
		} else if owner(int(i)) != model.None {
			key[0] = pathOf[owner(int(i))]
		}
		s := samples[key]
		if s == nil {
			s = &profile.Sample{Value: make([]int64, 2), Location: []*profile.Location{location(m.OpName(i))}}
			for path := key[0]; path >= 0 && len(s.Location) <= deepestStack; path = paths[path].Parent {
				s.Location = append(s.Location, location(cmp.Or(m.Names[paths[path].Name].String(), "(unnamed)")))
			}
			if key[0] < 0 {
				s.Location = append(s.Location, location(map[int32]string{outside: "(no range)", noLaunch: "(no launch)"}[key[0]]))
			}
			samples[key], p.Sample = s, append(p.Sample, s)
		}
		s.Value[0], s.Value[1] = s.Value[0]+1, s.Value[1]+op.End-op.Start
	}
	for _, warning := range m.Warnings() {
		p.Comments = append(p.Comments, render.Escape(warning.Code+": "+warning.Message))
	}
	return p.Write(w)
}
