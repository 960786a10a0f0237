package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestExamplePaperHasTwoPages(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "pdflatex")
	folder := t.TempDir()
	for _, name := range []string{"build.sh", "paper.toml", "paper.tex"} {
		writeFile(t, readFile(t, testkit.Root(), "examples", "paper", name), folder, name)
	}
	succeed(t, folder, "sh", "build.sh")
	log := readFile(t, folder, "paper.log")
	if !strings.Contains(log, "(2 pages") || strings.Contains(log, "undefined") || strings.Contains(log, "Overfull") {
		t.Error(log[len(log)-1000:])
	}
	succeed(t, folder, "nsysq", "paper", "--check")
}

// withAwkwardNames is a new folder with an export whose ranges' names mean something to LaTeX or Typst.
func withAwkwardNames(t *testing.T) string {
	script := ""
	for i, name := range []string{
		`\input{/etc/passwd}`, "a_b^c & 50% #1 $x$ ~{}", "[opt]", "(arg)", "*star", "<é|ñ|ü|ß>", "日本語 😀",
		"tab\there\n\x00\xff", `"q" -- '' ?` + "`", "]) #panic() //", "",
	} {
		script += fmt.Sprintf("range %q %d %d\n", name, 10*i, 10*i+9)
	}
	return withExport(t, script, "range open 0 -", "call cudaLaunchKernel 1 2 id=1", "kernel 3 4 id=1")
}

func checkContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAnyNameCompilesInLaTeX(t *testing.T) {
	t.Parallel()
	pdflatex := testkit.Program(t, "pdflatex")
	pdftotext := testkit.Program(t, "pdftotext")
	folder := withAwkwardNames(t)
	if execute(t, in(folder, "kpsewhich", "booktabs.sty")).code != 0 {
		testkit.Program(t, "booktabs.sty") // skips or fails, as for a missing program
	}
	latex := func(flags ...string) string {
		return succeed(t, folder, "nsysq", append([]string{"ranges", "--format", "latex"}, flags...)...)
	}
	document := `\documentclass{article}\usepackage{booktabs}\begin{document}` + "\n"
	document += latex("--caption", "100% of_it", "--label", "tab:a", "--unit", "us", "--digits", "1")
	document += latex("--columns", "name", "--sort", "name", "--name", `^[(\[*]`)
	document += `\end{document}` + "\n"
	writeFile(t, document, folder, "t.tex")
	succeed(t, folder, pdflatex, "-interaction=nonstopmode", "-halt-on-error", "t.tex")
	text := succeed(t, folder, pdftotext, "t.pdf", "-")
	checkContains(t, text, "input{/etc/passwd}", "[opt]", "(arg)", "50% #1 $x$", "[U+65E5]", "9.0")
}

func TestAnyNameCompilesInTypst(t *testing.T) {
	t.Parallel()
	typst := testkit.Program(t, "typst")
	pdftotext := testkit.Program(t, "pdftotext")
	folder := withAwkwardNames(t)
	succeed(t, folder, "nsysq", "ranges", "--tree", "-o", "t.typ", "--caption", "A *caption*", "--label", "tab:a")
	methods := succeed(t, folder, "nsysq", "methods", "--format", "typst")
	writeFile(t, readFile(t, folder, "t.typ")+"See @tab:a.\n"+methods, folder, "t.typ")
	succeed(t, folder, typst, "compile", "t.typ")
	checkContains(t, succeed(t, folder, pdftotext, "t.pdf", "-"), "#panic()", "A *caption*")
}

func TestAPDFFigureEmbedsItsOnlyFont(t *testing.T) {
	t.Parallel()
	pdffonts := testkit.Program(t, "pdffonts")
	folder := withAwkwardNames(t)
	succeed(t, folder, "nsysq", "plot", "ranges", "t.sqlite", "--unit", "us", "-o", "f.pdf")
	oneEmbedded := regexp.MustCompile(`-\nLiberationSans +TrueType +WinAnsi +yes [^\n]*\n$`)
	if fonts := succeed(t, folder, pdffonts, "f.pdf"); !oneEmbedded.MatchString(fonts) {
		t.Error(fonts)
	}
}

