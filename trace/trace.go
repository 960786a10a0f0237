// Package trace reads the SQLite export of an NVIDIA Nsight Systems capture. It hides the
// differences between versions, and never writes to or beside the file.
package trace

// Trace is the events of one export. Times are nanoseconds on the export's own clock, and
// intervals are half-open. Events refer to each other and to names by index.
type Trace struct {
	Info Info
	// Parts are the optional parts that were loaded.
	Parts Parts
	// Windowed is set if only what [Options.Window] asks for was loaded.
	Windowed bool

	Ops    []Op    // by start
	Calls  []Call  // by start, then end, then thread
	Ranges []Range // by start, then the later end, then row: a range follows those around it
	// PackedRanges stands in for Ranges, unless it is nil. See [Options.PackRanges].
	PackedRanges *RangeList

	Processes []Process // by id
	Threads   []Thread  // by process and id
	GPUs      []GPU     // those with an op, by process and device
	Labels    []Label
	// Suffixed reports, for each label, whether Options.Fold cut from some instance as much as a counter
	// of PyTorch's.
	Suffixed  []bool
	Shapes    []Shape
	CallNames []string // of Calls, OSCalls and MPICalls, with their version suffixes

	// These are filled only when [Options.Parts] asks for them. All are in order of start.
	OSCalls     []Call
	MPICalls    []Call // with the ranges of the NVTX domain "MPI"
	Stalls      []Stall
	Allocations []Allocation
	Backtraces  []Backtrace
	Marks       []Mark
	Samples     []Sample
	Directives  []Directive

	// Stacks are those of the Samples, each once. A stack has its innermost frame first.
	Stacks [][]Frame
	// Annotations has an entry for each range with a payload or a category, in the order of Ranges.
	Annotations []RangeAnnotation
	// GraphNodes says where the nodes of CUDA graphs were captured, by process and id.
	GraphNodes []GraphNode

	// These are loaded with Dependencies. Syncs and EventRecords are in the order of their calls.
	Syncs, EventRecords []StreamUse
	Streams             []Stream

	// These are loaded with MPICalls. MPIArguments has an entry for each of those.
	MPIArguments     []MPIArguments
	MPICommunicators []MPICommunicator
	// MPIRanks gives, by the index of a process, its rank in the whole job, where that was recorded.
	MPIRanks map[int32]int64

	// HasScheduling and HasModuleLoads report whether stalls of those kinds were recorded at all.
	HasScheduling, HasModuleLoads bool
	// Dropped counts the rows left out because they have no time or end before they start.
	Dropped int
	// BadSizes counts the sizes that cannot be true. Such an op's Bytes is -1, and such an allocation is left out.
	BadSizes int
	// HasJIT and HasHostCallbacks report whether the export has rows of those kinds, which are not read.
	HasJIT, HasHostCallbacks bool
	// Unread names the tables that extend the name of an absent one, such as NVTX_EVENTS_V2.
	Unread []string
	// OtherTables names the other tables of events that have rows, and that no part reads.
	OtherTables []string
}

// Parts is a set of optional things to load.
type Parts uint

// The optional parts of a trace. Ops, calls and ranges are always loaded.
const (
	OpDetails Parts = 1 << iota
	OSCalls
	Stalls
	Allocations
	Backtraces
	MPICalls
	// FullNames is the kernels' demangled names, without the rest of OpDetails.
	FullNames
	MangledNames
	Marks
	Annotations
	// Samples is those of the threads that have any other loaded event, with their Stacks.
	Samples
	Directives
	// GraphNodes fills Shape.GraphNode too.
	GraphNodes
	OtherTables
	// Dependencies is what the export records of who waits for what.
	Dependencies
)

// includes reports whether any of the parts is in the set. Every set includes always.
func (p Parts) includes(parts Parts) bool { return parts == always || p&parts != 0 }

// always is the part of whatever is not optional.
const always Parts = 0
