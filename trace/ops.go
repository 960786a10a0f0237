package trace

import (
	"math"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/trace/internal/btree"
)

type gpuKey struct{ process, device int64 }

type opKey struct{ process, correlation int64 }

// rawShape is a Shape with string ids for names.
type rawShape struct {
	shortName, fullName int64
	bytes, copies       int64
	details             [detailCount]int64
	kind                OpKind
	direction           Direction
	source, destination MemoryKind
}

// An op's row is opFields, then its table's own fields, then a kernel's fullNameField, and last the details.
const (
	opFields      = "start end globalPid deviceId correlationId "
	fullNameField = " demangledName?"
	detailFields  = " streamId? contextId? greenContextId?"
	kernelDetails = " gridX? gridY? gridZ? blockX? blockY? blockZ?" +
		" registersPerThread? staticSharedMemory? dynamicSharedMemory?"
)

// The positions of opFields.
const (
	opStart = iota
	opEnd
	opProcess
	opDevice
	opCorrelation
	firstOwnField
)

// The positions of each kind's own fields.
const (
	kernelShortName = firstOwnField
	kernelFullName  = firstOwnField + 1

	memsetBytes  = firstOwnField
	memsetMemory = firstOwnField + 1

	copyBytes       = firstOwnField
	copyDirection   = firstOwnField + 1
	copySource      = firstOwnField + 2
	copyDestination = firstOwnField + 3
	copyCount       = firstOwnField + 4
)

// The positions in rawShape.details, which are those of detailFields and kernelDetails.
const (
	detailStream = iota
	detailContext
	detailGreenContext
	detailGridX
	detailGridY
	detailGridZ
	detailBlockX
	detailBlockY
	detailBlockZ
	detailRegisters
	detailStaticShared
	detailDynamicShared
	detailCount
)

// noStream is the exporter's id for none.
const noStream = math.MaxUint32

