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
// But it begins no later than its first op on its busiest stream. Without that, one long copy in the
// background would hold back every step until it ends, and they would all take no time. A step that uses the loop's
// busiest stream goes by that one, so that a large copy beside it does not move its beginning.
type pacer struct {
	*series
	model    *model.Model
	launches *model.Launches
	queues   map[model.Queue]queueLoad // for the step at hand
	// mainQueue is the busiest over all steps.
	mainQueue model.Queue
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
	hasInstances := p.Kind == OfRange && !p.neverCloses(p.model)
	for i, at := range p.starts {
		steps[i] = Step{Instance: model.None, HasPeriod: i < last}
		steps[i].Launching.Start = p.time(p.model, at)
		if hasInstances {
			steps[i].Instance = at.index
		}
	}
	usualOps := p.usualOps()
	p.begin(steps, usualOps)
	for i := range last {
		steps[i].Launching.End = steps[i+1].Launching.Start
		steps[i].Time.End = steps[i+1].Time.Start
	}
	p.endLast(steps, usualOps)
	return steps
}

// begin sets when each step begins.
func (p *pacer) begin(steps []Step, usualOps int) {
	last := len(steps) - 1
	positionOf := func(step int) int {
		if step > last {
			return min(int(p.starts[last].position)+usualOps, len(p.launches.Ops))
		}
		return int(p.starts[step].position)
	}
	p.mainQueue = p.busiestQueue(positionOf(0), positionOf(last+1)).Queue
	// A step is hollow if it has no op to go by, and starts while earlier work runs.
	hollow := make([]bool, len(steps))
	overlapping := 0
	latest := int64(math.MinInt64)
	for i := range steps {
		begin := steps[i].Launching.Start
		if drained := p.launches.Drained(positionOf(i)); drained > begin {
			first := p.firstOp(positionOf(i), positionOf(i+1))
			hollow[i] = first == math.MaxInt64
			if first < drained {
				overlapping++
			}
			begin = max(begin, min(drained, first))
		}
		steps[i].Time.Start = max(begin, latest)
		if !hollow[i] {
			latest = steps[i].Time.Start
		}
	}
	shareWithHollow(steps, hollow)
	if 2*overlapping >= last {
		shareInGroups(steps, min(p.streamsInTurn(), p.mostAtOnce(steps)))
	}
}

// firstOp is when the first of the ops at some positions starts on their busiest stream, or else math.MaxInt64.
func (p *pacer) firstOp(from, to int) int64 {
	busiest := p.busiestQueue(from, to)
	if onMain, used := p.queues[p.mainQueue]; used {
		return onMain.first
	}
	return busiest.first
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

// busiestQueue is that of the ops at some positions. Another thread's copies do not count: they may be a loader's.
func (p *pacer) busiestQueue(from, to int) queueLoad {
	clear(p.queues)
	// Only these are noted of the busiest. Copying all of a load just after adding to it would stall the processor.
	var busiest model.Queue
	var mostWork int64
	// Most ops follow one of the same queue, so its load goes back into the map only when another comes.
	var load queueLoad
	store := func() {
		if load.work > 0 {
			p.queues[load.Queue] = load
		}
	}
	for position := from; position < to; position++ {
		op := p.launches.Op(position)
		own := model.Computes(op) || p.launches.Call(position).Thread == p.thread
		if !own || p.gpu != model.None && op.GPU != p.gpu {
			continue
		}
		if queue := p.model.QueueOf(op); load.work == 0 || queue != load.Queue {
			store()
			load = p.queues[queue]
			if load.work == 0 { // it is new, since no op is empty
				load = queueLoad{Queue: queue, first: op.Start}
			}
		}
		load.work += op.End - op.Start
		if load.work > mostWork {
			busiest = load.Queue
			mostWork = load.work
		}
	}
	store()
	if mostWork == 0 {
		return queueLoad{first: math.MaxInt64}
	}
	return p.queues[busiest]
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
		closed = p.model.Ranges.At(int(last.Instance)).End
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
