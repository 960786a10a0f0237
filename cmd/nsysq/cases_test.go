package main

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/testkit"
)

// This file runs the cases in testdata. The tops of cases.txt and column_cases.txt describe their language.

// TestCases runs every case, and then requires that they have checked every numeric column between them.
func TestCases(t *testing.T) {
	cases := readCases(t)
	var asserted coverage
	// A cleanup runs after the parallel subtests.
	t.Cleanup(func() {
		if asserted.cases < len(cases) { // -run chose some, or one could not finish
			return
		}
		for _, missing := range asserted.missing() {
			t.Errorf("no case expects a value other than 0 or null of %s", missing)
		}
	})
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			run := c.setUp(t)
			run.check(t, c.checks)
			asserted.add(run.asserted)
		})
	}
}

func TestRealExports(t *testing.T) {
	folder := testkit.RealExports(t)
	for name, checks := range map[string][]string{
		"torch-train": {
			"run steps --range Forward --skip 5",
			"expect summary metric=busy : n=10 median_ns=64532487 ci_low_ns=64443204 ci_high_ns=64577548",
			// Its steps start at 3.794719, 4.017972, 4.262184 and 4.485268 s, with the GPU idle each time.
			"run steps --skip 1",
			"expect loops taken=true : steps=4 period_ns=223252601",
			"expect loops name=Forward : steps=10 share_pct=~37",
			`run sql "SELECT count(*) AS n FROM ops"`,
			"expect result : n=18814",
		},
		// A model of 32 layers, and a solver whose sweeps take turns.
		"torch-load": {"run steps", "expect loops taken=true : kind=kernel steps=4 kernels=1832"},
		"cloverleaf": {"run steps", "expect loops taken=true : steps=10 kernels=125"},
		// It has two steps, and a loop inside them that is not the program's.
		"readback-fixed": {"run steps", "exits 1"},
		"memory-windows": {
			"run memory",
			"expect peaks kind=device : peak_bytes=20000000",
		},
		"callchains": {
			"run lines",
			"expect lines location=saxpy : kernel_ns=88573480",
			"expect lines location=main : memcpy_ns=284699600",
		},
		"openacc": {"run lines", "expect lines line=55 : kernel_ns=142813"},
		"cupy":    {"run idle --by function", "expect idle_functions function=_Py_dg_dtoa : module=python3.11"},
		"torch-attention": {
			"run kernels --by class",
			"expect kernels class=gemm : precision=fp32 tensor_cores=false share_pct=~91.4",
		},
		// The same program with half the work took 109.6 ms.
		"concurrent-8": {
			"run whatif --from 781066860ns --faster copy=1.875 --faster kernel:test0=1.808 --faster kernel:test1=1.864 " +
				"--faster kernel:test2=1.954 --faster kernel:test3=1.870 --faster kernel:test4=1.902",
			"expect whatif : speedup=~1.95",
		},
		// Each block waits for a copy of 8 bytes.
		"fsdp-after": {"run check", "expect findings code=sync-loop : gain_pct=~17"},
		"fsdp-before": {
			"run ranks",
			"expect ranks pid=145 : exposed_comm_ns=8229100",
			"expect ranks pid=144 : exposed_comm_ns=17172652",
		},
		"torch-no-nvtx": {
			"run check",
			"rows findings 1",
			"expect findings : code=no-tensor-cores",
		},
	} {
		runCase(t, filepath.Join(folder, name+".sqlite"), checks)
	}
}

// testCase is a script that gives some exports, and the lines that check nsysq's answers for them.
type testCase struct {
	name, script string
	checks       []string
}

func readCases(t *testing.T) []testCase {
	paths, err := filepath.Glob("testdata/*cases.txt")
	testkit.Must(t, err)
	var cases []testCase
	for _, path := range paths {
		for _, text := range strings.Split(readFile(t, path), "\ncase ")[1:] {
			title, body, _ := strings.Cut(text, "\n")
			name, _, _ := strings.Cut(title, ":")
			script, checks, _ := strings.Cut(body, "\nrun ")
			cases = append(cases, testCase{name, script, strings.Split("run "+checks, "\n")})
		}
	}
	return cases
}

// setUp writes the case's exports into a new folder.
func (c testCase) setUp(t *testing.T) *caseRun {
	run := &caseRun{folder: t.TempDir()}
	files := strings.Split("\n"+c.script, "\nfile ")[1:]
	if len(files) == 0 {
		run.export = filepath.Join(run.folder, "t.sqlite")
		writeExport(t, run.export, c.script)
	}
	for _, file := range files {
		name, script, _ := strings.Cut(file, "\n")
		writeExport(t, filepath.Join(run.folder, name), script)
	}
	return run
}