// Kernels are most of the ops. They go first, so that only the others need room to be merged in.
var opTables = []struct {
	name, fields string
	kind         OpKind
}{
	{"CUPTI_ACTIVITY_KIND_KERNEL", "shortName?", Kernel},
	{"CUPTI_ACTIVITY_KIND_MEMCPY", "bytes copyKind srcKind? dstKind? copyCount?", Memcpy},
	{"CUPTI_ACTIVITY_KIND_MEM_DECOMPRESS", "sourceBytes? copyKind? srcKind? dstKind? copyCount?", Memcpy},
	{"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "", Graph},
	{"CUPTI_ACTIVITY_KIND_MEMSET", "bytes? memKind?", Memset},
}

func opsInOrder(a, b *Op) bool { return a.Start < b.Start }

func (l *loader) planOps() func() error {
	sources := make([]*source, len(opTables))
	firstDetails := make([]int, len(opTables))
	total := 0
	for i, table := range opTables {
		declarations := opFields + table.fields
		if table.kind == Kernel && l.Parts&(OpDetails|FullNames) != 0 {
			declarations += fullNameField
		}
		firstDetails[i] = len(fields(declarations))
		if l.Parts&OpDetails != 0 {
			declarations += detailFields
			if table.kind == Kernel {
				declarations += kernelDetails
			}
		}
		sources[i] = l.plan(table.name, declarations)
		total += sources[i].maxRows()
	}
	return func() error {
		ops := huge.Make[Op](0, total)
		for i, table := range opTables {
			newDecoder := func() decoder[Op] { return l.opDecoder(table.kind, firstDetails[i]) }
			kept, err := fill(l, sources[i], ops[len(ops):total], newDecoder)
			if err != nil {
				return err
			}
			ops = ops[:len(ops)+kept]
			if table.kind == Kernel {
				l.kernelRows = kept
			}
		}
		l.trace.Ops = ops
		return nil
	}
}

// opDecoder reads rows whose fields from firstDetail on, if any, are the details.
func (l *loader) opDecoder(kind OpKind, firstDetail int) decoder[Op] {
	gpus := newCache(&l.gpus)
	shapes := newCache(&l.shapes)
	shape := rawShape{
		kind:        kind,
		shortName:   noString,
		fullName:    noString,
		bytes:       -1,
		source:      UnknownMemory,
		destination: UnknownMemory,
	}
	for i := range shape.details {
		shape.details[i] = -1
	}
	return func(r row, op *Op) bool {
		gpu := gpuKey{r[opProcess].Int >> idBits, r[opDevice].Int}
		if !l.timed(r, 1) {
			l.lock.Lock()
			defer l.lock.Unlock()
			l.droppedOps = append(l.droppedOps, opKey{gpu.process, r[opCorrelation].Int})
			return false
		}
		l.readOwnFields(r[:firstDetail], &shape)
		hash := shape.shortName + shape.fullName*17 + shape.bytes*31 + int64(shape.direction)<<40
		for i := range r[firstDetail:] {
			shape.details[i] = intOr(&r[firstDetail+i], -1)
			hash = hash*31 + shape.details[i]
		}
		*op = Op{
			Start:       r[opStart].Int,
			End:         r[opEnd].Int,
			Correlation: r[opCorrelation].Int,
			Launch:      -1,
			Kind:        kind,
			GPU:         gpus.id(gpu, gpu.process*31+gpu.device),
			Shape:       shapes.id(shape, hash),
		}
		return true
	}
}

// readOwnFields fills in what only ops of the shape's kind have.
func (l *loader) readOwnFields(r row, shape *rawShape) {
	switch shape.kind {
	case Kernel:
		shape.shortName = intOr(&r[kernelShortName], noString)
		if len(r) > kernelFullName {
			shape.fullName = intOr(&r[kernelFullName], noString)
		}
	case Memset:
		shape.bytes = l.size(&r[memsetBytes])
		shape.destination = memoryKind(intOr(&r[memsetMemory], -1))
	case Memcpy:
		shape.bytes = l.size(&r[copyBytes])
		shape.direction = Direction(min(uint64(r[copyDirection].Int), math.MaxUint8))
		shape.source = memoryKind(intOr(&r[copySource], -1))
		shape.destination = memoryKind(intOr(&r[copyDestination], -1))
		shape.copies = min(max(intOr(&r[copyCount], 1), 1), math.MaxUint32)
	}
}

// largestSize is 35 TB, more than any GPU can address. A larger size is damage, and would overflow the sums.
const largestSize = 1 << 45

// size reads a number of bytes, or gives -1 for one that is missing or cannot be true.
func (l *loader) size(v *btree.Value) int64 {
	if isNull(v) {
		return -1
	}
	if v.Int < 0 || v.Int > largestSize {
		l.badSizes.Add(1)
		return -1
	}
	return v.Int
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
		op.GPU = gpuOf[op.GPU]
		op.Shape = shapeOf[op.Shape] - 1
	}
	order.Stable(t.Ops[:l.kernelRows], opsInOrder)
	order.Stable(t.Ops[l.kernelRows:], opsInOrder)
	order.Merge(t.Ops, l.kernelRows, opsInOrder)
}

func (l *loader) resolveShape(raw *rawShape) Shape {
	d := raw.details
	s := Shape{
		Name:          l.shortName(raw),
		Bytes:         raw.bytes,
		Copies:        raw.copies,
		Direction:     raw.direction,
		Source:        raw.source,
		Destination:   raw.destination,
		Stream:        d[detailStream],
		Context:       d[detailContext],
		GreenContext:  d[detailGreenContext],
		Grid:          [3]int64{d[detailGridX], d[detailGridY], d[detailGridZ]},
		Block:         [3]int64{d[detailBlockX], d[detailBlockY], d[detailBlockZ]},
		Registers:     d[detailRegisters],
		StaticShared:  d[detailStaticShared],
		DynamicShared: d[detailDynamicShared],
	}
	if s.Stream == noStream {
		s.Stream = -1
	}
	s.FullName = s.Name
	if raw.fullName != noString {
		s.FullName = l.name(raw.fullName)
	}
	return s
}

func (l *loader) shortName(raw *rawShape) string {
	switch raw.kind {
	case Memcpy:
		return "[CUDA memcpy " + raw.direction.String() + "]"
	case Memset:
		return "[CUDA memset]"
	case Graph:
		return "[CUDA graph]"
	}
	if raw.shortName == noString {
		return l.name(raw.fullName)
	}
	return l.name(raw.shortName)
}
