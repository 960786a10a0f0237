package util

import "github.com/nsysq/nsysq/internal/base/interval"

// Options ask for windows of time. The zero value asks for none.
type Options struct {
	// Window is their length in nanoseconds. If it is 0, Windows is their number.
	Window, Windows int64
}

// Width is the length of a window, or 0 for none.
func (o Options) Width(gpus []GPU) int64 {
	if o.Window > 0 || o.Windows == 0 {
		return o.Window
	}
	roundedUp := (extentOf(gpus).Len() + o.Windows - 1) / o.Windows
	return max(roundedUp, 1)
}

func extentOf(gpus []GPU) interval.Span {
	extent := interval.Nothing
	for i := range gpus {
		extent = extent.Hull(gpus[i].Extent())
	}
	return extent
}

// Windows divides the GPUs' time into windows of one width, which all count from the earliest op. There can be
// millions, so each is measured only when it is asked for. With a width of 10:
//
//	time    0    10   20   30   40   50
//	GPU 0   [ 0 ][ 1 ][ 2 ]               first 0, ends 3
//	GPU 1             [ 3 ][ 4 ][ 5 ]     first 2, ends 6
//
// Window 4 is the second of GPU 1, so it starts at (2 + 1) × 10.
type Windows struct {
	gpus          []GPU
	origin, width int64
	// first is how many widths from the origin each GPU's windows begin.
	first []int64
	// ends counts the windows up to each GPU's last.
	ends []int64
}

// NewWindows needs a positive width.
func NewWindows(gpus []GPU, width int64) *Windows {
	w := &Windows{gpus: gpus, origin: extentOf(gpus).Start, width: width}
	var count int64
	for i := range gpus {
		extent := gpus[i].Extent()
		first := (extent.Start - w.origin) / width
		last := (extent.End - 1 - w.origin) / width
		count += last - first + 1
		w.first = append(w.first, first)
		w.ends = append(w.ends, count)
	}
	return w
}

// Len is the number of windows of all GPUs.
func (w *Windows) Len() int64 {
	if len(w.ends) == 0 {
		return 0
	}
	return w.ends[len(w.ends)-1]
}

// At measures the i-th window; they go by GPU and then by time.
func (w *Windows) At(i int64) (*GPU, Usage) {
	position := interval.Seek(w.ends, 0, i+1)
	onGPU := i
	if position > 0 {
		onGPU -= w.ends[position-1]
	}
	g := &w.gpus[position]
	start := w.origin + (w.first[position]+onGPU)*w.width
	length := min(w.width, g.Extent().End-start) // a huge width would overflow the end
	return g, g.In(interval.Span{Start: start, End: start + length})
}
