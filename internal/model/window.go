package model

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// Window is what a trace may be loaded with for this selection, or nil. It is for an export whose clock starts with
// the capture; see [Facts.StartsAtZero].
func (s Selection) Window() *trace.Window {
	if s.From == nil && s.To == nil {
		return nil
	}
	window := &trace.Window{From: interval.Always.Start, To: interval.Always.End, Matters: mayBeLost}
	if s.From != nil {
		window.From = *s.From
	}
	if s.To != nil {
		window.To = *s.To
	}
	if window.From >= epochTimes || s.To != nil && window.To >= epochTimes {
		return nil
	}
	return window
}

// Widen makes a window hold some of the export's time too, and reports whether it had to change.
func (f *Facts) Widen(window *trace.Window, span interval.Span) (changed bool) {
	if span == interval.Nothing {
		return false
	}
	from := span.Start - f.Origin
	to := span.End - f.Origin
	changed = from < window.From || to > window.To
	window.From = min(window.From, from)
	window.To = max(window.To, to)
	return changed
}

// mayBeLost reports whether a call without an op helps to tell lost launches, wherever it lies.
func mayBeLost(name string) bool {
	class := &classify([]string{name})[0]
	return class.AsksForWork() || class.BeginsCapture || class.EndsCapture
}

// StartsAtZero is false for an export whose times are dates.
func (f *Facts) StartsAtZero() bool { return !hasEpochTimes(f.Trace) }

// HostsAreContested reports whether some helper's host is chosen by counting the launches of several threads.
func (f *Facts) HostsAreContested() bool {
	candidates := make([]int, len(f.Trace.Processes))
	for thread, launches := range f.Launchers() {
		if launches && !f.Helpers[thread] {
			candidates[f.ProcessOf(int32(thread))]++
		}
	}
	for thread, lender := range f.lenders {
		if lender != None && candidates[f.ProcessOf(int32(thread))] > 1 {
			return true
		}
	}
	return false
}