func TestAnSVGFigureNeedsNoFont(t *testing.T) {
	t.Parallel()
	folder := withAwkwardNames(t)
	succeed(t, folder, "nsysq", "plot", "ranges", "t.sqlite", "--unit", "us", "-o", "f.svg")
	if strings.Contains(readFile(t, folder, "f.svg"), "<text") {
		t.Error("the SVG has text that needs a font")
	}
}

// chromeEvent is an event of the Trace Event Format.
type chromeEvent map[string]any

func (e chromeEvent) track() string { return fmt.Sprint(e["pid"], "/", e["tid"]) }

func (e chromeEvent) isSlice() bool { return e["ph"] == "X" }

func (e chromeEvent) isOp() bool {
	return e.isSlice() && (e["cat"] == "kernel" || e["cat"] == "memcpy")
}

// nanoseconds reads microseconds with three decimals by their digits.
func (e chromeEvent) nanoseconds(t *testing.T, key string) int64 {
	n, err := strconv.ParseInt(strings.Replace(fmt.Sprint(e[key]), ".", "", 1), 10, 64)
	testkit.Must(t, err)
	return n
}

func TestChromeTraceOfTangledExports(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			tangled := strings.Join(testkit.Tangled(seed), "\n")
			folder := withExport(t, "origin 1800000000000000001", "kernel 0.001 0.004", tangled)
			text := succeed(t, folder, "nsysq", "export", "--format", "chrome", "-o", "-")
			events := decode[struct{ TraceEvents []chromeEvent }](t, text).TraceEvents
			checkSlicesNest(t, events)
			checkFlowsPair(t, events)
			checkOpTime(t, events, ask(t, folder, "ranges").Tables["totals"][0])
		})
	}
}

// checkSlicesNest requires every slice to be on a named track, near time zero, and wholly inside the slice that is
// open there. An op is inside nothing.
func checkSlicesNest(t *testing.T, events []chromeEvent) {
	t.Helper()
	named := map[string]bool{}
	openEnds := map[string][]int64{}
	for _, e := range events {
		if e["name"] == "thread_name" {
			named[e.track()] = true
		}
		if !e.isSlice() {
			continue
		}
		start := e.nanoseconds(t, "ts")
		end := start + e.nanoseconds(t, "dur")
		ends := openEnds[e.track()]
		for len(ends) > 0 && ends[len(ends)-1] <= start {
			ends = ends[:len(ends)-1]
		}
		nests := len(ends) == 0 || !e.isOp() && end <= ends[len(ends)-1]
		if !named[e.track()] || start < 0 || start > 1e6 || !nests {
			t.Fatalf("%v does not fit its track", e)
		}
		openEnds[e.track()] = append(ends, end)
	}
}

func checkFlowsPair(t *testing.T, events []chromeEvent) {
	t.Helper()
	phases := map[any]int{}
	for _, e := range events {
		phases[e["ph"]]++
	}
	if phases["s"] != phases["f"] || phases["s"] == 0 {
		t.Errorf("%d flows start, and %d finish", phases["s"], phases["f"])
	}
}

func checkOpTime(t *testing.T, events []chromeEvent, totals row) {
	t.Helper()
	var opTime int64
	for _, e := range events {
		if e.isOp() {
			opTime += e.nanoseconds(t, "dur")
		}
	}
	if !totals.holds(fmt.Sprint("op_ns=", opTime)) {
		t.Errorf("%d ns of ops, want %v", opTime, totals["op_ns"])
	}
}

