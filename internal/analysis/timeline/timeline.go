// Package timeline lays a capture out in lanes: each thread's ranges, their projections, the ops and
// the gaps. Whatever is too short to see at a layer's resolution is kept only as density.
package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
)

// Class says what a lane holds.
type Class string

// The classes. An op's is its kind.
const (
	Range      Class = "range"
	Projection Class = "projection"
	Gap        Class = "gap"
)

// Lane is one row of the picture.
type Lane struct {
	Group, Title string
	Class        Class
	key          laneKey
}

// laneKey also orders the lanes: by process, its threads and then its GPUs.
type laneKey [6]int64

// Slice is something long enough to be drawn by itself.
type Slice struct {
	interval.Span
	Name string
	// Index is that of the range or op, or a gap's cause.
	Index int32
}

// Track is one lane in one layer.
type Track struct {
	Slices []Slice
	// Covered is, per bin, the nanoseconds of the things that are not slices. It is nil if there are none.
	Covered []int64
	// Causes is, for a lane of gaps, the cause of the longest gap in each bin.
	Causes  []idle.Cause
	longest []int64
}

// Layer is a stretch of time at one resolution.
type Layer struct {
	interval.Span
	// Bin is in nanoseconds, and what is shorter than Least goes into the bins. Both are 0 for full detail.
	Bin, Least int64
	// Tracks has an entry per lane.
	Tracks []Track
}

// NewLayer divides a span into at most that many bins, and draws by itself what is at least least bins long.
func NewLayer(s interval.Span, bins, least int) *Layer {
	bin := max((s.Len()+int64(bins)-1)/int64(bins), 1)
	return &Layer{Span: s, Bin: bin, Least: bin * int64(least)}
}

// Bins is the number of bins.
func (l *Layer) Bins() int { return int((l.Len() + l.Bin - 1) / l.Bin) }

func (l *Layer) add(lane int, s Slice, gap bool) {
	if s.End <= l.Start || s.Start >= l.End {
		return
	}
	for len(l.Tracks) <= lane {
		l.Tracks = append(l.Tracks, Track{})
	}
	track := &l.Tracks[lane]
	if s.Len() >= l.Least {
		track.Slices = append(track.Slices, s)
		return
	}
	if track.Covered == nil {
		if track.Covered = make([]int64, l.Bins()); gap {
			track.Causes, track.longest = make([]idle.Cause, l.Bins()), make([]int64, l.Bins())
		}
	}
	for part := s.Clip(l.Span); !part.Empty(); {
		bin := (part.Start - l.Start) / l.Bin
		inside := min(part.End, l.Start+(bin+1)*l.Bin) - part.Start
		if track.Covered[bin] = min(track.Covered[bin]+inside, l.Bin); gap && inside > track.longest[bin] {
			track.longest[bin], track.Causes[bin] = inside, idle.Cause(s.Index)
		}
		part.Start += inside
	}
}

// Limits keep the number of lanes readable.
type Limits struct {
	Threads, Depth int
	// Streams is how many of a GPU's streams get lanes of their own; the others share one per kind.
	Streams int
}

// Picture is lanes, and layers that fill them.
type Picture struct {
	Lanes  []Lane
	Layers []*Layer
	// Hidden counts the ranges that the limits left out.
	Hidden int
}

type builder struct {
	*model.Model
	Picture
	limits Limits
	index  map[laneKey]int
}

// Extent is the selected time in which anything happened.
func Extent(m *model.Model) interval.Span {
	extent := interval.Nothing
	for i := range m.Ranges {
		extent = extent.Hull(model.RangeSpan(&m.Ranges[i]))
	}
	for _, gpu := range m.GPUs() {
		observed := m.Observed(gpu)
		extent = extent.Hull(observed[0]).Hull(observed[len(observed)-1])
	}
	return extent
}

