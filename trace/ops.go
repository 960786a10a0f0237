package trace

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/nsysq/nsysq/internal/base/order"
)

// The positions in a row of any table of ops. What a table has no column for is null.
const (
	opStart = iota
	opEnd
	opProcess
	opDevice
	opCorrelation

	opShortName
	opFullName
	opMangledName
	opNode
	opBytes
	opDirection
	opSource
	opDestination
	opCopies

	// The rest are the details, which are read for OpDetails.
	opStream
	opContext
	opGreenContext
	opGridX
	opGridY
	opGridZ
	opBlockX
	opBlockY
	opBlockZ
	opRegisters
	opStaticShared
	opDynamicShared
	opGraph

	opColumnCount
	firstDetail = opStream
	detailCount = opColumnCount - firstDetail
)

type opColumns [opColumnCount]column

func detail(name string) column { return column{name: name, optional: true, only: OpDetails} }

var sharedOpColumns = opColumns{
	opStart:        {name: "start"},
	opEnd:          {name: "end"},
	opProcess:      {name: "globalPid"},
	opDevice:       {name: "deviceId"},
	opCorrelation:  {name: "correlationId"},
	opNode:         {name: "graphNodeId", optional: true, only: GraphNodes},
	opStream:       detail("streamId"),
	opContext:      detail("contextId"),
	opGreenContext: detail("greenContextId"),
}

type opTable struct {
	name string
	kind OpKind
	own  opColumns // beyond sharedOpColumns
}

// Kernels are most of the ops. They go first, so that only the others need room to be merged in.
var opTables = []opTable{
	{"CUPTI_ACTIVITY_KIND_KERNEL", Kernel, opColumns{
		opShortName:     {name: "shortName", optional: true},
		opFullName:      {name: "demangledName", optional: true, only: OpDetails | FullNames},
		opMangledName:   {name: "mangledName", optional: true, only: MangledNames},
		opGridX:         detail("gridX"),
		opGridY:         detail("gridY"),
		opGridZ:         detail("gridZ"),
		opBlockX:        detail("blockX"),
		opBlockY:        detail("blockY"),
		opBlockZ:        detail("blockZ"),
		opRegisters:     detail("registersPerThread"),
		opStaticShared:  detail("staticSharedMemory"),
		opDynamicShared: detail("dynamicSharedMemory"),
	}},
	{"CUPTI_ACTIVITY_KIND_MEMCPY", Memcpy, opColumns{
		opBytes:       {name: "bytes"},
		opDirection:   {name: "copyKind"},
		opSource:      {name: "srcKind", optional: true},
		opDestination: {name: "dstKind", optional: true},
		opCopies:      {name: "copyCount", optional: true},
	}},
	{"CUPTI_ACTIVITY_KIND_MEM_DECOMPRESS", Memcpy, opColumns{
		opBytes:       {name: "sourceBytes", optional: true},
		opDirection:   {name: "copyKind", optional: true},
		opSource:      {name: "srcKind", optional: true},
		opDestination: {name: "dstKind", optional: true},
		opCopies:      {name: "copyCount", optional: true},
	}},
	{"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", Graph, opColumns{opGraph: detail("graphId")}},
	{"CUPTI_ACTIVITY_KIND_MEMSET", Memset, opColumns{
		opBytes:       {name: "bytes", optional: true},
		opDestination: {name: "memKind", optional: true},
	}},
}

func (t *opTable) columns() []column {
	all := sharedOpColumns
	for i, c := range t.own {
		if c.isRead() {
			all[i] = c
		}
	}
	return all[:]
}

// opReader reads all the tables of ops into one slice.
type opReader struct {
	sources []*source // for each of opTables
	shapes  pool[rawShape]
	kernels int // how many of the ops, at their front, are kernels

	lock    sync.Mutex
	dropped []launchKey
}

func (o *opReader) plan(l *loader) error {
	for i := range opTables {
		s, err := l.plan(opTables[i].name, opTables[i].columns())
		if err != nil {
			return err
		}
		o.sources = append(o.sources, s)
	}
	return nil
}

func (o *opReader) maxRows() (total int) {
	for _, s := range o.sources {
		total += s.maxRows()
	}
	return total
}

func (o *opReader) read(l *loader) error {
	ops := roomFor(o.maxRows(), l.trace.Ops)
	filled := 0
	for i, s := range o.sources {
		kind := opTables[i].kind
		kept, err := fill(l, s, ops[filled:], o.decoders(l, kind))
		if err != nil {
			return err
		}
		filled += kept
		if kind == Kernel {
			o.kernels = kept
		}
	}
	l.trace.Ops = ops[:filled]
	o.wantStrings(&l.strings)
	return nil
}

func (o *opReader) wantStrings(strings *stringTable) {
	for i := range o.shapes.keys {
		strings.want(o.shapes.keys[i].shortName)
		strings.want(o.shapes.keys[i].fullName)
		strings.want(o.shapes.keys[i].mangledName)
	}
}

