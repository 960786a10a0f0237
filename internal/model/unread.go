package model

import (
	"fmt"
	"strings"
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
	LocationData   = Data{"CUDA_CALLCHAINS", "NVTX_EVENTS"}
)

// Unread names a table that was not read and may hold such events, or is "".
func (f *Facts) Unread(data Data) string {
	for _, unread := range f.Trace.Unread {
		for _, expected := range data {
			if strings.HasPrefix(strings.ToUpper(unread), expected) {
				return unread
			}
		}
	}
	return ""
}

// CureFor is the usual advice for missing events, unless they seem to be there in a table that was
// not read. Then changing the program or the capture would not help.
func (f *Facts) CureFor(data Data, usual string) string {
	table := f.Unread(data)
	if table == "" {
		return usual
	}
	return fmt.Sprintf("The records may be in table %s, which was not read; "+
		"export again with another version of nsys, or update nsysq.", table)
}
