package loop

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// stretch is some steps on the CPU, and on the GPU.
type stretch struct{ launching, time interval.Span }

var noStretch = stretch{interval.Nothing, interval.Nothing}

func stretchOf(steps []Step) stretch {
	if len(steps) == 0 {
		return noStretch
	}
	first := steps[0]
	last := steps[len(steps)-1]
	return stretch{first.Launching.Hull(last.Launching), first.Time.Hull(last.Time)}
}

// Extent runs from the beginning of the first kept step to the end of the last, over all tracks.
func (l *Loop) Extent() interval.Span {
	extent := interval.Nothing
	for i := range l.Tracks {
		extent = extent.Hull(stretchOf(l.Tracks[i].Kept()).time)
	}
	return extent
}

// Launching is the same on the CPU, with the skipped steps.
func (l *Loop) Launching() interval.Span {
	extent := interval.Nothing
	for i := range l.Tracks {
		extent = extent.Hull(stretchOf(l.Tracks[i].Steps).launching)
	}
	return extent
}

// Onwards is the time from the first kept step on, with whatever follows the loop.
func (l *Loop) Onwards(f *model.Facts) model.Windows {
	return l.windows(f, func(t *Track) []Step {
		if len(t.Kept()) == 0 {
			return nil
		}
		endless := t.Kept()[0]
		endless.Launching.End = math.MaxInt64
		endless.Time.End = math.MaxInt64
		return []Step{endless}
	})
}

// KeptWindows is the time of the kept steps.
func (l *Loop) KeptWindows(f *model.Facts) model.Windows { return l.windows(f, (*Track).Kept) }

// TimedWindows is the time of the kept steps that have a period.
func (l *Loop) TimedWindows(f *model.Facts) model.Windows { return l.windows(f, (*Track).Timed) }

func (l *Loop) windows(f *model.Facts, stepsOf func(*Track) []Step) model.Windows {
	launching := map[*Track]interval.Set{}
	time := map[*Track]interval.Set{}
	for i := range l.Tracks {
		track := &l.Tracks[i]
		var onCPU, onGPU interval.Set
		for _, step := range stepsOf(track) {
			onCPU = onCPU.Add(step.Launching)
			onGPU = onGPU.Add(step.Time)
		}
		launching[track] = onCPU
		time[track] = onGPU
	}
	var w model.Windows
	tracks := l.Index()
	for thread := range int32(len(f.Trace.Threads)) {
		track := tracks.trackFor(f.ProcessOf(thread), func(t *Track) bool { return t.Thread == thread })
		w.Threads = append(w.Threads, launching[track])
	}
	for gpu := range int32(len(f.Trace.GPUs)) {
		w.GPUs = append(w.GPUs, time[tracks.On(f, gpu)])
	}
	return w
}

// Watched ends each track at the first step that the GPUs finish only after the selected time. If the CPU runs ahead,
// it launches steps in a window whose busy and idle time lie outside it.
func (l *Loop) Watched(m *model.Model) *Loop {
	watched := l.Skipping(Skip{})
	for i := range watched.Tracks {
		track := &watched.Tracks[i]
		end := int64(math.MaxInt64)
		for _, gpu := range track.GPUs(m) {
			selected := m.Watching(gpu)
			end = min(end, selected[len(selected)-1].End)
		}
		if late := slices.IndexFunc(track.Steps, func(s Step) bool { return s.Time.End > end }); late >= 0 {
			track.Steps = slices.Clone(track.Steps[:late+1])
			track.Steps[late].HasPeriod = false
		}
	}
	return watched
}

// TrackIndex finds the track that a thread or GPU follows, without a look at those of other processes.
type TrackIndex struct {
	byProcess map[int32][]*Track
	longest   *Track
}

