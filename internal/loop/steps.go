package loop

import (
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// pacer gives the steps of one series their times.
//
// A step begins at the later of its start on the CPU and the end of the process's earlier ops. So while the CPU
// runs ahead, periods follow the GPU:
//
//	CPU      [1][2][3]
//	GPU       [  work 1  ][  work 2  ][  work 3  ]
//	steps    |---- 1 -----|---- 2 ----|--- 3 ----|
//
// But it begins no later than its first op on its busiest stream. Without that, one long copy in the
// background would hold back every step until it ends, and they would all take no time.
type pacer struct {
	*series
	model    *model.Model
	launches *model.Launches
	queues   map[model.Queue]queueLoad // for the step at hand
}

func newPacer(m *model.Model, s *series) *pacer {
	return &pacer{series: s, model: m, launches: m.Launches(s.process), queues: map[model.Queue]queueLoad{}}
}

// queueLoad is a step's ops on one stream: their time, and when the first starts.
type queueLoad struct {
	model.Queue
	work, first int64
}

// track is without steps if no instance of a range is whole. It also counts those that are not.
func (s *series) track(m *model.Model) (track Track, partial int) {
	track = Track{Process: s.process, Thread: s.thread, GPU: s.gpu}
	// An instance that never closed is no measurement, but its start still ends the step before it.
	for _, step := range newPacer(m, s).steps() {
		if step.Instance != model.None && !Whole(m, int(step.Instance)) {
			partial++
			continue
		}
		step.Number = int32(len(track.Steps)) + 1
		track.Steps = append(track.Steps, step)
	}
	return track, partial
}

func (p *pacer) steps() []Step {
	steps := make([]Step, len(p.starts))
	last := len(steps) - 1
	usualOps := p.usualOps()
	hasInstances := p.Kind == OfRange && !p.neverCloses()
	overlaps := false
	for i, at := range p.starts {
		from := int(at.position)
		to := min(from+usualOps, len(p.launches.Ops))
		if i < last {
			to = int(p.starts[i+1].position)
		}
		step := Step{Instance: model.None, HasPeriod: i < last}
		if hasInstances {
			step.Instance = at.index
		}
		step.Launching.Start = p.time(p.model, at)
		step.Time.Start = step.Launching.Start
		if drained := p.launches.Drained(from); drained > step.Time.Start {
			busiest := p.busiestQueue(from, to)
			step.Time.Start = max(step.Time.Start, min(drained, busiest.first))
			overlaps = overlaps || busiest.first < drained
		}
		steps[i] = step
	}
	// Backwards, so that no step begins after a later one, as one without a kernel might.
	for i := last - 1; i >= 0; i-- {
		steps[i].Time.Start = min(steps[i].Time.Start, steps[i+1].Time.Start)
	}
	if overlaps {
		spread(steps, p.streamsInTurn())
	}
	for i := range last {
		steps[i].Launching.End = steps[i+1].Launching.Start
		steps[i].Time.End = steps[i+1].Time.Start
	}
	p.endLast(steps, usualOps)
	return steps
}

// usualOps is the median number of ops from one start to the next, or 0 for a single start.
func (p *pacer) usualOps() int {
	if len(p.starts) == 1 {
		return 0
	}
	var counts []int64
	for i, next := range p.starts[1:] {
		counts = append(counts, int64(next.position-p.starts[i].position))
	}
	return int(math.Ceil(sample.Of(counts).Median()))
}

// neverCloses reports whether the program opens a range in every step, and closes none. The starts are then all
// that is known, as for a kernel.
func (p *pacer) neverCloses() bool {
	closes := func(at start) bool { return !p.model.Ranges[at.index].Unclosed() || p.model.Cut(int(at.index)) }
	return len(p.starts) > 1 && !slices.ContainsFunc(p.starts, closes)
}

// busiestQueue is that of the ops at some positions. Another thread's copies do not count: they may be a loader's.
func (p *pacer) busiestQueue(from, to int) queueLoad {
	clear(p.queues)
	busiest := queueLoad{first: math.MaxInt64}
	for position := from; position < to; position++ {
		op := p.launches.Op(position)
		own := model.Computes(op) || p.launches.Call(position).Thread == p.thread
		if !own || p.gpu != model.None && op.GPU != p.gpu {
			continue
		}
		queue := p.model.QueueOf(op)
		load, known := p.queues[queue]
		if !known {
			load = queueLoad{Queue: queue, first: op.Start}
		}
		load.work += op.End - op.Start
		p.queues[queue] = load
		if load.work > busiest.work {
			busiest = load
		}
	}
	return busiest
}

// streamsInTurn is the number of streams that the steps are dealt out to, or 1 if most stay on that of the one before.
func (p *pacer) streamsInTurn() int {
	used := map[model.Queue]bool{}
	var previous model.Queue
	changes := 0
	for i, next := range p.starts[1:] {
		queue := p.busiestQueue(int(p.starts[i].position), int(next.position)).Queue
		if i > 0 && queue != previous {
			changes++
		}
		used[queue] = true
		previous = queue
	}
	if float64(changes) < leastRegular*float64(len(p.starts)-2) {
		return 1
	}
	return len(used)
}

// spread shares the time of each group of that many steps equally among them. Steps that run side by side on three
// streams begin in bursts, such as 0, 1, 2, 90, 91, 92, 180. Their median period would be 1, though one gets done
// every 30. They become 0, 30, 60, 90, 120, 150, 180.
func spread(steps []Step, group int) {
	last := len(steps) - 1
	for first := 0; first < last && group > 1; {
		size := group
		if last-first < 2*group { // the rest are too few for a group of their own
			size = last - first
		}
		begin := steps[first].Time.Start
		length := steps[first+size].Time.Start - begin
		for i := 1; i < size; i++ {
			step := &steps[first+i]
			step.Time.Start = max(step.Launching.Start, begin+length/int64(size)*int64(i))
		}
		first += size
	}
}

// endLast ends the last step with its own work. That is what its range launches, and then what runs within a median
// period of its beginning, up to as many ops as a median step has.
func (p *pacer) endLast(steps []Step, usualOps int) {
	last := &steps[len(steps)-1]
	limit := last.Time.Start
	if len(steps) > 1 {
		limit += int64(sample.Of(periods(steps)).Median())
	}
	closed := last.Launching.Start + 1
	if last.Instance != model.None {
		closed = p.model.Ranges[last.Instance].End
	}
	last.Launching.End = closed
	last.Time.End = max(last.Time.Start, closed)

	from := int(p.starts[len(steps)-1].position)
	for position := from; position < len(p.launches.Ops); position++ {
		op := p.launches.Op(position)
		launched := p.launches.Call(position).Start
		end := op.End
		if launched >= closed {
			if op.Start >= limit || position-from >= usualOps {
				return
			}
			end = min(end, limit)
		}
		last.Launching = last.Launching.Hull(interval.Span{Start: launched, End: launched + 1})
		last.Time.End = max(last.Time.End, end)
	}
}