// Draw fills the layers. Gaps are those of report, whose GPUs must not be merged.
func Draw(m *model.Model, limits Limits, gaps []GPUGap, layers ...*Layer) *Picture {
	b := &builder{Model: m, Picture: Picture{Layers: layers}, limits: limits, index: map[laneKey]int{}}
	b.ranges()
	b.ops()
	for _, gap := range gaps {
		lane := b.lane(b.gpuKey(gap.GPU, 2, 0, 0), func() Lane { return Lane{Group: b.gpuName(gap.GPU), Title: "idle", Class: Gap} })
		b.add(lane, Slice{gap.Span, gap.Cause.String(), int32(gap.Cause)}, true)
	}
	b.arrange()
	return &b.Picture
}

// GPUGap is a gap with its main cause.
type GPUGap struct {
	interval.Span
	GPU   int32
	Cause idle.Cause
}

// Gaps lists the selected gaps of at least that length, the longest first.
func Gaps(m *model.Model, least int64) (gaps []GPUGap) {
	report := idle.Analyse(m, idle.Options{MinGap: least, MinWait: idle.Never})
	for i := range report.Gaps {
		g := &report.Gaps[i]
		gaps = append(gaps, GPUGap{interval.Span{Start: g.Start, End: g.Start + g.Duration}, report.GPUs[g.GPU].Members[0], g.Causes.Largest()})
	}
	return gaps
}

func (b *builder) lane(key laneKey, describe func() Lane) int {
	i, known := b.index[key]
	if !known {
		i, b.Lanes = len(b.Lanes), append(b.Lanes, describe())
		b.index[key], b.Lanes[i].key = i, key
	}
	return i
}

func (b *builder) add(lane int, s Slice, gap bool) {
	for _, layer := range b.Layers {
		layer.add(lane, s, gap)
	}
}

func (b *builder) gpuKey(gpu int32, part, first, second int64) laneKey {
	return laneKey{int64(b.Trace.GPUs[gpu].Process), 1, int64(gpu), part, first, second}
}

func (b *builder) pidSuffix(process int32) string {
	if len(b.Trace.GPUs) > 0 && b.Trace.GPUs[0].Process == process && b.Trace.GPUs[len(b.Trace.GPUs)-1].Process == process || len(b.Trace.Processes) == 1 {
		return ""
	}
	return fmt.Sprintf(" (pid %d)", b.PID(process))
}

func (b *builder) gpuName(gpu int32) string {
	return fmt.Sprint("GPU ", b.Trace.GPUs[gpu].Device, b.pidSuffix(b.Trace.GPUs[gpu].Process))
}

// busiest marks up to n of the indices with the largest weights above 0.
func busiest(weights []int64, n int) []bool {
	indices, chosen := make([]int, len(weights)), make([]bool, len(weights))
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	for _, i := range indices[:min(n, len(indices))] {
		chosen[i] = weights[i] > 0
	}
	return chosen
}

// row is one level of a thread's ranges.
type row struct {
	free      int64 // when its last range ends
	lane      int
	projected map[int32]int // by GPU
}

