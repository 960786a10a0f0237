// Package lines attributes GPU time, CUDA call time and memory to places in the user's source.
package lines

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/memory"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Place is a line of a file, or else a function. The zero value is nowhere known.
type Place struct {
	File     string
	Line     int
	Function string
}

func (p Place) String() string {
	if p.File != "" {
		return p.File + ":" + strconv.Itoa(p.Line)
	}
	return p.Function
}

// Cost is what the calls made at one place cost.
type Cost struct {
	Place
	Calls, Ops int64
	// Driver is the time in its CUDA calls; nested ones count once.
	Driver int64
	ByKind [4]int64
	// Peak is the most device memory in use on one GPU during its calls.
	Peak int64
}

// GPU is the sum of its ops.
func (c *Cost) GPU() int64 { return c.ByKind[0] + c.ByKind[1] + c.ByKind[2] + c.ByKind[3] }

var (
	fileAndLine = regexp.MustCompile(`(?i)((?:\b[a-z]:)?[^\s:()\[\]<>"'=,@]+\.(?:pyx?|ipynb|cuh?|c|cc|cpp|cxx|h|hpp|hxx|inl|f|f90|cuf|jl|rs|go|java|cs|m|r)):(\d{1,9})\b`)
	// A static runtime puts CUDA's own functions in the user's binary, so names count as well as modules.
	libraryFunction = regexp.MustCompile(`^(_*(cu|cuda|cublas|cublasLt|cudnn|cufft|curand|cusolver|cusparse|cupti|nccl|nvtx)[A-Z]|__device_stub|__wrapper__device_stub|` +
		`__cuda|libcudart_static|(cudart|thrust|cub|cuda|std|at|c10|torch)::|__libc_|_start$|start_thread$|clone3?$)`)
	libraryModule = regexp.MustCompile(`(?i)^(lib)?(cuda|cudart|cupti|cublas|cublasLt|cudnn\w*|cufft|curand|cusolver|cusparse|nccl|nvcuda|nvrtc|nvJitLink|nvidia-[\w-]+|ToolsInjection\w*|` +
		`torch\w*|c10\w*|pthread|stdc\+\+|gomp|ntdll|kernel32|python)[\d_]*([.-].*)?$|^libc[.-]|^ld-`)
)

// InName finds "file:line" in a range's name.
func InName(name string) Place {
	if !strings.Contains(name, ".") {
		return Place{}
	}
	match := fileAndLine.FindStringSubmatch(name)
	if match == nil {
		return Place{}
	}
	line, _ := strconv.Atoi(match[2]) // nine digits fit
	return Place{File: match[1], Line: line}
}

// inBacktrace is the innermost function of the user's own.
func inBacktrace(frames []trace.Frame) Place {
	// Whatever is inside the outermost CUDA function is CUDA's, however it is named.
	for i, f := range slices.Backward(frames) {
		if name := kernels.BaseName(f.Function); strings.HasPrefix(name, "cuda") && libraryFunction.MatchString(name) && i < len(frames)-1 && !hasUserFrame(frames[:i]) {
			frames = frames[i+1:]
			break
		}
	}
	for _, f := range frames {
		switch {
		case isLibrary(f):
		case f.Unresolved: // its caller would be a plausible wrong answer
			return Place{Function: "[unresolved in " + moduleName(f) + "]"}
		default:
			return Place{Function: kernels.BaseName(f.Function)}
		}
	}
	return Place{}
}

func hasUserFrame(frames []trace.Frame) bool {
	return slices.ContainsFunc(frames, func(f trace.Frame) bool { return !f.Unresolved && !isLibrary(f) })
}

func moduleName(f trace.Frame) string { return path.Base(strings.ReplaceAll(f.Module, `\`, "/")) }

func isLibrary(f trace.Frame) bool {
	module := moduleName(f)
	shared := strings.Contains(module, ".so") || strings.HasSuffix(strings.ToLower(module), ".dll") || strings.HasPrefix(module, "python")
	return shared && libraryModule.MatchString(module) || libraryFunction.MatchString(kernels.BaseName(f.Function))
}

// locator numbers places; 0 is nowhere.
type locator struct {
	costs []Cost
	index map[Place]int32
}

func (l *locator) id(p Place) int32 {
	id, known := l.index[p]
	if !known {
		id = int32(len(l.costs))
		l.index[p], l.costs = id, append(l.costs, Cost{Place: p})
	}
	return id
}

// place gives each call the innermost line among its ranges or, failing that, its backtrace's function.
func (l *locator) place(m *model.Model) []int32 {
	places, ofName := make([]int32, len(m.Trace.Calls)), make([]int32, len(m.Names))
	for i, label := range m.Names {
		ofName[i] = l.id(InName(label.Name))
	}
	if len(l.costs) > 1 {
		lined := m.Only(func(r *trace.Range) bool { return ofName[m.NameID(r)] != 0 })
		for call, owner := range lined.CallOwners() {
			if owner != model.None {
				places[call] = ofName[m.NameID(&lined.Ranges[owner])]
			}
		}
	}
	// Captures repeat a few stacks many times, and reading one takes many regular expressions.
	known := map[string]int32{}
	for _, b := range m.Trace.Backtraces {
		if places[b.Call] == 0 {
			var stack strings.Builder
			for _, f := range b.Frames {
				stack.WriteString(f.Function + "\x00" + f.Module + "\x00")
			}
			if _, ok := known[stack.String()]; !ok {
				known[stack.String()] = l.id(inBacktrace(b.Frames))
			}
			places[b.Call] = known[stack.String()]
		}
	}
	return places
}

// Attribute gives a row per place, the most GPU time first, and last what has no place.
func Attribute(m *model.Model, use *memory.Timeline) []Cost {
	t := m.Trace
	l := &locator{costs: []Cost{{}}, index: map[Place]int32{{}: 0}}
	places := l.place(m)
	counted := make([]int64, len(t.Threads)) // per thread, until when its calls were
	for i := range counted {
		counted[i] = interval.Always.Start
	}
	for i := range t.Calls {
		if c := &t.Calls[i]; m.CallSelected(c) {
			cost := &l.costs[places[i]]
			cost.Calls, cost.Driver = cost.Calls+1, cost.Driver+interval.Span{Start: max(c.Start, counted[c.Thread]), End: c.End}.Len()
			peak, _ := use.DevicePeak(m.ProcessOf(c.Thread), interval.Span{Start: c.Start, End: c.End + 1})
			cost.Peak, counted[c.Thread] = max(cost.Peak, peak), max(counted[c.Thread], c.End)
		}
	}
	for i := range t.Ops {
		if op, cost := &t.Ops[i], &l.costs[0]; m.OpSelected(i) {
			if op.Launch != model.None {
				cost = &l.costs[places[op.Launch]]
			}
			cost.Ops++
			cost.ByKind[op.Kind] += op.End - op.Start
		}
	}
	costs := append(l.costs[1:], l.costs[0])
	slices.SortFunc(costs[:len(costs)-1], func(a, b Cost) int {
		return cmp.Or(cmp.Compare(b.GPU(), a.GPU()), cmp.Compare(b.Driver, a.Driver), cmp.Compare(a.String(), b.String()))
	})
	return slices.DeleteFunc(costs, func(c Cost) bool { return c.Calls+c.Ops == 0 })
}