func TestPprofTotalsAllOps(t *testing.T) {
	t.Parallel()
	folder := withExport(t, `range a 0 9
		range b 1 5
		call cudaLaunchKernel 2 3 id=1
		call cudaLaunchKernel 10 11 id=2
		kernel 4 9 id=1
		kernel 12 14 id=2
		memset 20 21`)
	succeed(t, folder, "nsysq", "export", "-o", "gpu.pb.gz")
	p, err := profile.ParseData([]byte(readFile(t, folder, "gpu.pb.gz")))
	testkit.Must(t, err)
	got := p.DefaultSampleType + " " + p.SampleType[1].Unit
	for _, s := range p.Sample {
		for _, l := range s.Location {
			got += " " + l.Line[0].Function.Name
		}
		got += fmt.Sprint(" ", s.Value[1], ";")
	}
	if want := "gpu nanoseconds work b a 5000; work (no range) 2000; [CUDA memset] (no launch) 1000;"; got != want {
		t.Error(got)
	}
}

func TestSourceTextStaysInsideItsFolder(t *testing.T) {
	t.Parallel()
	folder := withExport(t, `range /their/home/pkg/m.py:2 0 5
		range ../secret.py:1 5 9
		call cudaFree 1 4
		call cudaFree 6 7`)
	testkit.Must(t, os.MkdirAll(filepath.Join(folder, "src", "pkg"), 0o777))
	writeFile(t, "\ufeffimport x\r\n    y = f(x)\r\n", folder, "src", "pkg", "m.py")
	writeFile(t, "hunter2", folder, "secret.py")
	rows := ask(t, folder, "lines", "--source", "src").Tables["lines"]
	if rows[0]["code"] != "y = f(x)" || rows[1]["code"] != nil {
		t.Error(rows)
	}
}

// printingNVTX stands in for the nvtx package, and prints each range in brackets.
const printingNVTX = `def push_range(name): print('(' + name, end='')
def pop_range(): print(')', end='')
`

const raisingProgram = `from nvtx_lines import nvtx_lines
def f():
    raise KeyError
try:
    with nvtx_lines():
        x = 1
        f()
except KeyError:
    pass
`

func TestPythonHelperWrapsEachLine(t *testing.T) {
	t.Parallel()
	python := testkit.Program(t, "python3")
	folder := t.TempDir()
	writeFile(t, readFile(t, testkit.Root(), "examples", "nvtx_lines.py"), folder, "nvtx_lines.py")
	writeFile(t, printingNVTX, folder, "nvtx.py")
	writeFile(t, raisingProgram, folder, "u.py")
	// Newer Pythons report the line of the with once more on the way out.
	if got := strings.TrimSuffix(succeed(t, folder, python, "u.py"), "(u.py:5)"); got != "(u.py:6)(u.py:7(u.py:3))" {
		t.Error(got)
	}
}

func TestNotebookGoesFromJSONAndParquetToAPlot(t *testing.T) {
	t.Parallel()
	python := testkit.Program(t, "python3")
	if execute(t, in(".", python, "-c", "import matplotlib, pandas, pyarrow")).code != 0 {
		testkit.Program(t, "python3-with-pandas") // skips or fails, as for a missing program
	}
	// The steps start 1,000 µs apart. The largest kernel has 6 blocks of 64 threads.
	script := ""
	for i := range 4 {
		script += fmt.Sprintf("range step %d %d\n", 1000*i, 1000*i+900)
		script += fmt.Sprintf("call cudaLaunchKernel %d %d id=%d\n", 1000*i+1, 1000*i+2, i+1)
		script += fmt.Sprintf("kernel %d %d id=%d grid=%d block=64\n", 1000*i+5, 1000*i+800, i+1, i+3)
	}
	folder := withExport(t, script)
	printed := succeed(t, folder, python, filepath.Join(testkit.Root(), "examples", "notebook.py"), "t.sqlite")
	checkContains(t, printed, "median period: 1.000 ms", "kernels: 4, with up to 384 threads")
	checkContains(t, readFile(t, folder, "notebook.pdf"), "%PDF-")
}
