package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Class says what a lane holds.
type Class string

// The classes. An op's is its kind.
const (
	Range      Class = "range"
	MPI        Class = "mpi"
	CUDA       Class = "cuda"
	OS         Class = "os"
	Instant    Class = "mark"
	Projection Class = "projection"
	Gap        Class = "gap"
	Path       Class = "path"
)

// Lane is one row of the picture.
type Lane struct {
	Group, Title string
	Class        Class
	// PID is that of its thread or GPU, and ID the thread's own id or the GPU's device number.
	PID, ID int64
	key     laneKey
}

// section is a run of lanes that hold the same sort of thing, in order from the top.
type section uint8

const (
	rangeSection section = iota
	mpiSection
	markSection
	cudaSection
	osSection
	projectionSection
	opSection
	gapSection
)

// laneKey identifies a lane, and its fields order the lanes: by process, its threads and then its GPUs.
type laneKey struct {
	process int32
	// gpu is model.None for a thread's own lanes, and owner is then that thread.
	gpu, owner int32
	section    section
	// thread is for projections, and depth for those and for ranges.
	thread int32
	depth  int
	// kind and stream are for ops.
	kind   trace.OpKind
	stream int64
}

func (k laneKey) compare(other laneKey) int {
	return cmp.Or(
		cmp.Compare(k.process, other.process),
		cmp.Compare(k.gpu, other.gpu),
		cmp.Compare(k.owner, other.owner),
		cmp.Compare(k.section, other.section),
		cmp.Compare(k.thread, other.thread),
		cmp.Compare(k.depth, other.depth),
		cmp.Compare(k.kind, other.kind),
		cmp.Compare(k.stream, other.stream),
	)
}

func (b *builder) gpuKey(gpu int32, s section) laneKey {
	return laneKey{process: b.Trace.GPUs[gpu].Process, gpu: gpu, section: s}
}

func (b *builder) threadKey(thread int32, s section) laneKey {
	return laneKey{process: b.ProcessOf(thread), gpu: model.None, owner: thread, section: s}
}

// lane is the position of the lane with a key, which it adds if it is new.
func (b *builder) lane(key laneKey, title string, class Class) int {
	position, known := b.positions[key]
	if !known {
		position = len(b.Lanes)
		b.positions[key] = position
		b.Lanes = append(b.Lanes, Lane{
			Group: b.groupName(key),
			Title: title,
			Class: class,
			PID:   b.PID(key.process),
			ID:    b.ownerID(key),
			key:   key,
		})
	}
	return position
}

func (b *builder) ownerID(key laneKey) int64 {
	if key.gpu == model.None {
		return b.Trace.Threads[key.owner].TID
	}
	return b.Trace.GPUs[key.gpu].Device
}

// groupName names the thread or GPU that a lane belongs to.
func (b *builder) groupName(key laneKey) string {
	if key.gpu == model.None {
		thread := &b.Trace.Threads[key.owner]
		return strings.TrimSpace(fmt.Sprintf("Thread %d %s", thread.TID, thread.Name))
	}
	gpus := b.Trace.GPUs
	device := gpus[key.gpu].Device
	if gpus[0].Process == gpus[len(gpus)-1].Process { // they go by process, so one has them all
		return fmt.Sprintf("GPU %d", device)
	}
	return fmt.Sprintf("GPU %d (pid %d)", device, b.PID(key.process))
}