// Index is for a loop whose tracks no longer change.
func (l *Loop) Index() *TrackIndex {
	x := &TrackIndex{byProcess: map[int32][]*Track{}, longest: &l.Tracks[0]}
	for i := range l.Tracks {
		t := &l.Tracks[i]
		x.byProcess[t.Process] = append(x.byProcess[t.Process], t)
		if len(t.Steps) > len(x.longest.Steps) {
			x.longest = t
		}
	}
	return x
}

// Of lists the tracks of a process.
func (x *TrackIndex) Of(process int32) []*Track { return x.byProcess[process] }

// On is the track that a GPU follows. It is another process's if the GPU's own has none.
func (x *TrackIndex) On(f *model.Facts, gpu int32) *Track {
	return x.trackFor(f.Trace.GPUs[gpu].Process, func(t *Track) bool { return t.GPU == gpu })
}

// trackFor is the longest of the process's tracks that fit, or else of its others, or else of all. A process without
// the loop, such as a data loader, shares the clock of those that have it.
func (x *TrackIndex) trackFor(process int32, fits func(*Track) bool) *Track {
	own := prefer(x.Of(process), fits)
	if len(own) == 0 {
		return x.longest
	}
	return slices.MaxFunc(own, func(a, b *Track) int { return cmp.Compare(len(a.Steps), len(b.Steps)) })
}

// leastGPUShare is how much of the busiest GPU's time makes another part of the loop, and not a stray.
const leastGPUShare = 0.01

// GPUs lists the selected ones that work in a track's steps.
func (t *Track) GPUs(m *model.Model) []int32 {
	whole := stretchOf(t.Steps).time
	busy := map[int32]int64{}
	var gpus []int32
	var most int64
	for _, gpu := range m.GPUsOf(t.Process) {
		if t.GPU == model.None || t.GPU == gpu {
			gpus = append(gpus, gpu)
			busy[gpu] = m.Busy(gpu).Within(whole, new(interval.Cursor))
			most = max(most, busy[gpu])
		}
	}
	return slices.DeleteFunc(gpus, func(gpu int32) bool { return float64(busy[gpu]) < leastGPUShare*float64(most) })
}

// Busy gives, for each step, the time in which a GPU ran any op of any process, as a mean over the track's GPUs.
// It is nil if there are none.
func (t *Track) Busy(m *model.Model) []int64 {
	gpus := t.GPUs(m)
	if len(gpus) == 0 {
		return nil
	}
	busy := make([]int64, len(t.Steps))
	for _, gpu := range gpus {
		cover := m.HardwareBusy(gpu)
		var cursor interval.Cursor
		for i, step := range t.Steps {
			busy[i] += cover.Within(step.Time, &cursor)
		}
	}
	for i := range busy {
		busy[i] /= int64(len(gpus))
	}
	return busy
}

// BusyShare gathers some steps' busy times and periods.
type BusyShare struct{ busy, periods []int64 }

// Add adds a step.
func (b *BusyShare) Add(busy, period int64) {
	b.busy = append(b.busy, busy)
	b.periods = append(b.periods, period)
}

// Median is the median busy time over the median period, or NaN.
func (b *BusyShare) Median() float64 {
	return sample.Of(b.busy).Median() / sample.Of(b.periods).Median()
}

// Busy is the busy share of the kept steps. It is NaN without a GPU or a period.
func (l *Loop) Busy(m *model.Model) float64 {
	var share BusyShare
	for _, track := range l.Tracks {
		busy := track.Busy(m)
		if busy == nil {
			continue
		}
		for i, step := range track.Timed() {
			share.Add(busy[track.Skipped+i], step.Time.Len())
		}
	}
	return share.Median()
}

// Working lists the tracks that have a GPU or, if none does, all.
func (l *Loop) Working(m *model.Model) []Track {
	working := slices.DeleteFunc(slices.Clone(l.Tracks), func(t Track) bool { return len(t.GPUs(m)) == 0 })
	if len(working) == 0 {
		return l.Tracks
	}
	return working
}
