package trace

// Process is a traced process.
type Process struct {
	PID int64
	// Host tells apart equal pids of different virtual machines or nodes.
	Host int64
}

// Thread is a thread with at least one loaded event.
type Thread struct {
	Process int32
	TID     int64
	Name    string
	// Priority is the operating system's, if HasPriority.
	Priority    int64
	HasPriority bool
}

// GPU is a device as one process sees it.
type GPU struct {
	Process int32
	Device  int64
	// Physical identifies the device across processes; it is -1 where the export cannot tell.
	Physical int64
	// Model is empty, and Memory 0, where the export does not say.
	Model  string
	Memory int64
	// Multiprocessors is what it runs kernels on.
	Multiprocessors Multiprocessors
}

// Multiprocessors describes those of a GPU. What the export does not say is 0.
type Multiprocessors struct {
	Count int64
	// Major and Minor are the compute capability.
	Major, Minor int64
	// These are the most that one holds at a time.
	Warps, Blocks, Registers, SharedBytes int64
}

// OpKind says what sort of work an op is.
type OpKind uint8

// The kinds of op. A Graph is a CUDA graph that was traced whole.
const (
	Kernel OpKind = iota
	Memcpy
	Memset
	Graph

	opKindCount = iota
)

var opKindNames = [opKindCount]string{Kernel: "kernel", Memcpy: "memcpy", Memset: "memset", Graph: "graph"}

func (k OpKind) String() string { return opKindNames[k] }

// Op is a piece of work on a GPU. It is never empty.
type Op struct {
	Start, End  int64
	Correlation int64
	Launch      int32 // index in Calls, or -1
	Shape       int32
	GPU         int32
	Kind        OpKind
}

// MemoryKind is where a buffer lives, in CUPTI's numbering.
type MemoryKind uint8

// The kinds of memory.
const (
	Pageable MemoryKind = iota
	Pinned
	Device
	Array
	Managed
	DeviceStatic
	ManagedStatic
	UnknownMemory
)

var memoryKindNames = [...]string{
	Pageable:      "pageable",
	Pinned:        "pinned",
	Device:        "device",
	Array:         "array",
	Managed:       "managed",
	DeviceStatic:  "device static",
	ManagedStatic: "managed static",
	UnknownMemory: "unknown",
}

func (k MemoryKind) String() string { return memoryKindNames[min(k, UnknownMemory)] }

// Direction is the route of a copy, in CUPTI's numbering.
type Direction uint8

// The directions. An array is a CUDA array, in device memory. The unified ones are migrations of managed memory,
// which no call launches.
const (
	UnknownDirection Direction = iota
	HostToDevice
	DeviceToHost
	HostToArray
	ArrayToHost
	ArrayToArray
	ArrayToDevice
	DeviceToArray
	DeviceToDevice
	HostToHost
	PeerToPeer
	UnifiedHostToDevice
	UnifiedDeviceToHost
	UnifiedDeviceToDevice
)

var directionNames = [...]string{
	UnknownDirection:      "Unknown",
	HostToDevice:          "Host-to-Device",
	DeviceToHost:          "Device-to-Host",
	HostToArray:           "Host-to-Array",
	ArrayToHost:           "Array-to-Host",
	ArrayToArray:          "Array-to-Array",
	ArrayToDevice:         "Array-to-Device",
	DeviceToArray:         "Device-to-Array",
	DeviceToDevice:        "Device-to-Device",
	HostToHost:            "Host-to-Host",
	PeerToPeer:            "Peer-to-Peer",
	UnifiedHostToDevice:   "Unified Host-to-Device",
	UnifiedDeviceToHost:   "Unified Device-to-Host",
	UnifiedDeviceToDevice: "Unified Device-to-Device",
}

// String gives names such as "Host-to-Device", and "Unknown" for a number that has no constant.
func (d Direction) String() string {
	if int(d) >= len(directionNames) {
		return directionNames[UnknownDirection]
	}
	return directionNames[d]
}

// BetweenDevices reports whether an explicit copy goes from device memory to device memory. Arrays are device memory.
func (d Direction) BetweenDevices() bool {
	switch d {
	case ArrayToArray, ArrayToDevice, DeviceToArray, DeviceToDevice, PeerToPeer:
		return true
	}
	return false
}

