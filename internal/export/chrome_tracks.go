package export

import (
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/internal/base/interval"
)

// content is what a track shows.
type content uint8

const (
	threadRanges content = iota
	threadCalls
	threadMPI
	threadMarks
	projectedRanges
	streamOps
	idleGaps
	criticalPath
)

// threadSuffixes end the titles of a thread's tracks.
var threadSuffixes = map[content]string{
	threadRanges: "",
	threadCalls:  " CUDA calls",
	threadMPI:    " MPI calls",
	threadMarks:  " marks",
}

// trackKey names a track.
type trackKey struct {
	content content
	// owner is the index of the thread or GPU.
	owner int32
	// part is the thread whose ranges are projected, or the stream.
	part int64
}

// track is the lanes that one thread or stream needs, so that the slices of each lane nest.
type track struct {
	pid   int
	title string
	// nests is set if a slice may lie inside another.
	nests bool
	lanes []lane
}

type lane struct {
	tid int
	// open has the ends of its open slices, the innermost last.
	open []int64
}

const (
	// searchedLanes bounds the look for a free lane where thousands of ranges cross, or a million nest.
	searchedLanes = 256
	// deepestNesting is the most slices that are open on a lane. Perfetto drops those past 512.
	deepestNesting = 500
)

// place writes a slice on the first lane of a track where it fits. A track's slices must come in order of start.
func (c *chrome) place(key trackKey, s slice) row {
	t := c.track(key)
	i := max(len(t.lanes)-searchedLanes, 0)
	for i < len(t.lanes) && !t.lanes[i].fits(s.Span, t.nests) {
		i++
	}
	if i == len(t.lanes) {
		c.addLane(t)
	}
	t.lanes[i].open = append(t.lanes[i].open, s.End)
	on := row{t.pid, t.lanes[i].tid}
	c.events.slice(on, s)
	return on
}

// fits closes the slices that end before a span, and reports whether the span can go there.
func (l *lane) fits(span interval.Span, nests bool) bool {
	for len(l.open) > 0 && l.open[len(l.open)-1] <= span.Start {
		l.open = l.open[:len(l.open)-1]
	}
	if len(l.open) == 0 {
		return true
	}
	return nests && len(l.open) < deepestNesting && l.open[len(l.open)-1] >= span.End
}

func (c *chrome) addLane(t *track) {
	title := t.title
	if len(t.lanes) > 0 {
		title += fmt.Sprintf(" (%d)", len(t.lanes)+1)
	}
	t.lanes = append(t.lanes, lane{tid: c.nextTID})
	c.events.name("thread_name", row{t.pid, c.nextTID}, title)
	c.nextTID++
}

// track finds or starts one, and names its group if it is the first there.
func (c *chrome) track(key trackKey) *track {
	if known := c.tracks[key]; known != nil {
		return known
	}
	t, group := c.describe(key)
	c.tracks[key] = t
	if !c.namedGroups[t.pid] {
		c.namedGroups[t.pid] = true
		c.events.name("process_name", row{t.pid, c.nextTID}, group)
	}
	return t
}

// The viewer's pids count from 1: first the processes, then the GPUs, and last the critical path.

func (c *chrome) pidOfProcess(process int32) int { return 1 + int(process) }

func (c *chrome) pidOfGPU(gpu int32) int { return 1 + len(c.model.Trace.Processes) + int(gpu) }

func (c *chrome) pidOfPath() int { return c.pidOfGPU(int32(len(c.model.Trace.GPUs))) }

// describe gives an empty track, and the title of its group.
func (c *chrome) describe(key trackKey) (t *track, group string) {
	m := c.model
	if key.content == criticalPath {
		return &track{pid: c.pidOfPath(), title: "Kind"}, "Critical path"
	}
	if suffix, ofThread := threadSuffixes[key.content]; ofThread {
		thread := &m.Trace.Threads[key.owner]
		title := strings.TrimSpace(fmt.Sprint("Thread ", thread.TID, " ", thread.Name)) + suffix
		t = &track{pid: c.pidOfProcess(thread.Process), title: title, nests: true}
		return t, fmt.Sprint("Process ", m.PID(thread.Process))
	}
	t = &track{pid: c.pidOfGPU(key.owner)}
	switch {
	case key.content == projectedRanges:
		t.title = fmt.Sprint("Projected ranges of thread ", m.Trace.Threads[key.part].TID)
		t.nests = true
	case key.content == idleGaps:
		t.title = "Idle"
	case key.part < 0:
		t.title = "Stream unknown"
	default:
		t.title = fmt.Sprint("Stream ", key.part)
	}
	gpu := &m.Trace.GPUs[key.owner]
	return t, strings.TrimSpace(fmt.Sprintf("GPU %d of process %d %s", gpu.Device, m.PID(gpu.Process), gpu.Model))
}
