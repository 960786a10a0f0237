package steps

import (
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// Cost is what one instance of a range took.
type Cost struct {
	// End is when both the range and its work had ended.
	Start, End int64
	Values     [MetricCount]int64
	Ops, Lost  int64
	// Untraced is set if the CUDA work of its process is not in the export.
	Untraced bool
}

// Tells is false for a metric that depends on work which was not traced.
func (c *Cost) Tells(metric Metric) bool { return !c.Untraced || metric == Wall || metric == Period }

// Timer measures instances. Each goroutine needs its own. The trace must have [loop.Parts].
type Timer struct {
	Known Known
	model *model.Model
	meter *meter.Meter
	// previous has, for each op, the one before it on its stream, or model.None.
	previous  []int32
	launchers []bool            // per thread
	launches  []*model.Launches // per process
	cursors   []int             // per process
	namesStep map[int32]bool    // for the names that were asked about
	// runs are the ops of the instance at hand.
	runs [][]int32
}

// NewTimer prepares to measure a model's ranges.
func NewTimer(m *model.Model) *Timer {
	timer := &Timer{
		model:     m,
		meter:     meter.New(m),
		previous:  previousOf(m.Facts),
		launchers: m.Launchers(),
		namesStep: map[int32]bool{},
		cursors:   make([]int, len(m.Trace.Processes)),
	}
	for process := range int32(len(m.Trace.Processes)) {
		timer.launches = append(timer.launches, m.Launches(process))
	}
	for metric := range timer.Known {
		timer.Known[metric] = m.HasOps()
	}
	timer.Known[Wall] = true
	timer.Known[Period] = true
	timer.Known[Elapsed] = m.HasOps() || !quality.HasLaunchCalls(m.Facts)
	return timer
}

// Measure measures the range with that index, by all metrics but Period. It is fastest in rising order.
func (timer *Timer) Measure(index int32) Cost {
	r := timer.model.Ranges.At(int(index))
	in := timer.meter.Instance(int(index))
	work := timer.workOf(index, in)
	cost := Cost{Start: r.Start, End: max(r.End, work.End), Ops: in.Ops, Lost: in.Lost, Untraced: in.Untraced > 0}
	cost.Values = [MetricCount]int64{
		Wall:     in.Wall,
		Busy:     in.Busy,
		Span:     in.Span,
		Kernel:   in.ByKind[trace.Kernel],
		Memcpy:   in.ByKind[trace.Memcpy],
		CPUOnly:  in.CPUOnly(),
		SpanIdle: in.Span - in.SpanBusy,
		// Earlier work can hide neither its own time on a GPU, nor that in which its thread worked.
		Elapsed: max(cost.End-timer.freedAt(r, work), in.MostBusy, in.Wall-in.Waiting),
	}
	return cost
}

// workOf sets timer.runs to the ops that an instance's elapsed time covers, and gives their extent.
func (timer *Timer) workOf(index int32, in *meter.Instance) interval.Span {
	timer.runs = timer.runs[:0]
	if in.Ops > 0 {
		timer.runs = timer.meter.Runs(int(index), timer.runs)
	}
	extent := in.Extent
	ownsKernels := in.ByKind[trace.Kernel]+in.ByKind[trace.Graph] > 0
	if !ownsKernels && in.Reach > in.Sum() && timer.delegates(index) {
		kernels := timer.launchedDuring(timer.model.Ranges.At(int(index)))
		for _, op := range kernels {
			extent = extent.Hull(model.OpSpan(&timer.model.Trace.Ops[op]))
		}
		timer.runs = append(timer.runs, kernels)
	}
	return extent
}

// delegates reports whether the kernels that other threads launch during a range are its own. That is so on a main
// thread that launches none itself, and for a step. It is not so for a loader, beside which the program goes on.
func (timer *Timer) delegates(index int32) bool {
	m := timer.model
	thread := m.Ranges.At(int(index)).Thread()
	if m.IsMain(thread) && !timer.launchers[thread] {
		return true
	}
	name := m.NameID(m.Ranges.At(int(index)))
	if _, known := timer.namesStep[name]; !known {
		timer.namesStep[name] = framework.NamesStep(m.Names[name])
	}
	return timer.namesStep[name]
}

// launchedDuring lists the selected kernels and graphs that any thread of its process launches while a range is open.
func (timer *Timer) launchedDuring(r trace.Range) []int32 {
	launches, position := timer.seek(r)
	var kernels []int32
	for ; position < len(launches.Ops) && launches.Call(position).Start < r.End; position++ {
		if op := launches.Ops[position]; model.Computes(launches.Op(position)) && timer.model.OpSelected(int(op)) {
			kernels = append(kernels, op)
		}
	}
	return kernels
}

// seek finds the first launch of its process from a range's start on.
func (timer *Timer) seek(r trace.Range) (launches *model.Launches, position int) {
	process := timer.model.ProcessOf(r.Thread())
	launches = timer.launches[process]
	timer.cursors[process] = launches.Seek(timer.cursors[process], r.Start)
	return launches, timer.cursors[process]
}

// freedAt is when earlier work stopped holding a range up. Its elapsed time begins there, as if the program had
// synchronised:
//
//	CPU        [ A ][ B ]
//	stream 1     [ A's work ][ B's work ]
//	stream 2   [ a long copy, launched earlier        ]
//	           |-- A's time -|- B's time |
//
// A's work holds B up, since B's lies behind it on their stream. The copy holds up neither. It would if B's work
// were launched in time and yet all began after the copy, or if B's thread waited for it before its first launch.
func (timer *Timer) freedAt(r trace.Range, work interval.Span) int64 {
	m := timer.model
	launches, position := timer.seek(r)
	drained := launches.Drained(position)
	if drained <= r.Start {
		return r.Start
	}
	firstLaunch := r.End
	for _, run := range timer.runs {
		if len(run) > 0 {
			firstLaunch = min(firstLaunch, m.Launch(int(run[0])).Time)
		}
	}
	if !work.Empty() && firstLaunch < drained && drained <= work.Start {
		return drained
	}
	freed := r.Start + timer.meter.Waited(r.Thread(), interval.Span{Start: r.Start, End: min(drained, firstLaunch)})
	for _, run := range timer.runs {
		for _, op := range run {
			freed = max(freed, timer.endOfEarlier(timer.previous[op], r.Start))
			if freed >= drained {
				return drained
			}
		}
	}
	return freed
}

// endOfEarlier is when an op ends, if there is one and it was launched before a time. Otherwise it is that time.
func (timer *Timer) endOfEarlier(op int32, time int64) int64 {
	if op == model.None {
		return time
	}
	if launch := timer.model.Launch(int(op)); launch.Thread == model.None || launch.Time >= time {
		return time
	}
	return timer.model.Trace.Ops[op].End
}

var previousOf = model.PerTrace(findPrevious)

func findPrevious(f *model.Facts) []int32 {
	ops := f.Trace.Ops
	previous := huge.Make[int32](len(ops), len(ops))
	latest := map[model.Queue]int32{}
	for i := range ops {
		queue := f.QueueOf(&ops[i])
		before, found := latest[queue]
		if !found {
			before = model.None
		}
		previous[i] = before
		latest[queue] = int32(i)
	}
	return previous
}