// Shape is what ops that differ only in time and GPU have in common.
// A number that the export lacks, or that was not loaded, is -1.
type Shape struct {
	// Name is a kernel's short name, or such as "[CUDA memcpy Host-to-Device]".
	Name        string
	Bytes       int64
	Direction   Direction
	Source      MemoryKind
	Destination MemoryKind
	// Copies is how many copies the op stands for: above 1 for a batch, and 0 for other kinds of op.
	Copies int64

	// FullName needs [FullNames] or [OpDetails].
	FullName string
	// MangledName needs [MangledNames]. It is "" where the export has none.
	MangledName string
	// GraphNode needs [GraphNodes]. It is 0 unless the op is a node of a graph that was traced node by node.
	GraphNode int64

	// These need [OpDetails].
	Stream, Context             int64
	GreenContext                int64
	Grid, Block                 [3]int64
	Registers                   int64
	StaticShared, DynamicShared int64
	// GraphID tells apart the graphs of one process that were traced whole.
	GraphID int64
}

// noCall is the index of no call.
const noCall = -1

// Call is a call of a CUDA, OS or MPI function.
type Call struct {
	Start, End  int64
	Correlation int64
	Thread      int32
	Name        uint16
	flags       uint16
}

// The low bits of Call.flags. The result is above them.
const (
	callLaunched = 1 << iota
	callRecorded

	callFlagBits = iota
	// otherResult stands for any that does not fit. CUDA's have three digits.
	otherResult = 1<<(16-callFlagBits) - 1
)

// Result is what the call returned, or -1 for a value that CUDA does not define.
func (c *Call) Result() int64 {
	if result := c.flags >> callFlagBits; result != otherResult {
		return int64(result)
	}
	return unknown
}

// Failed reports whether the call returned something other than 0.
func (c *Call) Failed() bool { return c.Result() != 0 }

// Launched reports whether the call is the launch of an op.
func (c *Call) Launched() bool { return c.flags&callLaunched != 0 }

// Recorded reports whether an op row of its process, dropped or not, has its correlation id.
func (c *Call) Recorded() bool { return c.flags&callRecorded != 0 }

// Label is the domain and name of a range. The default domain is "".
type Label struct{ Domain, Name string }

// String gives "domain:name", or the bare name in the default domain.
func (l Label) String() string {
	if l.Domain == "" {
		return l.Name
	}
	return l.Domain + ":" + l.Name
}

// Range is an instance of an NVTX range.
type Range struct {
	Start, End int64
	Label      int32
	bits       uint32 // thread and flags share a word: ranges are most of a trace's memory
}

// The low bits of Range.bits. The thread is above them.
const (
	rangeUnclosed = 1 << iota
	rangeStartEnd
	rangeClosedElsewhere

	rangeFlagBits = iota
	rangeFlagMask = 1<<rangeFlagBits - 1
)

func rangeBits(thread int32, flags uint32) uint32 { return uint32(thread)<<rangeFlagBits | flags }

// NewRange makes a closed push/pop range. The label and the thread are indices in a trace.
func NewRange(start, end int64, label, thread int32) Range {
	return Range{Start: start, End: end, Label: label, bits: rangeBits(thread, 0)}
}

// Thread is the index of the thread that opened the range.
func (r Range) Thread() int32 { return int32(r.bits >> rangeFlagBits) }

// Unclosed reports whether the range was still open when the capture ended.
func (r Range) Unclosed() bool { return r.bits&rangeUnclosed != 0 }

// StartEnd reports whether it is a start/end range rather than a push/pop one.
func (r Range) StartEnd() bool { return r.bits&rangeStartEnd != 0 }

// ClosedElsewhere reports whether another thread closed the range.
func (r Range) ClosedElsewhere() bool { return r.bits&rangeClosedElsewhere != 0 }

// StallKind says what kept a thread from the program's own work.
type StallKind uint8

// The kinds of stall. A BufferFlush is profiler overhead that holds up the CUDA calls of other threads too.
const (
	ProfilerOverhead StallKind = iota
	BufferFlush
	ModuleLoad
	OffCPU

	stallKindCount = iota
)

// Stall is time that a thread lost to the profiler, the CUDA loader or the scheduler.
type Stall struct {
	Start, End int64
	Thread     int32
	Kind       StallKind
}

// Allocation is the allocation or release of memory that CUDA manages.
type Allocation struct {
	Time        int64
	Address     int64
	Bytes       int64
	Device      int64
	Correlation int64
	// PoolBytes is then the size of the cudaMallocAsync pool that it belongs to, or 0.
	PoolBytes int64
	Process   int32
	Kind      MemoryKind
	Free      bool
}

// Frame is one function of a backtrace.
type Frame struct {
	Function, Module string
	Unresolved       bool
}

// Backtrace is the stack of a CUDA call, innermost frame first.
type Backtrace struct {
	Call   int32
	Frames []Frame
}
