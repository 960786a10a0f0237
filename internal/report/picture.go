package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/symbol"
)

// picture is a timeline as the page draws it. Times count from the capture's start, so that floats hold them exactly.
type picture struct {
	Start  int64    `json:"start"`
	End    int64    `json:"end"`
	Lanes  []lane   `json:"lanes"`
	Layers []*layer `json:"layers"` // the coarsest first
	// Texts are the names and sentences that slices refer to by their index.
	Texts  []string `json:"texts"`
	Causes []cause  `json:"causes"`
	// Reduced is set unless a layer has every event. Places are then the stretches that have.
	Reduced bool     `json:"reduced"`
	Places  []place  `json:"places"`
	Notes   []string `json:"notes"`
}

type lane struct {
	Group string `json:"group"`
	Title string `json:"title"`
	Class string `json:"class"`
	// PID and ID are those of its thread or GPU.
	PID int64 `json:"pid"`
	ID  int64 `json:"id"`
}

type cause struct {
	Name   string `json:"name"`
	Phrase string `json:"phrase"`
}

type place struct {
	Title string `json:"title"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`
}

type layer struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	Bin   int64 `json:"bin"`
	// Picked is set if the layer has only some single events, which are drawn over the others.
	Picked bool    `json:"picked,omitempty"`
	Tracks []track `json:"tracks"`
	// Ranges has the details of each range, by its id. A range and its projections share them.
	Ranges map[int32]details `json:"ranges"`
}

type track struct {
	// Slices has four numbers each: the start less the last one's, the length, the name, and the id.
	// An op's id is its place in launch order, and a gap's its cause.
	Slices []int64 `json:"slices"`
	// Details has an entry per slice in a lane of ops or gaps.
	Details []details `json:"details,omitempty"`
	// Density has a digit per bin, 0 for empty to 9 for full, and Causes a letter from "a".
	Density string `json:"density,omitempty"`
	Causes  string `json:"causes,omitempty"`
}

// encoder fills a picture with what was drawn.
type encoder struct {
	*model.Model
	picture *picture
	gaps    []timeline.GPUGap
	meter   *meter.Meter
	opIDs   []int32
	opNames []string // per shape
	ownerOf func(op int) int32
	textIDs map[string]int64 // indices in the picture's Texts
}

func newEncoder(p *picture, m *model.Model, naming symbol.Naming, gaps []timeline.GPUGap) *encoder {
	measure := meter.New(m)
	return &encoder{
		Model:   m,
		picture: p,
		gaps:    gaps,
		meter:   measure,
		opIDs:   measure.LaunchOrder(),
		opNames: symbol.Names(m.Trace, naming),
		ownerOf: m.Owners(),
		textIDs: map[string]int64{},
	}
}

// encode takes the first layer, and then each that still fits in some bytes.
func (e *encoder) encode(drawn *timeline.Picture, budget int) (leftOut []*timeline.Layer) {
	p := e.picture
	for _, l := range drawn.Lanes {
		p.Lanes = append(p.Lanes,
			lane{Group: render.Escape(l.Group), Title: l.Title, Class: string(l.Class), PID: l.PID, ID: l.ID})
	}
	for one := range idle.CauseCount {
		p.Causes = append(p.Causes, cause{Name: one.String(), Phrase: answer.CausePhrase(one)})
	}
	for i, l := range drawn.Layers {
		textsBefore := len(p.Texts)
		encoded := e.layer(l, drawn.Lanes)
		size := jsonSize(encoded) + jsonSize(p.Texts[textsBefore:])
		if i > 0 && size > budget {
			e.forgetTextsFrom(textsBefore)
			leftOut = append(leftOut, l)
			continue
		}
		p.Layers = append(p.Layers, encoded)
		budget -= size
	}
	slices.SortStableFunc(p.Layers, func(a, b *layer) int { return cmp.Compare(b.Bin, a.Bin) })
	return leftOut
}

func jsonSize[T *layer | []string](part T) int {
	encoded, _ := json.Marshal(part) // numbers and strings cannot fail
	return len(encoded)
}

func (e *encoder) forgetTextsFrom(first int) {
	maps.DeleteFunc(e.textIDs, func(_ string, id int64) bool { return id >= int64(first) })
	e.picture.Texts = e.picture.Texts[:first]
}

func (e *encoder) layer(l *timeline.Layer, lanes []timeline.Lane) *layer {
	out := &layer{
		Start:  l.Start - e.Origin,
		End:    l.End - e.Origin,
		Bin:    l.Bin,
		Picked: l.Picks != nil,
		Ranges: map[int32]details{},
	}
	for i := range lanes {
		t := &l.Tracks[i]
		encoded := track{Slices: []int64{}, Density: densityDigits(t.Covered, l.Bin), Causes: causeLetters(t.Causes)}
		last := l.Start
		for _, s := range t.Slices {
			id := e.describe(lanes[i].Class, s, &encoded, out)
			encoded.Slices = append(encoded.Slices, s.Start-last, s.Len(), e.textID(s.Name), int64(id))
			last = s.Start
		}
		out.Tracks = append(out.Tracks, encoded)
	}
	return out
}

// describe adds the details of a slice to its track or layer, and gives its id.
func (e *encoder) describe(class timeline.Class, s timeline.Slice, in *track, of *layer) (id int32) {
	switch class {
	case timeline.Range, timeline.Projection:
		if of.Ranges[s.Index] == nil {
			of.Ranges[s.Index] = e.rangeDetails(int(s.Index))
		}
		return s.Index
	case timeline.Gap:
		in.Details = append(in.Details, e.gapDetails(e.gaps[s.Index].Facts))
		return int32(s.Cause)
	case timeline.CUDA, timeline.MPI, timeline.OS, timeline.Instant, timeline.Path:
		return 0
	}
	in.Details = append(in.Details, e.opDetails(int(s.Index)))
	return e.opIDs[s.Index]
}

func (e *encoder) textID(text string) int64 {
	id, known := e.textIDs[text]
	if !known {
		id = int64(len(e.picture.Texts))
		e.textIDs[text] = id
		e.picture.Texts = append(e.picture.Texts, shownText(text))
	}
	return id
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
