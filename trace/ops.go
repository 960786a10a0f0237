package trace

import (
	"github.com/nsysq/nsysq/internal/huge"
	"github.com/nsysq/nsysq/internal/order"
)

type gpuKey struct{ process, device int64 }

type opKey struct{ process, correlation int64 }

// rawShape is a Shape with string ids for names.
type rawShape struct {
	shortName, fullName int64
	bytes               int64
	details             [11]int64 // as in detailFields and kernelFields
	kind                OpKind
	direction           Direction
	source, destination MemoryKind
}

const (
	opFields     = "start end globalPid deviceId correlationId "
	detailFields = " streamId? contextId?"
	kernelFields = " gridX? gridY? gridZ? blockX? blockY? blockZ? registersPerThread? staticSharedMemory? dynamicSharedMemory? demangledName?"
	firstOwn     = 5 // the index of a table's first field after opFields
)

// Kernels are most of the ops. They go first, so that only the others need room to be merged in.
var opTables = []struct {
	name, fields string
	kind         OpKind
}{
	{"CUPTI_ACTIVITY_KIND_KERNEL", "shortName?", Kernel},
	{"CUPTI_ACTIVITY_KIND_MEMCPY", "bytes copyKind srcKind? dstKind?", Memcpy},
	{"CUPTI_ACTIVITY_KIND_MEM_DECOMPRESS", "sourceBytes? copyKind? srcKind? dstKind?", Memcpy},
	{"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "", Graph},
	{"CUPTI_ACTIVITY_KIND_MEMSET", "bytes? memKind?", Memset},
}

func opsInOrder(a, b *Op) bool { return a.Start < b.Start }

func (l *loader) planOps() func() error {
	sources := make([]*source, len(opTables))
	total := 0
	for i, table := range opTables {
		declarations := opFields + table.fields
		if l.Parts&OpDetails != 0 {
			if declarations += detailFields; table.kind == Kernel {
				declarations += kernelFields
			}
		}
		sources[i] = l.plan(table.name, declarations)
		total += sources[i].maxRows()
	}
	return func() error {
		ops := huge.Make[Op](0, total)
		for i := range sources {
			own := len(fields(opFields + opTables[i].fields))
			kept, err := fill(l, sources[i], ops[len(ops):total], func() decoder[Op] { return l.opDecoder(opTables[i].kind, own) })
			if err != nil {
				return err
			}
			if ops = ops[:len(ops)+kept]; opTables[i].kind == Kernel {
				l.kernelRows = kept
			}
		}
		l.trace.Ops = ops
		return nil
	}
}

// opDecoder reads rows whose fields from firstDetail on, if any, are the details.
func (l *loader) opDecoder(kind OpKind, firstDetail int) decoder[Op] {
	gpus, shapes := newCache(&l.gpus), newCache(&l.shapes)
	shape := rawShape{kind: kind, shortName: noString, fullName: noString, bytes: -1, source: UnknownMemory, destination: UnknownMemory}
	for i := range shape.details {
		shape.details[i] = -1
	}
	return func(r row, op *Op) bool {
		gpu := gpuKey{r[2].Int >> idBits, r[3].Int}
		if !l.timed(r, 1) {
			l.lock.Lock()
			defer l.lock.Unlock()
			l.droppedOps = append(l.droppedOps, opKey{gpu.process, r[4].Int})
			return false
		}
		own := r[firstOwn:]
		switch kind {
		case Kernel:
			shape.shortName = intOr(&own[0], noString)
		case Memset:
			shape.bytes, shape.destination = intOr(&own[0], -1), memoryKind(intOr(&own[1], -1))
		case Memcpy:
			shape.bytes, shape.direction = intOr(&own[0], -1), Direction(min(uint64(own[1].Int), 255))
			shape.source, shape.destination = memoryKind(intOr(&own[2], -1)), memoryKind(intOr(&own[3], -1))
		}
		hash := shape.shortName + shape.bytes*31 + int64(shape.direction)<<40
		for i := range r[firstDetail:] {
			value := &r[firstDetail+i]
			if hash = hash*31 + value.Int; i < len(shape.details) {
				shape.details[i] = intOr(value, -1)
			} else {
				shape.fullName = intOr(value, noString)
			}
		}
		*op = Op{Start: r[0].Int, End: r[1].Int, Correlation: r[4].Int, Launch: -1, Kind: kind,
			GPU: gpus.id(gpu, gpu.process*31+gpu.device), Shape: shapes.id(shape, hash)}
		return true
	}
}

func memoryKind(number int64) MemoryKind {
	return MemoryKind(min(uint64(number), uint64(UnknownMemory)))
}

func (l *loader) finishOps(gpuOf []int32) {
	t := l.trace
	shapeOf := make([]int32, len(l.shapes.keys)) // 1 more than the final index, given in row order
	for i := range t.Ops {
		op := &t.Ops[i]
		if shapeOf[op.Shape] == 0 {
			t.Shapes = append(t.Shapes, l.resolveShape(&l.shapes.keys[op.Shape]))
			shapeOf[op.Shape] = int32(len(t.Shapes))
		}
		op.GPU, op.Shape = gpuOf[op.GPU], shapeOf[op.Shape]-1
	}
	order.Stable(t.Ops[:l.kernelRows], opsInOrder)
	order.Stable(t.Ops[l.kernelRows:], opsInOrder)
	order.Merge(t.Ops, l.kernelRows, opsInOrder)
}

func (l *loader) resolveShape(raw *rawShape) Shape {
	d := raw.details
	s := Shape{Bytes: raw.bytes, Direction: raw.direction, Source: raw.source, Destination: raw.destination,
		Stream: d[0], Context: d[1], Grid: [3]int64(d[2:5]), Block: [3]int64(d[5:8]), Registers: d[8], StaticShared: d[9], DynamicShared: d[10]}
	if s.Stream == 1<<32-1 { // the exporter's "none"
		s.Stream = -1
	}
	switch raw.kind {
	case Kernel:
		if s.Name = l.name(raw.shortName); raw.shortName == noString {
			s.Name = l.name(raw.fullName)
		}
	case Memcpy:
		s.Name = "[CUDA memcpy " + raw.direction.String() + "]"
	case Memset:
		s.Name = "[CUDA memset]"
	case Graph:
		s.Name = "[CUDA graph]"
	}
	if s.FullName = s.Name; raw.fullName != noString {
		s.FullName = l.name(raw.fullName)
	}
	return s
}
