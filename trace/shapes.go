package trace

import "math"

// rawShape is a Shape with string ids for names.
type rawShape struct {
	plainShape
	details [detailCount]int64 // a row's columns from firstDetail on
}

// plainShape is what a shape has without OpDetails.
type plainShape struct {
	shortName, fullName int64
	mangledName, node   int64
	bytes, copies       int64
	kind                OpKind
	direction           Direction
	source, destination MemoryKind
}

// unknownShape is the shape of an op of which only the kind is known.
func unknownShape(kind OpKind) rawShape {
	var shape rawShape
	shape.plainShape = plainShape{
		kind:        kind,
		shortName:   noString,
		fullName:    noString,
		mangledName: noString,
		bytes:       unknown,
		source:      UnknownMemory,
		destination: UnknownMemory,
	}
	for i := range shape.details {
		shape.details[i] = unknown
	}
	return shape
}

// shapeCacheBits is less than cacheBits, since a shape is large.
const shapeCacheBits = 10

// shapeCache is a cache for shapes, which are too large to copy and compare whole for every op.
type shapeCache struct {
	pool       *pool[rawShape]
	hasDetails bool // if not, those of all shapes are the same
	entries    [1 << shapeCacheBits]cacheEntry[rawShape]
}

// id is the pool's id for a shape. The hash affects only the speed.
func (c *shapeCache) id(shape *rawShape, hash int64) int32 {
	entry := &c.entries[bucket(uint64(hash), shapeCacheBits)]
	known := &entry.key
	if !entry.filled || known.plainShape != shape.plainShape || c.hasDetails && known.details != shape.details {
		*entry = cacheEntry[rawShape]{key: *shape, id: c.pool.id(*shape), filled: true}
	}
	return entry.id
}

// noStream is the exporter's id for none.
const noStream = math.MaxUint32

func (raw *rawShape) detail(position int) int64 { return raw.details[position-firstDetail] }

func (raw *rawShape) resolve(strings *stringTable) Shape {
	shape := Shape{
		Name:          raw.name(strings),
		MangledName:   strings.textOr(raw.mangledName, ""),
		GraphNode:     raw.node,
		Bytes:         raw.bytes,
		Copies:        raw.copies,
		Direction:     raw.direction,
		Source:        raw.source,
		Destination:   raw.destination,
		Stream:        raw.detail(opStream),
		Context:       raw.detail(opContext),
		GreenContext:  raw.detail(opGreenContext),
		Grid:          [3]int64{raw.detail(opGridX), raw.detail(opGridY), raw.detail(opGridZ)},
		Block:         [3]int64{raw.detail(opBlockX), raw.detail(opBlockY), raw.detail(opBlockZ)},
		Registers:     raw.detail(opRegisters),
		StaticShared:  raw.detail(opStaticShared),
		DynamicShared: raw.detail(opDynamicShared),
		GraphID:       raw.detail(opGraph),
	}
	if shape.Stream == noStream {
		shape.Stream = unknown
	}
	shape.FullName = shape.Name
	if raw.fullName != noString {
		shape.FullName = strings.name(raw.fullName)
	}
	return shape
}

func (raw *rawShape) name(strings *stringTable) string {
	switch raw.kind {
	case Memcpy:
		return "[CUDA memcpy " + raw.direction.String() + "]"
	case Memset:
		return "[CUDA memset]"
	case Graph:
		return "[CUDA graph]"
	}
	if raw.shortName == noString {
		return strings.name(raw.fullName)
	}
	return strings.name(raw.shortName)
}

func (t *Trace) checkShape(i int) error {
	shape := &t.Shapes[i]
	switch {
	case shape.Source > UnknownMemory:
		return badKind("Source", uint8(shape.Source), "MemoryKind")
	case shape.Destination > UnknownMemory:
		return badKind("Destination", uint8(shape.Destination), "MemoryKind")
	}
	return nil
}
