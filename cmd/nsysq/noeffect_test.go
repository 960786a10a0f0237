package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

// withRuns is a folder with two short runs, and the two ranks of a job.
func withRuns(t *testing.T) string {
	folder := t.TempDir()
	succeed(t, folder, "nsysq", "demo", "--steps", "6", "-o", "bs1.sqlite")
	succeed(t, folder, "nsysq", "demo", "--steps", "6", "--seed", "1", "--batch", "64", "-o", "bs2.sqlite")
	succeed(t, folder, "nsysq", "demo", "--steps", "6", "--ranks", "2", "--slow-rank", "1", "-o", "job.sqlite")
	return folder
}

var expandLine = strings.NewReplacer("ONE", "bs1.sqlite", "TWO", "bs1.sqlite bs2.sqlite", "JOB", "job-*.sqlite",
	"CSV", "--format csv", "SVG", "--format svg -o -", "PARAM", `--param b=bs(\d+)`)

func runLine(t *testing.T, folder, line string) outcome {
	t.Helper()
	return execute(t, in(folder, "nsysq", strings.Fields(expandLine.Replace(line))...))
}

func TestAFlagWithNoEffectGetsANote(t *testing.T) {
	t.Parallel()
	folder := withRuns(t)
	for _, c := range [][2]string{
		{"compare TWO CSV", "--names full"},
		{"compare TWO CSV", "--blocked-after 1us"},
		{"compare TWO --by kernel CSV", "--metric elapsed"},
		{"kernels ONE --each CSV", "--by range"},
		{"kernels ONE CSV", "--scope process"},
		{"kernels ONE CSV", "--combine"},
		{"kernels TWO --each CSV", "--combine"},
		{"util ONE --window 10ms CSV", "--windows 3"},
		{"util ONE CSV", "--fold numbers"},
		{"calls ONE --os CSV", "--blocked-after 1us"},
		{"transfers ONE CSV", "--blocked-after 1us"},
		{"ranks JOB CSV", "--min-share 50%"},
		{"idle ONE --gpu-min 1ms --cpu-min 1ms CSV", "--min 1s"},
		{"idle ONE CSV", "--sort meaning"},
		{"ranges ONE --skip 0 CSV", "--range step"},
		{"ranges ONE CSV", "--unit ms"},
		{"ranges ONE CSV", "--digits 1"},
		{"ranges ONE CSV", "--caption Times"},
		{"ranges ONE --format markdown", "--label tab:a"},
		{"ranges ONE --columns name,count --format latex", "--unit ms"},
		{"ranges ONE --columns name,count --format latex", "--digits 1"},
		{"stats ONE -r cuda_api_sum CSV", "--report nvtx_sum"},
		{"stats ONE -r cuda_api_sum CSV", "--scope process"},
		{"sql --list CSV", "--show gap-sizes"},
		{"plot idle ONE SVG", "--top 1"},
		{"plot idle ONE SVG", "--min 1s"},
		{"plot steps ONE SVG", "--top 1"},
		{"plot util ONE SVG", "--top 1"},
		{"plot timeline ONE SVG", "--top 1"},
		{"plot sweep TWO PARAM SVG", "--top 1"},
		{"plot ranks JOB SVG", "--min-share 50%"},
		{"plot compare TWO SVG", "--unit us"},
		{"export ONE --format chrome -o -", "--source-name a"},
		{"export ONE --format pprof -o -", "--keep-going"},
		{"report ONE -o -", "--ranks"},
	} {
		without := runLine(t, folder, c[0])
		with := runLine(t, folder, c[0]+" "+c[1])
		note := regexp.MustCompile(strings.Fields(c[1])[0] + `( \w+)? had no effect: `)
		if with.code != 0 || with.stdout != without.stdout || len(note.FindAllString(with.stderr, -1)) != 1 {
			t.Errorf("%s: exit %d, same output %v, and says: %s", c, with.code, with.stdout == without.stdout, with.stderr)
		}
		if strings.Contains(without.stderr, "no effect") {
			t.Errorf("%s says: %s", c[0], without.stderr)
		}
	}
}

