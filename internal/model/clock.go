package model

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

const (
	// epochTimes is three years: no capture lasts so long, and every date is later.
	epochTimes = 1e17
	second     = 1e9
	day        = 86400 * second
)

// FirstTime is when the first op, CUDA call or range starts, or 0 if there is none. Every command loads
// those, so all agree on it.
func FirstTime(t *trace.Trace) int64 {
	first := interval.Nothing.Start
	if len(t.Ops) > 0 {
		first = t.Ops[0].Start
	}
	if len(t.Calls) > 0 {
		first = min(first, t.Calls[0].Start)
	}
	if ranges := t.RangeList(); ranges.Len() > 0 {
		first = min(first, ranges.At(0).Start)
	}
	if first == interval.Nothing.Start {
		return 0
	}
	return first
}

// origin is the capture's start on the export's clock, which the exporter may have shifted or set to Unix time.
func origin(t *trace.Trace) int64 {
	info := &t.Info
	if !hasEpochTimes(t) {
		return info.TimeShift
	}
	first := FirstTime(t)
	start := info.SessionStart + info.TimeShift
	// The session's start is trusted only if the events fit it.
	if info.SessionStart > epochTimes && first-start > -second && first-start <= max(info.Duration, day) {
		return start
	}
	return first
}

func hasEpochTimes(t *trace.Trace) bool { return FirstTime(t)-t.Info.TimeShift >= epochTimes }

// UnixOffset is what turns the export's times into nanoseconds since 1970, if the export tells.
func UnixOffset(t *trace.Trace) (offset int64, known bool) {
	if hasEpochTimes(t) {
		return -t.Info.TimeShift, true
	}
	return t.Info.SessionStart - t.Info.TimeShift, t.Info.SessionStart > 0
}

// exportTime reads a time that a user gave: since the capture's start, unless it is an epoch time itself.
func (f *Facts) exportTime(given int64) int64 {
	if given >= epochTimes {
		return given
	}
	return given + f.Origin
}

// Lifetimes is, for each process, the hull of its calls and ranges.
func (f *Facts) Lifetimes() []interval.Span { return lifetimesOf(f) }

var lifetimesOf = PerTrace(findLifetimes)

func findLifetimes(f *Facts) []interval.Span {
	t := f.Trace
	threads := Filled(len(t.Threads), interval.Nothing)
	for i := range t.Calls {
		c := &t.Calls[i]
		threads[c.Thread] = threads[c.Thread].Hull(CallSpan(c))
	}
	ranges := t.RangeList()
	for i := range ranges.Len() {
		r := ranges.At(i)
		threads[r.Thread()] = threads[r.Thread()].Hull(RangeSpan(r))
	}
	processes := Filled(len(t.Processes), interval.Nothing)
	for i, thread := range t.Threads {
		processes[thread.Process] = processes[thread.Process].Hull(threads[i])
	}
	return processes
}
