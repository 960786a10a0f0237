package lines

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// A static runtime puts CUDA's own functions in the user's binary, so names count as well as modules.
var (
	libraryFunction = regexp.MustCompile(`^(` +
		`_*(cu|cuda|cublas|cublasLt|cudnn|cufft|curand|cusolver|cusparse|cupti|nccl|nvtx)[A-Z]|` +
		`__device_stub|__wrapper__device_stub|__cuda|libcudart_static|` +
		`(cudart|thrust|cub|cuda|std|at|c10|torch)::|` +
		`__libc_|_start$|start_thread$|clone3?$)`)
	libraryModule = regexp.MustCompile(`(?i)^(lib)?(` +
		`cuda|cudart|cupti|cublas|cublasLt|cudnn\w*|cufft|curand|cusolver|cusparse|nccl|` +
		`nvcuda|nvrtc|nvJitLink|nvidia-[\w-]+|ToolsInjection\w*|` +
		`torch\w*|c10\w*|pthread|stdc\+\+|gomp|ntdll|kernel32|python` +
		`)[\d_]*([.-].*)?$|^libc[.-]|^ld-`)
)

// inBacktrace is the innermost function of the user's own.
func inBacktrace(frames []trace.Frame) Place {
	for _, frame := range outsideCUDA(frames) {
		if isLibrary(frame) {
			continue
		}
		if frame.Unresolved { // its caller would be a plausible wrong answer
			return Place{Function: "[unresolved in " + symbol.Module(frame) + "]"}
		}
		return Place{Function: symbol.BaseName(frame.Function)}
	}
	return Place{}
}

// outsideCUDA drops the outermost function of the runtime and all that it called, which is CUDA's even where it
// has no name. It drops no frame that is known to be the user's, and never the last.
//
//	0x7f3a (app)   cudaLaunchKernel (app)   solve (app)   main (app)
//	└──────────── dropped ──────────────┘
func outsideCUDA(frames []trace.Frame) []trace.Frame {
	for i := len(frames) - 2; i >= 0; i-- {
		if isRuntime(frames[i]) && !slices.ContainsFunc(frames[:i], isUsers) {
			return frames[i+1:]
		}
	}
	return frames
}

func isRuntime(frame trace.Frame) bool {
	name := symbol.BaseName(frame.Function)
	return strings.HasPrefix(name, "cuda") && libraryFunction.MatchString(name)
}

func isUsers(frame trace.Frame) bool { return !frame.Unresolved && !isLibrary(frame) }

func isLibrary(frame trace.Frame) bool {
	return isLibraryModule(symbol.Module(frame)) || libraryFunction.MatchString(symbol.BaseName(frame.Function))
}

// isLibraryModule is false for a program of the user's that only has a library's name, such as "cuda-test".
func isLibraryModule(module string) bool {
	shared := strings.Contains(module, ".so") || strings.HasSuffix(strings.ToLower(module), ".dll")
	interpreter := strings.HasPrefix(module, "python")
	return (shared || interpreter) && libraryModule.MatchString(module)
}

// withSlashes reads a path of the capture's machine, which may have run Windows.
func withSlashes(name string) string { return strings.ReplaceAll(name, `\`, "/") }