func (b *builder) ranges() {
	t := b.Trace
	counts := make([]int64, len(t.Threads))
	for i := range b.Ranges {
		counts[b.Ranges[i].Thread()]++
	}
	shown, rows, meter := busiest(counts, b.limits.Threads), make([][]*row, len(t.Threads)), meter.New(b.Model)
	for i := range b.Ranges {
		r := &b.Ranges[i]
		thread, depth := r.Thread(), len(rows[r.Thread()])
		for depth > 0 && rows[thread][depth-1].free <= r.Start { // just below the deepest that is still open
			depth--
		}
		if depth == b.limits.Depth {
			// Ranges that cross each other would otherwise step down for ever.
			if depth = slices.IndexFunc(rows[thread], func(w *row) bool { return w.free <= r.Start }); !r.StartEnd() {
				depth = -1
			}
		}
		if !shown[thread] || depth < 0 {
			b.Hidden++
			continue
		}
		if depth == len(rows[thread]) {
			rows[thread] = append(rows[thread], &row{projected: map[int32]int{}, lane: b.lane(laneKey{int64(b.ProcessOf(thread)), 0, int64(thread), int64(depth)}, func() Lane {
				return Lane{Group: strings.TrimSpace(fmt.Sprint("Thread ", t.Threads[thread].TID, " ", t.Threads[thread].Name)), Title: "ranges", Class: Range}
			})})
		}
		at, name := rows[thread][depth], b.Names[b.NameID(r)].Name
		at.free = r.End
		b.add(at.lane, Slice{model.RangeSpan(r), name, int32(i)}, false)
		for _, p := range meter.Project(i) {
			lane, known := at.projected[p.GPU]
			if !known {
				lane = b.lane(b.gpuKey(p.GPU, 0, int64(thread), int64(depth)), func() Lane { return Lane{Group: b.gpuName(p.GPU), Title: "projected", Class: Projection} })
				at.projected[p.GPU] = lane
			}
			b.add(lane, Slice{p.Span, name, int32(i)}, false)
		}
	}
}

func (b *builder) ops() {
	t := b.Trace
	for _, gpu := range b.GPUs() {
		perShape := make([]int64, len(t.Shapes))
		for _, i := range b.OpsOn(gpu) {
			perShape[t.Ops[i].Shape] += t.Ops[i].End - t.Ops[i].Start
		}
		var streams, times []int64
		for shape, time := range perShape {
			if stream := t.Shapes[shape].Stream; time > 0 && !slices.Contains(streams, stream) {
				streams, times = append(streams, stream), append(times, time)
			} else if time > 0 {
				times[slices.Index(streams, stream)] += time
			}
		}
		own, laneOf := busiest(times, b.limits.Streams), make([]int, len(t.Shapes))
		for _, i := range b.OpsOn(gpu) {
			op := &t.Ops[i]
			if laneOf[op.Shape] == 0 {
				stream, title := t.Shapes[op.Shape].Stream, [...]string{"kernels", "copies", "memsets", "graphs"}[op.Kind]
				if stream >= 0 && len(streams) > 1 && own[slices.Index(streams, stream)] {
					title += fmt.Sprint(", stream ", stream)
				} else if stream = interval.Always.End; b.limits.Streams > 0 && len(streams) > 1 {
					title += ", other streams"
				}
				laneOf[op.Shape] = 1 + b.lane(b.gpuKey(gpu, 1, int64(op.Kind), stream), func() Lane { return Lane{Group: b.gpuName(gpu), Title: title, Class: Class(op.Kind.String())} })
			}
			b.add(laneOf[op.Shape]-1, Slice{model.OpSpan(op), t.Shapes[op.Shape].Name, i}, false)
		}
	}
}

// arrange puts the lanes and their slices in order, and drops the lanes that no layer has anything in.
func (b *builder) arrange() {
	var kept []int
	for i := range b.Lanes {
		if slices.ContainsFunc(b.Layers, func(l *Layer) bool { return i < len(l.Tracks) && len(l.Tracks[i].Slices)+len(l.Tracks[i].Covered) > 0 }) {
			kept = append(kept, i)
		}
	}
	slices.SortFunc(kept, func(x, y int) int { return slices.Compare(b.Lanes[x].key[:], b.Lanes[y].key[:]) })
	for _, layer := range b.Layers {
		tracks := make([]Track, len(kept))
		for k, i := range kept {
			if i < len(layer.Tracks) {
				tracks[k] = layer.Tracks[i]
				order.Stable(tracks[k].Slices, func(x, y *Slice) bool { return x.Start < y.Start })
				tracks[k].Slices = slices.Compact(tracks[k].Slices)
			}
		}
		layer.Tracks = tracks
	}
	lanes := make([]Lane, len(kept))
	for k, i := range kept {
		lanes[k] = b.Lanes[i]
	}
	b.Lanes = lanes
}
