package steps

import (
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// Metric is something measured of each instance.
type Metric int

// The metrics. All but Elapsed are the columns of those names in `nsysq ranges`.
const (
	Wall Metric = iota
	Busy
	Span
	Kernel
	Memcpy
	CPUOnly
	SpanIdle
	// Elapsed is what a timer that synchronises would show.
	Elapsed
	MetricCount
)

// DefaultMetric is measured unless the user says otherwise.
const DefaultMetric = Elapsed

// Metrics lists them all.
var Metrics = []Metric{Wall, Busy, Span, Kernel, Memcpy, CPUOnly, SpanIdle, Elapsed}

var metricNames = [MetricCount]string{
	Wall:     "wall",
	Busy:     "busy",
	Span:     "span",
	Kernel:   "kernel",
	Memcpy:   "memcpy",
	CPUOnly:  "cpu_only",
	SpanIdle: "span_idle",
	Elapsed:  "elapsed",
}

// String is the metric's column without "_ns".
func (m Metric) String() string { return metricNames[m] }

// Known says which metrics an export can tell.
type Known [MetricCount]bool

// Step is one instance.
type Step struct {
	// Instance indexes the model's ranges, and Number counts from 1 in the process.
	Instance, Number int32
	Process          int32
	PID, TID         int64
	// End is when both the range and its work had ended.
	Start, End int64
	Values     [MetricCount]int64
	Ops, Lost  int64
	// GPUs is how many it used.
	GPUs int64
}

// Timer measures instances. Each goroutine needs its own.
type Timer struct {
	Known    Known
	model    *model.Model
	meter    *meter.Meter
	backlogs []backlog // per process
	cursors  []int     // per process
}

// NewTimer prepares to measure a model's ranges.
func NewTimer(m *model.Model) *Timer {
	timer := &Timer{
		model:    m,
		meter:    meter.New(m),
		backlogs: backlogsOf(m.Facts),
		cursors:  make([]int, len(m.Trace.Processes)),
	}
	for metric := range timer.Known {
		timer.Known[metric] = m.HasOps()
	}
	timer.Known[Wall] = true
	timer.Known[Elapsed] = m.HasOps() || !quality.HasLaunchCalls(m.Facts)
	return timer
}

// Measure measures the range with that index. It is fastest in rising order.
//
// Its elapsed time begins only when the work launched before it has ended, as if the program had synchronised:
//
//	CPU   [ A ][ B ]
//	GPU     [ A's work ][ B's work ]
//	      |-- A's time -|- B's time |
func (timer *Timer) Measure(index int32) Step {
	m := timer.model
	r := &m.Ranges[index]
	in := timer.meter.Instance(int(index))
	s := Step{
		Instance: index,
		Process:  m.ProcessOf(r.Thread()),
		Start:    r.Start,
		End:      max(r.End, in.Extent.End),
		Ops:      in.Ops,
		Lost:     in.Lost,
		GPUs:     int64(len(in.Projections)),
	}
	s.PID, s.TID = m.IDs(r.Thread())
	start := timer.backlogs[s.Process].drained(r.Start, &timer.cursors[s.Process])
	s.Values = [MetricCount]int64{
		Wall:     in.Wall,
		Busy:     in.Busy,
		Span:     in.Span,
		Kernel:   in.ByKind[trace.Kernel],
		Memcpy:   in.ByKind[trace.Memcpy],
		CPUOnly:  in.CPUOnly(),
		SpanIdle: in.Span - in.SpanBusy,
		// On another stream, its work may have run beside the earlier work.
		Elapsed: max(s.End-start, in.MostBusy),
	}
	return s
}

// backlog has those of a process's launches whose work ends later than that of all before, and those ends.
type backlog struct{ launches, ends []int64 }

// drained is the first moment, from a time on, at which all that was launched before that time has ended.
func (b *backlog) drained(time int64, cursor *int) int64 {
	*cursor = interval.Seek(b.launches, *cursor, time)
	if *cursor == 0 {
		return time
	}
	return max(time, b.ends[*cursor-1])
}

var backlogsOf = model.PerTrace(findBacklogs)

func findBacklogs(f *model.Facts) []backlog {
	t := f.Trace
	backlogs := make([]backlog, len(t.Processes))
	for call, op := range lastOps(t) {
		if op == model.None {
			continue
		}
		b := &backlogs[f.ProcessOf(t.Calls[call].Thread)]
		if end := t.Ops[op].End; len(b.ends) == 0 || end > b.ends[len(b.ends)-1] {
			b.launches = append(b.launches, t.Calls[call].Start)
			b.ends = append(b.ends, end)
		}
	}
	return backlogs
}

// lastOps gives, for each call, the one of its ops that ends last, or None.
func lastOps(t *trace.Trace) []int32 {
	last := huge.Make[int32](len(t.Calls), len(t.Calls))
	for call := range last {
		last[call] = model.None
	}
	for i := range t.Ops {
		op := &t.Ops[i]
		if op.Launch == model.None {
			continue
		}
		if other := last[op.Launch]; other == model.None || op.End > t.Ops[other].End {
			last[op.Launch] = int32(i)
		}
	}
	return last
}
