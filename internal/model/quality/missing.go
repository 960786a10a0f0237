// Package quality finds what an export lacks or cannot show: lost launches, unread tables, clocks that disagree.
// It gives counts and facts. Package diag words them, and an answer must not be surer than they allow.
package quality

import (
	"strings"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Data is a kind of event, as the names of the tables that hold it.
type Data []string

// The kinds of event whose absence gets advice.
var (
	OpData = Data{
		"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_MEMSET",
		"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "CUPTI_ACTIVITY_KIND_MEM_DECOMPRESS",
	}
	CallData       = Data{"CUPTI_ACTIVITY_KIND_RUNTIME"}
	RangeData      = Data{"NVTX_EVENTS"}
	OSCallData     = Data{"OSRT_API"}
	AllocationData = Data{"CUDA_GPU_MEMORY_USAGE_EVENTS"}
	SampleData     = Data{"COMPOSITE_EVENTS", "SAMPLING_CALLCHAINS"}
	LocationData   = Data{"CUDA_CALLCHAINS", "NVTX_EVENTS"}
)

// Unread names a table that was not read and may hold such events, or is "".
func Unread(t *trace.Trace, data Data) string {
	for _, unread := range t.Unread {
		for _, expected := range data {
			if strings.HasPrefix(strings.ToUpper(unread), expected) {
				return unread
			}
		}
	}
	return ""
}

// TracedCUDA reports whether the profiler was watching CUDA, so that no launch means that there was none.
func TracedCUDA(t *trace.Trace) bool { return len(t.Calls) > 0 || t.Info.SawNoCUDA }

// HasLaunchCalls reports whether the program asked for any GPU work, recorded or not.
func HasLaunchCalls(f *model.Facts) bool {
	for i := range f.Trace.Calls {
		call := &f.Trace.Calls[i]
		if call.Launched() || !call.Failed() && f.Classes[call.Name].AsksForWork() {
			return true
		}
	}
	return false
}
