package model

import "github.com/nsysq/nsysq/internal/base/interval"

const (
	// epochTimes is three years: no capture lasts so long, and every date is later.
	epochTimes = 1e17
	second     = 1e9
	day        = 86400 * second
)

// FirstTime is when the first op, CUDA call or range starts, or 0 if there is none. Every command loads
// those, so all agree on it.
func (f *Facts) FirstTime() int64 {
	t := f.Trace
	first := interval.Nothing.Start
	if len(t.Ops) > 0 {
		first = t.Ops[0].Start
	}
	if len(t.Calls) > 0 {
		first = min(first, t.Calls[0].Start)
	}
	if len(t.Ranges) > 0 {
		first = min(first, t.Ranges[0].Start)
	}
	if first == interval.Nothing.Start {
		return 0
	}
	return first
}

// origin is the capture's start on the export's clock, which --ts-normalize and --ts-shift both move.
func (f *Facts) origin() int64 {
	info := &f.Trace.Info
	if !f.hasEpochTimes() {
		return info.TimeShift
	}
	first := f.FirstTime()
	start := info.SessionStart + info.TimeShift
	if info.SessionStart > epochTimes && first-start > -second && first-start <= max(info.Duration, day) {
		return start
	}
	return first
}

func (f *Facts) hasEpochTimes() bool { return f.FirstTime()-f.Trace.Info.TimeShift >= epochTimes }

// UnixOffset is what turns the export's times into nanoseconds since 1970, if the export tells.
func (f *Facts) UnixOffset() (offset int64, known bool) {
	info := &f.Trace.Info
	if f.hasEpochTimes() {
		return -info.TimeShift, true
	}
	return info.SessionStart - info.TimeShift, info.SessionStart > 0
}

// Time reads a time that a user gave: since the capture's start, unless it is an epoch time itself.
func (f *Facts) Time(given int64) int64 {
	if given >= epochTimes {
		return given
	}
	return given + f.Origin
}
