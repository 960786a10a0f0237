package trace

import "fmt"

// Options say what to load. The zero value loads ops, calls and ranges with their whole names.
type Options struct {
	Parts Parts
	// Fold shortens a range's name before it is stored; see package nvtx. It may change its
	// argument, and is called from several goroutines.
	Fold func(name []byte) []byte
	// PackRanges lets the load halve the memory of the ranges, by leaving Trace.Ranges empty. Read them through
	// [Trace.RangeList]. It has no effect without Fold, or on a window.
	PackRanges bool
	// MaxEvents and MaxNameBytes refuse a file that would exhaust memory. 0 is no limit.
	MaxEvents, MaxNameBytes int64
	// Window, unless it is nil, lets the load drop events that are far from it.
	Window *Window
	// Progress is told the share of the rows read so far, from several goroutines.
	Progress func(share float64)
}

// LimitError reports an export that exceeds a limit of [Options].
type LimitError struct {
	// Events is true for MaxEvents, and false for MaxNameBytes.
	Events bool
	Limit  int64
}

func (e *LimitError) Error() string {
	if e.Events {
		return fmt.Sprintf("it has more than %d events", e.Limit)
	}
	return fmt.Sprintf("it has a name longer than %d bytes", e.Limit)
}
