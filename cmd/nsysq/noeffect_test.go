package main

import (
	"regexp"
	"strings"
	"testing"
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
	return nsysq(t, folder, strings.Fields(expandLine.Replace(line))...)
}

func TestAFlagWithNoEffectGetsANote(t *testing.T) {
	t.Parallel()
	folder := withRuns(t)
	for _, c := range []struct{ line, flags string }{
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
		{"idle ONE --gpu-min 1ms --cpu-min 1ms CSV", "--min 1s"},
		{"idle ONE CSV", "--sort meaning"},
		{"kernels ONE --skip 1 CSV", "--scope process"},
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
		without := runLine(t, folder, c.line)
		with := runLine(t, folder, c.line+" "+c.flags)
		note := regexp.MustCompile(strings.Fields(c.flags)[0] + `( \w+)? had no effect: `)
		unchanged := with.stdout == without.stdout
		if with.code != 0 || !unchanged || len(note.FindAllString(with.stderr, -1)) != 1 {
			t.Errorf("%s: exit %d, same output %v, and says: %s", c, with.code, unchanged, with.stderr)
		}
		if strings.Contains(without.stderr, "no effect") {
			t.Errorf("%s says: %s", c.line, without.stderr)
		}
	}
}

func TestAFlagWithAnEffectGetsNoNote(t *testing.T) {
	t.Parallel()
	folder := withRuns(t)
	for _, c := range []struct{ line, flags string }{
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
		with := runLine(t, folder, c.line+" "+c.flags)
		unchanged := with.stdout == runLine(t, folder, c.line).stdout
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

const manifestWithFlags = `version = 1
[captures]
run = 't.sqlite'

[methods]
flags = ['--format', 'markdown', '--top', '1']

[[table]]
name = 'all'
command = 'ranges'
format = 'csv'
caption = 'Times.'

[[number]]
name = 'flags'
command = 'ranges'
column = 'wall'
flags = ['--unit', 'us', '--digits', '2']

[[number]]
name = 'keys'
command = 'ranges'
column = 'wall'
flags = ['--unit', 'us', '--digits', '2']
unit = 'ms'
digits = 4

[[number]]
name = 'bytes'
command = 'ranges'
column = 'memcpy_bytes'
digits = 3

[[number]]
name = 'count'
command = 'ranges'
column = 'count'
flags = ['--unit', 'us', '--caption', 'x']
digits = 2
`

func TestAManifestsFlagsApply(t *testing.T) {
	t.Parallel()
	folder := withExport(t, "range r 0 1234.5", "call cudaMemcpy 1 2 id=1", "memcpy 3 4 id=1 bytes=1234567")
	writeFile(t, manifestWithFlags, folder, "paper.toml")
	notes := runLine(t, folder, "paper").stderr
	inVain := []string{
		"all.csv: --caption", `\keys: --unit`, `\keys: --digits`,
		`\count: --unit`, `\count: digits`, `\count: --caption`,
	}
	for _, flag := range inVain {
		checkContains(t, notes, flag+" had no effect")
	}
	if strings.Count(notes, "no effect") != len(inVain) {
		t.Errorf("want %d notes, got: %s", len(inVain), notes)
	}
	macros := readFile(t, folder, "generated", "numbers.tex")
	checkContains(t, macros, `\flags}{1234.50\,\ensuremath{\mu}s}`, `\keys}{1.2345\,ms}`, `\bytes}{1.235\,MB}`)
	// The header, its rule and one row.
	if methods := readFile(t, folder, "generated", "methods.md"); strings.Count(methods, "\n|") != 3 {
		t.Errorf("the methods are: %s", methods)
	}
}
