package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/testkit"
)

// This file builds a student's performance section, and marks it as an examiner would.

// withJobs is a new folder with two jobs of four ranks: the real ones if they are there, and else the demo.
func withJobs(t *testing.T) (folder string, areReal bool) {
	folder = t.TempDir()
	realJobs := filepath.Join(testkit.Root(), "..", "shared", "traces", "jobs")
	_, err := os.Stat(realJobs)
	for i, name := range []string{"direct", "overlapped"} {
		source := filepath.Join(realJobs, name)
		if err != nil {
			source = job(t, fixtures.Training{Ranks: 4, Steps: 20, Seed: uint64(i)})
		}
		testkit.Must(t, os.CopyFS(filepath.Join(folder, name), os.DirFS(source)))
	}
	return folder, err == nil
}

// studentsOwn is what the student adds to the first manifest. The second job has a second thread, for MPI.
const studentsOwn = `
[[table]]
name = "by-rank"
command = "ranges"
captures = ["direct"]

[[table]]
name = "all-ranks"
command = "ranks"
captures = ["overlapped"]

[[table]]
name = "rows"
command = "compare"
captures = ["direct", "overlapped"]

[[figure]]
name = "scaling"
kind = "sweep"
flags = ["--param", 'threads=threads(\d)', "--skip", "auto"]
captures = ["threads1", "threads2"]
`

// sectionOf has every output of a manifest in a plain article.
func sectionOf(t *testing.T, folder string) string {
	document := `\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}` + "\n"
	outputs, err := os.ReadDir(filepath.Join(folder, "generated"))
	testkit.Must(t, err)
	for _, output := range outputs {
		switch filepath.Ext(output.Name()) {
		case ".tex":
			document += fmt.Sprintf("\\input{generated/%s}\n\n", output.Name())
		case ".pdf":
			document += fmt.Sprintf("\\noindent\\includegraphics{generated/%s}\n\n", output.Name())
		}
	}
	return document + `\StepTime{} \SpeedUp{}\end{document}` + "\n"
}

// forUsersOnly finds a file, a flag, a command or a column's name for programs.
var forUsersOnly = regexp.MustCompile("sqlite|generated/|(^|\\s)(--|–)[a-z]+|`|_ns\\b|_pct\\b")

// proseOfMethods is the text without its table.
func proseOfMethods(t *testing.T, folder string) string {
	text, _, _ := strings.Cut(readFile(t, folder, "generated", "methods.tex"), `\begin{table}`)
	return regexp.MustCompile(`\\(begin|end)\{sloppypar\}`).ReplaceAllString(text, "")
}

func TestASectionCanBeHandedIn(t *testing.T) {
	t.Parallel()
	pdflatex := testkit.Program(t, "pdflatex")
	pdftotext := testkit.Program(t, "pdftotext")
	folder, areReal := withJobs(t)
	succeed(t, folder, "nsysq", "paper", "--init")
	manifest := strings.Replace(readFile(t, folder, "paper.toml"), "[captures]\n",
		"[captures]\nthreads1 = 'direct'\nthreads2 = 'overlapped'\n", 1)
	writeFile(t, manifest+studentsOwn, folder, "paper.toml")
	succeed(t, folder, "nsysq", "paper")

	writeFile(t, sectionOf(t, folder), folder, "section.tex")
	log := succeed(t, folder, pdflatex, "-interaction=nonstopmode", "-halt-on-error", "section.tex")
	if strings.Contains(log, "Overfull") {
		t.Error(log)
	}
	page := succeed(t, folder, pdftotext, "-layout", "section.pdf", "-")
	if found := forUsersOnly.FindAllString(page, -1); found != nil {
		t.Errorf("the page has %q:\n%s", found, page)
	}
	checkContains(t, readFile(t, folder, "generated", "by-rank.tex"), "busy", "Kernel")

	methods := proseOfMethods(t, folder)
	if words := len(strings.Fields(methods)); words > 310 {
		t.Errorf("the methods have %d words:\n%s", words, methods)
	}
	for _, once := range []string{"2 runs", "Mann-Whitney", "as warm-up", "A step runs"} {
		testkit.Equal(t, 1, strings.Count(methods, once))
	}
	testkit.Equal(t, !areReal, strings.Contains(methods, "PyTorch"))
	if areReal {
		checkContains(t, methods, "4 MPI ranks on 4 GPUs (Quadro RTX 6000", "the first 3 to 8 steps")
		checkContains(t, readFile(t, folder, "generated", "numbers.tex"), `{4.50\,ms}`, "{1.54")
	}
}

func TestTheFirstManifestFitsItsCaptures(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		demos       []string
		want, lacks []string
	}{
		"one export": {
			demos: []string{"-o run.sqlite"},
			want:  []string{"run = 'run.sqlite'", "StepTime", `name = "steps"`},
			lacks: []string{"SpeedUp", "ranks-"},
		},
		"the baseline comes first": {
			demos: []string{"-o after.sqlite --load 1ms", "-o before.sqlite"},
			want:  []string{"captures = ['before', 'after']", "SpeedUp"},
		},
		"a job is one run": {
			demos: []string{"-o job.sqlite --ranks 3"},
			want:  []string{"= '.'", "ranks-"},
			lacks: []string{"SpeedUp"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			for _, flags := range c.demos {
				succeed(t, folder, "nsysq", strings.Fields("demo "+flags)...)
			}
			succeed(t, folder, "nsysq", "paper", "--init")
			succeed(t, folder, "nsysq", "paper")
			manifest := readFile(t, folder, "paper.toml")
			checkContains(t, manifest, c.want...)
			for _, part := range c.lacks {
				if strings.Contains(manifest, part) {
					t.Errorf("%q is in:\n%s", part, manifest)
				}
			}
		})
	}
}

func TestTheFirstManifestAsksForNoStepWithoutALoop(t *testing.T) {
	t.Parallel()
	folder := withExport(t, "range once 0 9", "call cudaLaunchKernel 1 2 id=1", "kernel 3 8 id=1")
	succeed(t, folder, "nsysq", "paper", "--init")
	built := succeed(t, folder, "nsysq", "paper")
	checkContains(t, built, "Built parts.tex, ranges.tex, parts.pdf, numbers.tex, methods.tex and record.json")
}
