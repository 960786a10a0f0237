package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/base/abridge"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
)

// picture is a timeline as the page draws it. Times count from the capture's start, so that floats hold them exactly.
type picture struct {
	Start  int64    `json:"start"`
	End    int64    `json:"end"`
	Lanes  []lane   `json:"lanes"`
	Layers []*layer `json:"layers"` // the coarsest first
	Names  []string `json:"names"`
	Causes []string `json:"causes"`
	// Places are the stretches that have full detail, if not all has.
	Places []place `json:"places"`
	Note   string  `json:"note"`
}

type lane struct {
	Group string `json:"group"`
	Title string `json:"title"`
	Class string `json:"class"`
}

type place struct {
	Title string `json:"title"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`
}

type layer struct {
	Start  int64   `json:"start"`
	End    int64   `json:"end"`
	Bin    int64   `json:"bin"`
	Tracks []track `json:"tracks"`
	// Owns gives, for a range's id, the bounds of the runs of op ids that it owns.
	Owns map[int32][]int32 `json:"owns"`
	size int
}

type track struct {
	// Slices has four numbers each: the start less the last one's, the length, the name, and the id.
	// An op's id is its place in launch order, and a gap's its cause.
	Slices []int64 `json:"slices"`
	// Density has a digit per bin, 0 for empty to 9 for full, and Causes a letter from "a".
	Density string `json:"density,omitempty"`
	Causes  string `json:"causes,omitempty"`
}

// encode takes the overview, then the detailed layers, then the middle one, as long as they fit in some bytes.
// The drawn layers must be in the order overview, middle, detailed.
func (p *picture) encode(m *model.Model, drawn *timeline.Picture, budget int) {
	for _, l := range drawn.Lanes {
		p.Lanes = append(p.Lanes, lane{Group: render.Escape(l.Group), Title: l.Title, Class: string(l.Class)})
	}
	for cause := range idle.CauseCount {
		p.Causes = append(p.Causes, cause.String())
	}
	e := &encoder{picture: p, lanes: drawn.Lanes, origin: m.Origin, meter: meter.New(m), nameIDs: map[string]int64{}}
	e.opIDs = e.meter.LaunchOrder()
	for i, l := range slices.Concat(drawn.Layers[:1], drawn.Layers[2:], drawn.Layers[1:2]) {
		namesBefore := len(p.Names)
		encoded := e.layer(l)
		if i > 0 && encoded.size > budget {
			e.discard(encoded, namesBefore)
			continue
		}
		p.Layers = append(p.Layers, encoded)
		budget -= encoded.size
	}
	slices.SortStableFunc(p.Layers, func(a, b *layer) int { return cmp.Compare(b.Bin, a.Bin) })
}

type encoder struct {
	picture *picture
	lanes   []timeline.Lane
	origin  int64
	meter   *meter.Meter
	opIDs   []int32
	nameIDs map[string]int64 // indices in the picture's Names
}

// discard takes back what a layer added to the picture.
func (e *encoder) discard(l *layer, namesBefore int) {
	p := e.picture
	maps.DeleteFunc(e.nameIDs, func(_ string, id int64) bool { return id >= int64(namesBefore) })
	p.Names = p.Names[:namesBefore]
	p.Places = slices.DeleteFunc(p.Places, func(at place) bool { return at.Start == l.Start && at.End == l.End })
	p.Note = cmp.Or(p.Note,
		"This capture is large, so detail is reduced. For every event, make a report with --from and --to.")
}

// About how much JSON these take.
const bytesPerSlice, bytesPerOwner = 24, 28

func (e *encoder) layer(l *timeline.Layer) *layer {
	out := &layer{Start: l.Start - e.origin, End: l.End - e.origin, Bin: l.Bin, Owns: map[int32][]int32{}}
	for i, t := range l.Tracks {
		encoded := track{Slices: []int64{}, Density: densityDigits(t.Covered, l.Bin), Causes: causeLetters(t.Causes)}
		last := l.Start
		for _, s := range t.Slices {
			name := e.nameID(s.Name, out)
			id := e.sliceID(e.lanes[i].Class, s.Index, out)
			encoded.Slices = append(encoded.Slices, s.Start-last, s.Len(), name, int64(id))
			last = s.Start
		}
		out.Tracks = append(out.Tracks, encoded)
		out.size += bytesPerSlice*len(t.Slices) + len(encoded.Density) + len(encoded.Causes)
	}
	out.size += bytesPerOwner * len(out.Owns)
	return out
}

// nameID charges a new name to the layer that first has it.
func (e *encoder) nameID(name string, in *layer) int64 {
	const longestName = 120
	id, known := e.nameIDs[name]
	if !known {
		id = int64(len(e.picture.Names))
		shown := render.Escape(abridge.One(name, longestName))
		e.nameIDs[name] = id
		e.picture.Names = append(e.picture.Names, shown)
		in.size += len(shown)
	}
	return id
}

// sliceID also notes in the layer which ops a range owns.
func (e *encoder) sliceID(class timeline.Class, index int32, in *layer) int32 {
	switch class {
	case timeline.Range, timeline.Projection:
		if runs := e.meter.Owned(int(index)); runs != nil {
			in.Owns[index] = runs
		}
		return index
	case timeline.Gap, timeline.MPI, timeline.Instant, timeline.Path:
		return index
	}
	return e.opIDs[index]
}

// densityDigits rounds to the nearest ninth, but shows a bin with anything in it as 1.
func densityDigits(covered []int64, bin int64) string {
	const full = 9
	digits := make([]byte, len(covered))
	for i, ns := range covered {
		digit := min((full*ns+bin/2)/bin, full)
		if ns > 0 {
			digit = max(digit, 1)
		}
		digits[i] = '0' + byte(digit)
	}
	return string(digits)
}

func causeLetters(causes []idle.Cause) string {
	letters := make([]byte, len(causes))
	for i, cause := range causes {
		letters[i] = 'a' + byte(cause)
	}
	return string(letters)
}
