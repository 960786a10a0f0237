package timeline

import (
	"iter"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/replay"
)

// pathTitles name the lanes of the critical path.
var pathTitles = [replay.ResourceCount]string{
	replay.TheGPU:  "GPU",
	replay.Copies:  "copies",
	replay.TheHost: "host",
	replay.Network: "comm",
	replay.Pauses:  "delay",
}

// AddPath puts a lane for each resource of the critical path below the others. Latency is left blank, and the host's
// calls are one with the code between them, since each would add as many slices as there are ops.
func (p *Picture) AddPath(stretches iter.Seq[replay.Stretch]) {
	var byResource [replay.ResourceCount][]Slice
	for s := range stretches {
		resource := s.Kind.Resource()
		own := byResource[resource]
		switch {
		case s.Kind == replay.Latency:
		case resource != replay.TheHost:
			byResource[resource] = append(own, Slice{Span: s.Span, Name: s.Kind.String()})
		case len(own) > 0 && own[len(own)-1].End == s.Start:
			own[len(own)-1].End = s.End
		default:
			byResource[resource] = append(own, Slice{Span: s.Span, Name: resource.String()})
		}
	}
	for resource, all := range byResource {
		p.addLane(Lane{Group: "Critical path", Title: pathTitles[resource], Class: Path}, all)
	}
}

// addLane does nothing if no layer would show any of the slices.
func (p *Picture) addLane(lane Lane, all []Slice) {
	position := len(p.Lanes)
	for _, layer := range p.Layers {
		if layer.Picks != nil {
			continue
		}
		for _, s := range all {
			layer.add(position, s, false)
		}
	}
	if !slices.ContainsFunc(p.Layers, func(l *Layer) bool { return l.shows(position) }) {
		return
	}
	p.Lanes = append(p.Lanes, lane)
	for _, layer := range p.Layers {
		layer.track(position)
	}
}

// AddPath is [Picture.AddPath] for a sketch.
func (s *Sketch) AddPath(stretches iter.Seq[replay.Stretch]) {
	if s.Window.Empty() {
		return
	}
	layer := NewLayer(s.Window, sketchBins, 1)
	picture := &Picture{Layers: []*Layer{layer}}
	picture.AddPath(stretches)
	firstRow := s.rows()
	for i := range picture.Lanes {
		s.addLane(layer, &layer.Tracks[i], firstRow+i, &picture.Lanes[i])
	}
}