// writeExport writes a fixtures script that may also have the lines "with", "lengths" and "edit".
func writeExport(t *testing.T, path, script string) {
	t.Helper()
	var lines, edits []string
	options := "" // they go in front, since the last of two options counts
	for line := range strings.SplitSeq(script, "\n") {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "", "#":
		case "with":
			options = rest + " "
		case "edit":
			edits = append(edits, rest)
		case "lengths":
			words := strings.Fields(rest)
			for i, word := range words[1:] {
				length, err := strconv.Atoi(word)
				testkit.Must(t, err)
				lines = append(lines, fmt.Sprintf("%srange %s %d %d", options, words[0], 1000*i, 1000*i+length))
			}
		default:
			lines = append(lines, options+verb+" "+rest)
		}
	}
	testkit.Must(t, fixtures.Write(path, strings.Join(lines, "\n")))
	if len(edits) > 0 {
		testkit.Edit(t, path, edits...)
	}
}

// runCase runs the checks of a case on one export.
func runCase(t *testing.T, path string, checks []string) {
	t.Helper()
	run := caseRun{folder: filepath.Dir(path), export: path}
	run.check(t, checks)
}

// caseRun is the state of a case between its checks.
type caseRun struct {
	folder string
	export string // given to every command; empty if the commands name their own

	// These are of the latest "run".
	args  []string
	last  outcome
	reply reply

	asserted []tableColumn
}

func (r *caseRun) check(t *testing.T, checks []string) {
	t.Helper()
	for i, line := range checks {
		words := wordsOf(line)
		var ok bool
		switch {
		case len(words) == 0 || words[0] == "#":
			continue
		case words[0] == "run":
			r.run(t, words[1:])
			failureIsChecked := i+1 < len(checks) && strings.HasPrefix(checks[i+1], "exits")
			ok = r.last.code == 0 || failureIsChecked
		default:
			ok = r.passes(line, words)
		}
		if !ok {
			t.Errorf("%s\n%s%s", line, r.last.stderr, r.last.stdout)
		}
	}
}

func (r *caseRun) run(t *testing.T, args []string) {
	t.Helper()
	line := []string{args[0], "--format=json"}
	if r.export != "" {
		line = append(line, r.export)
	}
	r.args = args
	r.last = nsysq(t, r.folder, append(line, args[1:]...)...)
	r.reply = reply{}
	if r.last.code == 0 {
		r.reply = decode[reply](t, r.last.stdout)
	}
}

// passes reports whether a line is true of the latest run.
func (r *caseRun) passes(line string, words []string) bool {
	switch words[0] {
	case "expect":
		colon := slices.Index(words, ":")
		return r.expect(words[1], words[2:colon], words[colon+1:])
	case "rows":
		return strconv.Itoa(len(r.reply.Tables[words[1]])) == words[2]
	case "warns":
		return r.reply.warns(words[1])
	case "omits":
		return !r.reply.warns(words[1])
	case "quiet":
		return len(r.reply.Warnings) == 0
	case "exits":
		return strconv.Itoa(r.last.code) == words[1]
	case "says":
		return strings.Contains(r.last.stderr, strings.TrimPrefix(line, "says "))
	}
	return false
}

// expect reports whether exactly one row of a table has the keys, and whether that row has the values.
func (r *caseRun) expect(table string, keys, values []string) bool {
	var found []row
	for _, candidate := range r.reply.Tables[table] {
		if candidate.holds(keys...) {
			found = append(found, candidate)
		}
	}
	if len(found) != 1 {
		return false
	}
	r.asserted = append(r.asserted, assertedColumns(r.args, table, found[0], values)...)
	return found[0].holds(values...)
}

var (
	quotedOrBare = regexp.MustCompile(`"[^"]*"|\S+`)
	microseconds = regexp.MustCompile(`^(-?\d+)(?:\.(\d{1,3}))?$`)
)

func wordsOf(line string) []string {
	var words []string
	for _, word := range quotedOrBare.FindAllString(line, -1) {
		words = append(words, strings.Trim(word, `"`))
	}
	return words
}

// holds reports whether the row has all of some COLUMN=VALUE pairs.
func (r row) holds(pairs ...string) bool {
	for _, pair := range pairs {
		column, want := r.resolve(pair)
		value, found := r[column]
		if !found || !matches(value, want) {
			return false
		}
	}
	return true
}

// resolve splits a pair. For a column whose "_ns" is left off, it restores that, and turns the value into
// nanoseconds. Where a row has both "call" and "call_ns", a number means the second.
func (r row) resolve(pair string) (column, want string) {
	column, want, _ = strings.Cut(pair, "=")
	_, plain := r[column]
	_, timed := r[column+"_ns"]
	number := microseconds.FindStringSubmatch(want)
	switch {
	case timed && number != nil:
		nanoseconds, _ := strconv.ParseInt(number[1]+(number[2] + "000")[:3], 10, 64)
		return column + "_ns", strconv.FormatInt(nanoseconds, 10)
	case timed && !plain:
		return column + "_ns", want
	}
	return column, want
}

func matches(value any, want string) bool {
	if value == nil {
		return want == "null"
	}
	rounded, approximate := strings.CutPrefix(want, "~")
	target, err := strconv.ParseFloat(rounded, 64)
	if !approximate || err != nil {
		return fmt.Sprint(value) == want
	}
	_, decimals, _ := strings.Cut(rounded, ".")
	return math.Abs(numberOf(value)-target) <= math.Pow10(-len(decimals))/2
}
