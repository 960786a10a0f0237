// Package framework holds what is known of PyTorch and the CUDA libraries: how they name ranges and threads.
// All of it is a guess from names, and it stands here so that the model needs none.
package framework

import (
	"regexp"
	"strings"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

var (
	libraryName = regexp.MustCompile(`^(?:(aten|autograd|c10d|torch|prims?|triton|flash_attn|FSDP|cub|thrust)::|` +
		`nccl|cublas|cudnn|cusolver|cufft|MPI[_:]|record_param_comms)`)
	libraryDomain = regexp.MustCompile(`(?i)^(nccl|cublas\w*|cudnn|cusolver|cusparse|cufft|cutensor|cccl|cub|thrust|` +
		`(lib)?cudf\w*|rmm|raft|tensorrt|mpi|ucx|nvshmem|dali|tsl|xla|cupy|numba|openacc|domain \d+)$`)
)

// FromLibrary guesses, for each of the names, whether a library made it: by its domain, its prefix, or the
// counters that PyTorch appends to its operators.
func FromLibrary(f *model.Facts) []bool {
	library := make([]bool, len(f.Names))
	for label, suffixed := range f.Trace.Suffixed {
		if suffixed {
			library[f.NameID(trace.Range{Label: int32(label)})] = true
		}
	}
	for name, label := range f.Names {
		library[name] = library[name] || namesLibrary(label)
	}
	return library
}

// IsLibraryLabel is the same guess for one label of a trace.
func IsLibraryLabel(t *trace.Trace, label int32) bool {
	return int(label) < len(t.Suffixed) && t.Suffixed[label] || namesLibrary(t.Labels[label])
}

// namesLibrary runs for millions of names where they have counters, so no expression searches a whole name.
func namesLibrary(label trace.Label) bool {
	name := label.Name
	beforeNumber := strings.TrimRight(name, "0123456789")
	return strings.HasPrefix(name, "aten::") ||
		beforeNumber != name && strings.HasSuffix(beforeNumber, "Backward") ||
		strings.Contains(name, ", op_id = ") ||
		strings.Contains(name, ", seq = ") ||
		libraryName.MatchString(name) ||
		label.Domain != "" && libraryDomain.MatchString(label.Domain)
}
