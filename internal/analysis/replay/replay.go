package replay

import (
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
)

// Replay is the times of a run after some changes. It is not safe for concurrent use.
type Replay struct {
	// Matched says of each change whether it applied to anything.
	Matched []bool

	*plan
	times []int64 // per point
}

// Replay works out every point again. With no change, each gets the time that was measured.
func (g *Graph) Replay(changes ...Change) *Replay {
	r := &Replay{}
	r.plan, r.Matched = g.newPlan(changes)
	if used, found := g.buffers.Get().(*[]int64); found {
		r.times = *used
	} else {
		r.times = huge.Make[int64](len(g.points), len(g.points))
	}
	times := r.times
	times[origin] = g.points[origin].time
	current := origin
	for i := range g.edges {
		e := &g.edges[i]
		if e.to != current {
			current = e.to
			times[current] = math.MinInt64
		}
		if length, kept := r.length(e); kept {
			times[current] = max(times[current], times[e.from]+length)
		}
	}
	return r
}

// Predict is the Length of a replay. It reuses the memory, and so suits many replays of one graph.
func (g *Graph) Predict(changes ...Change) (length int64, matched bool) {
	r := g.Replay(changes...)
	defer g.buffers.Put(&r.times)
	return r.Length(), !slices.Contains(r.Matched, false)
}

// last is the end of the selected op that ends last.
func (r *Replay) last() pointID {
	last := r.ends[0]
	for _, end := range r.ends {
		if r.times[end] > r.times[last] {
			last = end
		}
	}
	return last
}

// Length is the nanoseconds from the first selected launch to the end of the last selected op.
func (r *Replay) Length() int64 { return max(r.times[r.last()]-r.times[origin], 0) }

// Periods are those of the kept steps of each export's loop, which may be nil: as measured, and as replayed.
// A step is taken to move as much as the start of the first op that it launches.
func (r *Replay) Periods(loops []*loop.Loop) (measured, replayed sample.Sample) {
	var before, after []int64
	for i, l := range loops {
		if l == nil {
			continue
		}
		for k := range l.Tracks {
			track := &l.Tracks[k]
			steps := track.Kept()
			for n := 0; n+1 < len(steps); n++ {
				moved, found := r.movedBy(r.parts[i], track, &steps[n])
				nextMoved, nextFound := r.movedBy(r.parts[i], track, &steps[n+1])
				if found && nextFound {
					before = append(before, steps[n].Time.Len())
					after = append(after, max(steps[n].Time.Len()+nextMoved-moved, 0))
				}
			}
		}
	}
	return sample.Of(before), sample.Of(after)
}

// movedBy is how much later a step begins in the replay. It goes by a kernel, since a copy may run far ahead.
func (r *Replay) movedBy(p *part, track *loop.Track, step *loop.Step) (moved int64, found bool) {
	launches := p.Launches(track.Process)
	for k := launches.Seek(0, step.Launching.Start); k < len(launches.Ops); k++ {
		op := launches.Op(k)
		if launches.Call(k).Start >= step.Launching.End {
			break
		}
		start := p.starts[launches.Ops[k]]
		if model.Computes(op) && start != model.None && (track.GPU == model.None || track.GPU == op.GPU) {
			return r.times[start] - r.points[start].time, true
		}
	}
	return 0, false
}
