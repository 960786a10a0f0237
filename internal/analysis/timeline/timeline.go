// Package timeline lays a capture out in lanes: each thread's ranges, calls and marks, the ranges' projections,
// the ops, the gaps and the critical path. Whatever is too short to see in a layer is kept only as density.
package timeline

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// Parts is what a trace must be loaded with.
const Parts = idle.Parts | replay.Parts | trace.Marks

// Limits keep the lanes readable.
type Limits struct {
	Threads, Depth int
	// Streams is how many of a GPU's streams get lanes of their own; the others share one per kind.
	Streams int
	Naming  symbol.Naming
	// AllCalls draws CUDA and OS calls beside those of MPI.
	AllCalls bool
}

// Picture is lanes, and layers that fill them.
type Picture struct {
	Lanes  []Lane
	Layers []*Layer
	// Hidden counts the ranges that the limits left out.
	Hidden int
}

// Extent is the selected time in which anything happened.
func Extent(m *model.Model) interval.Span {
	extent := mpiExtent(m)
	for i := range m.Ranges.Len() {
		extent = extent.Hull(model.RangeSpan(m.Ranges.At(i)))
	}
	for _, mark := range m.SelectedMarks() {
		extent = extent.Hull(spanOfMark(mark))
	}
	for _, gpu := range m.GPUs() {
		observed := m.Observed(gpu)
		extent = extent.Hull(observed[0]).Hull(observed[len(observed)-1])
	}
	return extent
}

// Draw fills the layers with the selected ranges, calls and ops, and with gaps from [Gaps].
func Draw(m *model.Model, limits Limits, gaps []GPUGap, layers ...*Layer) *Picture {
	b := &builder{
		Model:     m,
		Picture:   Picture{Layers: layers},
		limits:    limits,
		opNames:   symbol.Names(m.Trace, limits.Naming),
		positions: map[laneKey]int{},
	}
	b.drawRanges()
	b.drawMarks()
	b.drawCalls()
	for _, gpu := range m.GPUs() {
		b.drawOps(gpu)
	}
	b.drawGaps(gaps)
	b.arrange()
	return &b.Picture
}

// builder makes a Picture. Until arrange, the lanes are in order of first use.
type builder struct {
	*model.Model
	Picture
	limits    Limits
	opNames   []string        // per shape
	positions map[laneKey]int // in Lanes
}

// draw puts a slice into one lane of every layer.
func (b *builder) draw(lane int, s Slice) {
	isGap := b.Lanes[lane].key.section == gapSection
	for _, layer := range b.Layers {
		if layer.Picks == nil || layer.Picks(&b.Lanes[lane], s) {
			layer.add(lane, s, isGap)
		}
	}
}

// arrange puts the lanes and their slices in order, and drops the lanes that no layer has anything in.
func (b *builder) arrange() {
	var kept []int
	for lane := range b.Lanes {
		if slices.ContainsFunc(b.Layers, func(l *Layer) bool { return l.shows(lane) }) {
			kept = append(kept, lane)
		}
	}
	slices.SortFunc(kept, func(x, y int) int { return b.Lanes[x].key.compare(b.Lanes[y].key) })
	for _, layer := range b.Layers {
		layer.arrange(kept)
	}
	lanes := make([]Lane, len(kept))
	for i, lane := range kept {
		lanes[i] = b.Lanes[lane]
	}
	b.Lanes = lanes
}

// busiest marks up to n of the indices with the largest weights above 0; of equals, the first.
func busiest(weights []int64, n int) []bool {
	indices := make([]int, len(weights))
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	chosen := make([]bool, len(weights))
	for _, i := range indices[:min(n, len(indices))] {
		chosen[i] = weights[i] > 0
	}
	return chosen
}
