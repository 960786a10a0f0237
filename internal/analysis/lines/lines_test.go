package lines

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/memory"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

func attribute(m *model.Model) []Cost { return Attribute(m, memory.Follow(m)) }

const script = `
	range train.py:10 0 100
	range "conv model.py:7" 20 60
	range aten::mm 25 50
	call cudaMalloc 2 12
	call cuMemAlloc 4 8
	alloc 12 1 bytes=500
	call cudaMemcpyAsync 14 17 id=1
	memcpy 20 25 id=1
	free 19 1 bytes=500
	alloc 19.5 2 bytes=80
	call cudaLaunchKernel 30 34 id=2
	kernel 200 230 id=2
	call cudaMemsetAsync 55 56 id=3
	memset 230 232 id=3
	call cudaGraphLaunch 110 117 id=4
	graph 240 340 id=4
	kernel 400 401`

func TestCallsAndTheirOpsGoToTheInnermostLine(t *testing.T) {
	costs := attribute(modeltest.Of(t, script))
	testkit.Equal(t, []Cost{
		{
			Place: Place{File: "model.py", Line: 7}, Calls: 2, Ops: 2, Driver: (4 + 1) * us, Peak: 80,
			ByKind: model.ByKind{trace.Kernel: 30 * us, trace.Memset: 2 * us},
		},
		{
			// The driver's call is inside the runtime's, and adds no time.
			Place: Place{File: "train.py", Line: 10}, Calls: 3, Ops: 1, Driver: (10 + 3) * us, Peak: 500,
			ByKind: model.ByKind{trace.Memcpy: 5 * us},
		},
		{
			// What has no place comes last, however much it is.
			Calls: 1, Ops: 2, Driver: 7 * us, Peak: 80,
			ByKind: model.ByKind{trace.Kernel: 1 * us, trace.Graph: 100 * us},
		},
	}, costs)
	testkit.Equal(t, 32*us, costs[0].GPU())
}

func TestAnAllocationAtACallsEndIsItsOwn(t *testing.T) {
	options := model.Options{Selection: model.Selection{To: new(int64(3 * us))}}
	testkit.Equal(t, []Cost{
		{Place: Place{File: "train.py", Line: 10}, Calls: 1, Driver: 10 * us, Peak: 500},
	}, attribute(modeltest.With(t, options, script)))
}

func TestABacktraceServesWhereNoRangeNamesALine(t *testing.T) {
	m := modeltest.Of(t, "range a.py:1 0 10\ncall cudaFree 0 1\ncall cudaFree 20 22\ncall cudaFree 30 34")
	for call, function := range []string{"ignored", "quick", "slow"} {
		frames := []trace.Frame{{Function: function, Module: "app"}}
		m.Trace.Backtraces = append(m.Trace.Backtraces, trace.Backtrace{Call: int32(call), Frames: frames})
	}
	var places []string
	for _, cost := range attribute(m) {
		places = append(places, cost.String())
	}
	testkit.Equal(t, []string{"slow", "quick", "a.py:1"}, places)
}

func TestInName(t *testing.T) {
	for name, want := range map[string]Place{
		"step (src/train.py:42)": {File: "src/train.py", Line: 42},
		`C:\work\Main.CU:7`:      {File: `C:\work\Main.CU`, Line: 7},
		"at=solver.f90:3,x":      {File: "solver.f90", Line: 3},
		"host.example:8080":      {},
		"a.py:1234567890":        {},
		"layer:3":                {},
	} {
		testkit.Equal(t, want, InName(name))
	}
}

func TestInBacktrace(t *testing.T) {
	// Frames are FUNCTION@MODULE from the innermost on, and "?" is unresolved.
	for stack, want := range map[string]string{
		"cudaMalloc@libcudart.so.12 ns::solve<int>(int)@app main@app": "ns::solve",
		"?@app cudaLaunchKernel@app __device_stub_k@app solve@app":    "solve",
		"inner@libtorch_cuda.so run@python3.11 main@cuda-test":        "main",
		`inner@C:\sys\nvcuda.DLL main@app.exe`:                        "main",
		"callback@app cudaLaunchHostFunc@app main@app":                "callback",
		"cudaFree@app ?@/opt/app main@app":                            "[unresolved in app]",
		"?@app cudaFree@app":                                          "[unresolved in app]",
		"?@libcuda.so.1 start_thread@libc.so.6":                       "",
	} {
		var frames []trace.Frame
		for frame := range strings.FieldsSeq(stack) {
			function, module, _ := strings.Cut(frame, "@")
			frames = append(frames, trace.Frame{Function: function, Module: module, Unresolved: function == "?"})
		}
		if got := inBacktrace(frames); got != (Place{Function: want}) {
			t.Errorf("%s: %v, want %s", stack, got, want)
		}
	}
}

func TestSourcesTakeTheLongestEndOfAPathInsideTheirFolder(t *testing.T) {
	outer := t.TempDir()
	testkit.Must(t, os.MkdirAll(filepath.Join(outer, "src", "pkg"), 0o755))
	for name, content := range map[string]string{
		"outside.py":   "outside",
		"src/a.py":     "top",
		"src/pkg/a.py": "first\r\n  second\r\n",
		"src/large.py": strings.Repeat("x", largestSource+1),
	} {
		testkit.Must(t, os.WriteFile(filepath.Join(outer, name), []byte(content), 0o644))
	}
	sources, err := OpenSources(filepath.Join(outer, "src"))
	testkit.Must(t, err)
	defer sources.Close()
	testkit.Equal(t, []string{"first", "  second"}, sources.File("pkg/a.py"))
	for place, want := range map[Place]string{
		{File: "/home/me/pkg/a.py", Line: 2}: "second",
		{File: `C:\pkg\a.py`, Line: 1}:       "first",
		{File: "other/a.py", Line: 1}:        "top",
		{File: "pkg/a.py", Line: 0}:          "",
		{File: "pkg/a.py", Line: 3}:          "",
		{File: "../outside.py", Line: 1}:     "",
		{File: "large.py", Line: 1}:          "",
		{Function: "main"}:                   "",
	} {
		testkit.Equal(t, want, sources.Text(place))
	}
}
