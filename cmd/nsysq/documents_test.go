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
	if log := readFile(t, folder, "paper.log"); !strings.Contains(log, "(2 pages") || strings.Contains(log, "undefined") {
		t.Error(log[len(log)-1000:])
	}
	succeed(t, folder, "nsysq", "paper", "--check")
}

func awkwardNames(t *testing.T) string {
	script := ""
	for i, name := range []string{`\input{/etc/passwd}`, "a_b^c & 50% #1 $x$ ~{}", "[opt]", "(arg)", "*star", "<é|ñ|ü|ß>", "日本語 😀", "tab\there\n\x00\xff", `"q" -- '' ?` + "`", "]) #panic() //", ""} {
		script += fmt.Sprintf("range %q %d %d\n", name, 10*i, 10*i+9)
	}
	return filepath.Dir(testkit.Export(t, script+"range open 0 -\ncall cudaLaunchKernel 1 2 id=1\nkernel 3 4 id=1"))
}

func TestAnyNameCompilesInLaTeX(t *testing.T) {
	t.Parallel()
	pdflatex, pdftotext, folder := testkit.Program(t, "pdflatex"), testkit.Program(t, "pdftotext"), awkwardNames(t)
	if execute(t, in(folder, "kpsewhich", "booktabs.sty")).code != 0 {
		testkit.Program(t, "booktabs.sty") // skips or fails, as for a missing program
	}
	table := succeed(t, folder, "nsysq", "ranges", "--format", "latex", "--caption", "100% of_it", "--label", "tab:a", "--unit", "us", "--digits", "1") +
		succeed(t, folder, "nsysq", "ranges", "--format", "latex", "--columns", "name", "--sort", "name", "--name", `^[(\[*]`)
	writeFile(t, "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"+table+"\\end{document}\n", folder, "t.tex")
	succeed(t, folder, pdflatex, "-interaction=nonstopmode", "-halt-on-error", "t.tex")
	text := succeed(t, folder, pdftotext, "t.pdf", "-")
	for _, want := range []string{"input{/etc/passwd}", "[opt]", "(arg)", "50% #1 $x$", "[U+65E5]", "9.0"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func TestAnyNameCompilesInTypst(t *testing.T) {
	t.Parallel()
	typst, pdftotext, folder := testkit.Program(t, "typst"), testkit.Program(t, "pdftotext"), awkwardNames(t)
	succeed(t, folder, "nsysq", "ranges", "--tree", "-o", "t.typ", "--caption", "A *caption*", "--label", "tab:a")
	writeFile(t, readFile(t, folder, "t.typ")+"See @tab:a.\n"+succeed(t, folder, "nsysq", "methods", "--format", "typst"), folder, "t.typ")
	succeed(t, folder, typst, "compile", "t.typ")
	if text := succeed(t, folder, pdftotext, "t.pdf", "-"); !strings.Contains(text, "#panic()") || !strings.Contains(text, "A *caption*") {
		t.Error(text)
	}
}

func TestFiguresNeedNoFont(t *testing.T) {
	t.Parallel()
	pdffonts, folder := testkit.Program(t, "pdffonts"), awkwardNames(t)
	for _, name := range []string{"f.pdf", "f.svg"} {
		succeed(t, folder, "nsysq", "plot", "ranges", "t.sqlite", "--unit", "us", "-o", name)
	}
	if fonts := succeed(t, folder, pdffonts, "f.pdf"); !regexp.MustCompile(`-\nLiberationSans +TrueType +WinAnsi +yes [^\n]*\n$`).MatchString(fonts) {
		t.Error(fonts)
	}
	if strings.Contains(readFile(t, folder, "f.svg"), "<text") {
		t.Error("the SVG has text that needs a font")
	}
}

func TestChromeSlicesNestAndKeepEveryNanosecond(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		folder := filepath.Dir(testkit.Export(t, "origin 1800000000000000001\nkernel 0.001 0.004\n"+strings.Join(testkit.Tangled(seed), "\n")))
		events := decode[struct{ TraceEvents []map[string]any }](t, succeed(t, folder, "nsysq", "export", "--format", "chrome", "-o", "-")).TraceEvents
		ns := func(micros any) int64 {
			n, err := strconv.ParseInt(strings.Replace(fmt.Sprint(micros), ".", "", 1), 10, 64)
			testkit.Must(t, err)
			return n
		}
		open, named, phases := map[string][]int64{}, map[string]bool{}, map[any]int{}
		var opTime int64
		for _, e := range events {
			track := fmt.Sprint(e["pid"], "/", e["tid"])
			if phases[e["ph"]]++; e["name"] == "thread_name" {
				named[track] = true
			}
			if e["ph"] != "X" {
				continue
			}
			start, stack, isOp := ns(e["ts"]), open[track], e["cat"] == "kernel" || e["cat"] == "memcpy"
			for len(stack) > 0 && stack[len(stack)-1] <= start {
				stack = stack[:len(stack)-1]
			}
			if end := start + ns(e["dur"]); !named[track] || start < 0 || start > 1e6 || len(stack) > 0 && (isOp || stack[len(stack)-1] < end) {
				t.Fatalf("seed %d: %v does not fit its track", seed, e)
			}
			if open[track] = append(stack, start+ns(e["dur"])); isOp {
				opTime += ns(e["dur"])
			}
		}
		if want := ask(t, folder, "ranges").Tables["totals"][0]["op_ns"]; fmt.Sprint(opTime) != fmt.Sprint(want) || phases["s"] != phases["f"] || phases["s"] == 0 {
			t.Errorf("seed %d: %d ns of ops, want %v; phases %v", seed, opTime, want, phases)
		}
	}
}

func TestPprofTotalsAllOps(t *testing.T) {
	t.Parallel()
	folder := filepath.Dir(testkit.Export(t, "range a 0 9\nrange b 1 5\ncall cudaLaunchKernel 2 3 id=1\ncall cudaLaunchKernel 10 11 id=2\nkernel 4 9 id=1\nkernel 12 14 id=2\nmemset 20 21"))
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
	folder := filepath.Dir(testkit.Export(t, "range /their/home/pkg/m.py:2 0 5\nrange ../secret.py:1 5 9\ncall cudaFree 1 4\ncall cudaFree 6 7"))
	testkit.Must(t, os.MkdirAll(filepath.Join(folder, "src", "pkg"), 0o777))
	writeFile(t, "\ufeffimport x\r\n    y = f(x)\r\n", folder, "src", "pkg", "m.py")
	writeFile(t, "hunter2", folder, "secret.py")
	if rows := ask(t, folder, "lines", "--source", "src").Tables["lines"]; rows[0]["code"] != "y = f(x)" || rows[1]["code"] != nil {
		t.Error(rows)
	}
}

func TestPythonHelperWrapsEachLine(t *testing.T) {
	t.Parallel()
	python, folder := testkit.Program(t, "python3"), t.TempDir()
	writeFile(t, readFile(t, testkit.Root(), "examples", "nvtx_lines.py"), folder, "nvtx_lines.py")
	writeFile(t, "def push_range(name): print('(' + name, end='')\ndef pop_range(): print(')', end='')\n", folder, "nvtx.py")
	writeFile(t, "from nvtx_lines import nvtx_lines\ndef f():\n    raise KeyError\ntry:\n    with nvtx_lines():\n        x = 1\n        f()\nexcept KeyError:\n    pass\n", folder, "u.py")
	// Newer Pythons report the line of the with once more on the way out.
	if got := strings.TrimSuffix(succeed(t, folder, python, "u.py"), "(u.py:5)"); got != "(u.py:6)(u.py:7(u.py:3))" {
		t.Error(got)
	}
}
