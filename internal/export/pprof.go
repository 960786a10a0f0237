package export

import (
	"cmp"
	"io"

	"github.com/google/pprof/profile"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
)

// deepestStack is how many of the innermost ranges a stack holds.
const deepestStack = 1024

// The positions of a sample's values.
const (
	opCount = iota
	gpuTime
	valueCount
)

// These stand for the path of an op that has none.
const (
	outsideRanges = -1
	noLaunch      = -2
)

// stackKey is what samples differ in.
type stackKey struct{ path, shape int32 }

type profiler struct {
	model     *model.Model
	profile   *profile.Profile
	paths     []model.Path
	locations map[string]*profile.Location
	samples   map[stackKey]*profile.Sample
}

// Pprof writes a gzipped profile whose stacks are the range path and then the op.
func Pprof(w io.Writer, m *model.Model) error {
	paths, pathOf := m.Paths()
	p := &profiler{
		model:     m,
		profile:   emptyProfile(),
		paths:     paths,
		locations: map[string]*profile.Location{},
		samples:   map[stackKey]*profile.Sample{},
	}
	ownerOf := m.Owners()
	for _, i := range m.SelectedOps(model.AllKinds[:]...) {
		op := &m.Trace.Ops[i]
		key := stackKey{path: outsideRanges, shape: op.Shape}
		if op.Launch == model.None {
			key.path = noLaunch
		} else if owner := ownerOf(int(i)); owner != model.None {
			key.path = pathOf[owner]
		}
		sample := p.sample(key)
		sample.Value[opCount]++
		sample.Value[gpuTime] += op.End - op.Start
	}
	for _, warning := range diag.Warnings(m) {
		p.profile.Comments = append(p.profile.Comments, render.Escape(string(warning.Code)+": "+warning.Message))
	}
	return p.profile.Write(w)
}

func emptyProfile() *profile.Profile {
	return &profile.Profile{
		SampleType: []*profile.ValueType{
			opCount: {Type: "ops", Unit: "count"},
			gpuTime: {Type: "gpu", Unit: "nanoseconds"},
		},
		DefaultSampleType: "gpu",
		// A mapping that has its functions keeps pprof from looking for a binary.
		Mapping: []*profile.Mapping{{ID: 1, HasFunctions: true}},
	}
}

func (p *profiler) sample(key stackKey) *profile.Sample {
	if known := p.samples[key]; known != nil {
		return known
	}
	sample := &profile.Sample{Value: make([]int64, valueCount)}
	for _, name := range p.stack(key) {
		sample.Location = append(sample.Location, p.location(render.Escape(name)))
	}
	p.samples[key] = sample
	p.profile.Sample = append(p.profile.Sample, sample)
	return sample
}

// stack names the frames, the innermost first.
func (p *profiler) stack(key stackKey) []string {
	names := []string{p.model.Trace.Shapes[key.shape].Name}
	switch key.path {
	case outsideRanges:
		return append(names, "(no range)")
	case noLaunch:
		return append(names, "(no launch)")
	}
	for path := key.path; path != model.None && len(names) <= deepestStack; path = p.paths[path].Parent {
		label := p.model.Names[p.paths[path].Name]
		names = append(names, cmp.Or(label.String(), "(unnamed)"))
	}
	return names
}

func (p *profiler) location(name string) *profile.Location {
	if known := p.locations[name]; known != nil {
		return known
	}
	id := uint64(len(p.locations) + 1)
	// Without a system name, pprof does not take the name for C++ and cut it.
	function := &profile.Function{ID: id, Name: name}
	location := &profile.Location{ID: id, Mapping: p.profile.Mapping[0], Line: []profile.Line{{Function: function}}}
	p.locations[name] = location
	p.profile.Function = append(p.profile.Function, function)
	p.profile.Location = append(p.profile.Location, location)
	return location
}
