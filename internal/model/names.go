package model

import (
	"regexp"
	"strings"

	"github.com/nsysq/nsysq/trace"
)

func (f *Facts) findNames(options Options) {
	if f.Names = f.Trace.Labels; len(options.Renames) == 0 && options.LinkBackward == nil {
		return
	}
	f.Names = nil
	index := map[trace.Label]int32{}
	for _, label := range f.Trace.Labels {
		if options.LinkBackward != nil {
			label.Name = string(options.LinkBackward([]byte(label.Name)))
		}
		for _, rename := range options.Renames {
			if match := rename.Pattern.FindStringSubmatchIndex(label.Name); match != nil {
				label.Name = string(rename.Pattern.ExpandString(nil, rename.Name, label.Name, match))
				break
			}
		}
		id, known := index[label]
		if !known {
			id = int32(len(f.Names))
			index[label], f.Names = id, append(f.Names, label)
		}
		f.nameOf = append(f.nameOf, id)
	}
}

// NameID is the index in Names of a range's name.
func (f *Facts) NameID(r *trace.Range) int32 {
	if f.nameOf == nil {
		return r.Label
	}
	return f.nameOf[r.Label]
}

// Label is the name of the range with that index, or nil for None.
func (m *Model) Label(index int32) *trace.Label {
	if index == None {
		return nil
	}
	return &m.Names[m.NameID(&m.Ranges[index])]
}

var (
	libraryName   = regexp.MustCompile(`^(aten|autograd|c10d|torch|prims?|triton|flash_attn|FSDP|cub|thrust)::|^(nccl|cublas|cudnn|cusolver|cufft|MPI[_:]|record_param_comms)|Backward\d+$|, (op_id|seq) = `)
	libraryDomain = regexp.MustCompile(`(?i)^(nccl|cublas\w*|cudnn|cusolver|cusparse|cufft|cutensor|cccl|cub|thrust|(lib)?cudf\w*|rmm|raft|tensorrt|mpi|ucx|nvshmem|dali|tsl|xla|cupy|numba|openacc|domain \d+)$`)
)

// FromLibrary guesses, for each name, whether a library made it: by its domain, its prefix, or the
// counters that PyTorch appends to its operators.
func (f *Facts) FromLibrary() []bool {
	library := make([]bool, len(f.Names))
	for label, suffixed := range f.Trace.Suffixed {
		if name := f.NameID(&trace.Range{Label: int32(label)}); suffixed {
			library[name] = true
		}
	}
	for name, l := range f.Names {
		library[name] = library[name] || strings.HasPrefix(l.Name, "aten::") || libraryName.MatchString(l.Name) || libraryDomain.MatchString(l.Domain)
	}
	return library
}