func TestAFlagWithAnEffectGetsNoNote(t *testing.T) {
	t.Parallel()
	folder := withRuns(t)
	for _, c := range [][2]string{
		{"compare TWO --by kernel", "--names full"},
		{"ranks JOB --range step", "--min-share 99%"},
		{"kernels TWO", "--combine"},
		{"ranges ONE", "--unit us --digits 1 --sort count --top 2"},
		{"ranges ONE --format typst", "--caption Times --label tab:a"},
		{"transfers ONE --columns bytes", "--digits 3"},
		{"plot util ONE SVG", "--window 50ms"},
		{"plot idle ONE --by range SVG", "--top 1"},
		{"plot ranks JOB SVG", "--unit us"},
		{"plot sweep TWO PARAM SVG", "--metric busy"},
	} {
		with := runLine(t, folder, c[0]+" "+c[1])
		unchanged := with.stdout == runLine(t, folder, c[0]).stdout
		if with.code != 0 || unchanged || strings.Contains(with.stdout+with.stderr, "no effect") {
			t.Errorf("%s: exit %d, same output %v, and says: %s", c, with.code, unchanged, with.stderr)
		}
	}
}

func TestKernelsAreComparedOnlyByTheirDuration(t *testing.T) {
	t.Parallel()
	folder := withRuns(t)
	for metric, want := range map[string]int{
		"wall": 2, "cpu_only": 2, "memcpy": 2, "span_idle": 2, "busy": 0, "span": 0, "kernel": 0,
	} {
		if got := runLine(t, folder, "compare TWO --by kernel --metric "+metric); got.code != want {
			t.Errorf("--metric %s exits %d, want %d", metric, got.code, want)
		}
	}
}

func TestAManifestsFlagsApply(t *testing.T) {
	t.Parallel()
	folder := filepath.Dir(testkit.Export(t,
		"range r 0 1234.5\ncall cudaMemcpy 1 2 id=1\nmemcpy 3 4 id=1 bytes=1234567"))
	number := func(name, column, rest string) string {
		return "[[number]]\ncommand = 'ranges'\nname = '" + name + "'\ncolumn = '" + column + "'\n" + rest + "\n"
	}
	writeFile(t, "version = 1\n[captures]\nrun = 't.sqlite'\n"+
		"[methods]\nflags = ['--format', 'markdown', '--top', '1']\n"+
		"[[table]]\nname = 'all'\ncommand = 'ranges'\nformat = 'csv'\ncaption = 'Times.'\n"+
		number("flags", "wall", "flags = ['--unit', 'us', '--digits', '2']")+
		number("keys", "wall", "flags = ['--unit', 'us', '--digits', '2']\nunit = 'ms'\ndigits = 4")+
		number("bytes", "memcpy_bytes", "digits = 3")+
		number("count", "count", "flags = ['--unit', 'us', '--caption', 'x']\ndigits = 2"), folder, "paper.toml")
	got := runLine(t, folder, "paper")
	for _, note := range []string{
		"all.csv: --caption", `\keys: --unit`, `\keys: --digits`, `\count: --unit`, `\count: digits`, `\count: --caption`,
	} {
		if !strings.Contains(got.stderr, note+" had no effect") || strings.Count(got.stderr, "no effect") != 6 {
			t.Errorf("want six notes, one on %s; got: %s", note, got.stderr)
		}
	}
	macros := readFile(t, folder, "generated", "numbers.tex")
	for _, want := range []string{`\flags}{1234.50\,\ensuremath{\mu}s}`, `\keys}{1.2345\,ms}`, `\bytes}{1.235\,MB}`} {
		if !strings.Contains(macros, want) {
			t.Errorf("no %s in: %s", want, macros)
		}
	}
	// The header, its rule and one row.
	if methods := readFile(t, folder, "generated", "methods.md"); strings.Count(methods, "\n|") != 3 {
		t.Errorf("the methods are: %s", methods)
	}
}
