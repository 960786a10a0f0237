package loop

import (
	"math"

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
// But it begins no later than its first kernel on its busiest stream. Without that, one long copy in the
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

// queueLoad is a step's kernels on one stream: their time, and when the first starts.
type queueLoad struct{ work, first int64 }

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
	for i, at := range p.starts {
		from := int(at.position)
		to := min(from+usualOps, len(p.launches.Ops))
		if i < last {
			to = int(p.starts[i+1].position)
		}
		step := Step{Instance: model.None, HasPeriod: i < last}
		if p.Kind == OfRange {
			step.Instance = at.index
			step.Launching.Start = p.model.Ranges[at.index].Start
		} else {
			step.Launching.Start = p.launches.Call(from).Start
		}
		step.Time.Start = p.begin(step.Launching.Start, from, to)
		steps[i] = step
	}
	// Backwards, so that no step begins after a later one, as one without a kernel might.
	for i := last - 1; i >= 0; i-- {
		steps[i].Launching.End = steps[i+1].Launching.Start
		steps[i].Time.End = steps[i+1].Time.Start
		steps[i].Time.Start = min(steps[i].Time.Start, steps[i].Time.End)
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

// begin is when the step with that start on the CPU, and the ops at those positions, begins.
func (p *pacer) begin(start int64, from, to int) int64 {
	drained := p.launches.Drained(from)
	if drained <= start {
		return start
	}
	return max(start, min(drained, p.firstOnBusiestQueue(from, to)))
}

func (p *pacer) firstOnBusiestQueue(from, to int) int64 {
	clear(p.queues)
	busiest := queueLoad{first: math.MaxInt64}
	for position := from; position < to; position++ {
		op := p.launches.Op(position)
		if !model.Computes(op) || p.gpu != model.None && op.GPU != p.gpu {
			continue
		}
		queue := p.model.QueueOf(op)
		load, known := p.queues[queue]
		if !known {
			load.first = op.Start
		}
		load.work += op.End - op.Start
		p.queues[queue] = load
		if load.work > busiest.work {
			busiest = load
		}
	}
	return busiest.first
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
