package answer

// term is something that a paper's reader needs defined.
type term struct {
	// titles are those of the columns that call for it.
	titles []string
	// definition must stand by itself, and name no flag, file or column.
	definition string
}

func define(definition string, titles ...string) term { return term{titles, definition} }

// rangeTerm's definition goes on with what the scope adds.
var rangeTerm = define("GPU work belongs to the NVTX ranges in which it was launched, whenever it ran",
	"Range", "Elapsed", "GPU span", "Span idle", "GPU self")

// These are the statistics.
var (
	intervalTerm = define("A median's interval (CI) is its distribution-free 95% confidence interval.",
		"CI low", "CI high")
	testTerm = define("Where samples are large enough, differences are tested with the two-sided Mann-Whitney U test "+
		"at the 5% level, with Holm's correction, and given with a 95% interval. "+
		"A speed-up or ratio is the median of all pairwise ratios.",
		"Speed-up", "Ratio", "p", "Holm p", "Shift")
)

// glossary has the most needed first, since a long text loses the last.
var glossary = []term{
	define("A GPU is busy while any kernel, copy or memset runs, and otherwise idle.",
		"GPU busy", "Busy", "Busy share", "Busy/call", "Idle", "Idle share", "GPU idle", "Idle caused"),
	define("In a table, ~ means that no change is shown.", "~"),
	define("Wall time is how long a range was open on the CPU.", "Wall", "Wall/call"),
	define("Elapsed time runs from a range's start, or from the end of earlier work that held it up, "+
		"until the range and its GPU work have ended.", "Elapsed"),
	define("Idle time is charged to what the thread that launched the next GPU work was doing.",
		"Cause", "Main cause", "Idle caused"),
	define("In each exchange between ranks, the shortest participant's time is transfer, and the rest is waiting.",
		"Transfer", "Waiting", "Waited for"),
	define("Communication is exposed while no computation runs beside it.", "Exposed", "Exposed comm"),
	define("CPU-only time is wall time with no GPU work running and no wait in CUDA.", "CPU only"),
	define("The critical path is the chain of dependent work that determines the run's length.", "On the path"),
	define("Gains are predicted by replaying the capture's dependencies with the change, and are not measured.",
		"Gain", "Predicted"),
	define("A kernel's class, precision and use of tensor cores are read from its name.", "Class"),
	define("Kernel and copy times are sums, so work that overlaps counts in full.", "Kernel", "Memcpy", "Kernel/call"),
	define("A range's span runs from the start of its first GPU work to the end of its last.", "GPU span", "Span idle"),
	define("Overlap is wall time in which both the thread and the GPU worked.", "Overlap"),
	define("A thread is stalled while it waits in CUDA and the GPU is idle.", "Stalled"),
	define("GPU-only time is wall time in which the thread waited for a busy GPU.", "GPU only"),
	define("Self time leaves out the ranges inside.", "GPU self"),
	define("Occupancy is the most that a kernel's registers, shared memory and block size allow.", "Occupancy"),
}