// drop remembers a row that made no op, so that its launch does not count as lost.
func (o *opReader) drop(key launchKey) {
	o.lock.Lock()
	defer o.lock.Unlock()
	o.dropped = append(o.dropped, key)
}

// finish numbers the shapes by first row, and sorts the ops.
func (o *opReader) finish(l *loader, ids *numbering) {
	t := l.trace
	shapeIndex := unnumberedIDs(len(o.shapes.keys))
	for i := range t.Ops {
		op := &t.Ops[i]
		if shapeIndex[op.Shape] == unnumbered {
			shapeIndex[op.Shape] = int32(len(t.Shapes))
			t.Shapes = append(t.Shapes, o.shapes.keys[op.Shape].resolve(&l.strings))
		}
		op.Shape = shapeIndex[op.Shape]
		op.GPU = ids.gpus[op.GPU]
	}
	order.Stable(t.Ops[:o.kernels], startsEarlier)
	order.Stable(t.Ops[o.kernels:], startsEarlier)
	order.Merge(t.Ops, o.kernels, startsEarlier)
}

func startsEarlier(a, b *Op) bool { return a.Start < b.Start }

type opDecoder struct {
	loader *loader
	reader *opReader
	gpus   *cache[gpuKey]
	shapes *shapeCache
	// shape is that of the latest row. What the table's kind of op does not have is set only once.
	shape rawShape
}

func (o *opReader) decoders(l *loader, kind OpKind) func() decoder[Op] {
	return func() decoder[Op] { return o.newDecoder(l, kind) }
}

func (o *opReader) newDecoder(l *loader, kind OpKind) *opDecoder {
	return &opDecoder{
		loader: l,
		reader: o,
		gpus:   newCache(&l.gpus),
		shapes: &shapeCache{pool: &o.shapes, hasDetails: l.Parts&OpDetails != 0},
		shape:  unknownShape(kind),
	}
}

func (d *opDecoder) decode(r row, op *Op) bool {
	gpu := gpuKey{process: processKey(r[opProcess].Int), device: r[opDevice].Int}
	if !d.loader.timed(&r[opStart], &r[opEnd], notEmpty) {
		d.reader.drop(launchKey{process: gpu.process, correlation: r[opCorrelation].Int})
		return false
	}
	hash := d.readShape(r)
	op.Start = r[opStart].Int
	op.End = r[opEnd].Int
	op.Correlation = r[opCorrelation].Int
	op.Launch = noCall
	op.Kind = d.shape.kind
	op.GPU = d.gpus.id(gpu, gpu.process*31+gpu.device)
	op.Shape = d.shapes.id(&d.shape, hash)
	return true
}

// readShape sets d.shape from a row, and returns a hash of it.
func (d *opDecoder) readShape(r row) (hash int64) {
	shape := &d.shape
	switch shape.kind {
	case Kernel:
		shape.shortName = r[opShortName].IntOr(noString)
		shape.fullName = r[opFullName].IntOr(noString)
		shape.mangledName = r[opMangledName].IntOr(noString)
	case Memset:
		shape.bytes = d.loader.size(&r[opBytes])
		shape.destination = memoryKind(&r[opDestination])
	case Memcpy:
		shape.bytes = d.loader.size(&r[opBytes])
		shape.direction = Direction(min(uint64(r[opDirection].Int), math.MaxUint8))
		shape.source = memoryKind(&r[opSource])
		shape.destination = memoryKind(&r[opDestination])
		shape.copies = min(max(r[opCopies].Int, 1), math.MaxUint32)
	}
	shape.node = r[opNode].Int
	hash = shape.shortName + shape.fullName*17 + shape.node*127 + shape.bytes*31 + int64(shape.direction)<<40
	if d.loader.Parts&OpDetails != 0 {
		details := r[firstDetail:opColumnCount]
		for i := range details {
			shape.details[i] = details[i].IntOr(unknown)
			hash = hash*31 + shape.details[i]
		}
	}
	return hash
}

func (t *Trace) checkOp(i int) error {
	op := &t.Ops[i]
	switch {
	case op.Kind >= opKindCount:
		return badKind("Kind", uint8(op.Kind), "OpKind")
	case outside(op.GPU, len(t.GPUs)):
		return badIndex("GPU", op.GPU, "GPUs", len(t.GPUs))
	case outside(op.Shape, len(t.Shapes)):
		return badIndex("Shape", op.Shape, "Shapes", len(t.Shapes))
	case op.Kind == Memcpy && t.Shapes[op.Shape].Copies < 1:
		return fmt.Errorf("is a copy, but Shapes[%d] has Copies %d; set Copies to 1, or more for a batch",
			op.Shape, t.Shapes[op.Shape].Copies)
	case i > 0 && op.Start < t.Ops[i-1].Start:
		return errOutOfOrder
	case op.End == op.Start:
		return errors.New("is empty; give it an End after its Start, or leave it out")
	}
	if err := checkSpan(op.Start, op.End); err != nil {
		return err
	}
	return t.checkLaunch(op)
}
