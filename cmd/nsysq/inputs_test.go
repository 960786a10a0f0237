//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/nsysq/nsysq/internal/testkit"
)

func gzipped(t *testing.T, content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(content))
	testkit.Must(t, errors.Join(err, w.Close()))
	return b.String()
}

// shell runs a line with a temporary folder of its own, which must end up empty.
func shell(t *testing.T, folder, line string) outcome {
	t.Helper()
	temporary := t.TempDir()
	cmd := in(folder, "bash", "-o", "pipefail", "-c", line)
	cmd.Env = append(cmd.Env, "TMPDIR="+temporary)
	got := execute(t, cmd)
	if left := filesIn(t, temporary); len(left) > 0 {
		t.Errorf("%s leaves %v", line, left)
	}
	return got
}

func filesIn(t *testing.T, folder string) []os.DirEntry {
	t.Helper()
	files, err := os.ReadDir(folder)
	testkit.Must(t, err)
	return files
}

// standIn takes the arguments of nsys, and gives the demo as the export of any report.
const standIn = `#!/bin/sh
[ "$1 $2 $3" = 'export --type sqlite' ] && cp demo.sqlite "$9"`

func TestInputsThatMustWork(t *testing.T) {
	t.Parallel()
	folder := withDemo(t)
	demo := readFile(t, folder, "demo.sqlite")
	want := succeed(t, folder, "nsysq", "ranges", "--format", "csv")
	encoder, err := zstd.NewWriter(nil)
	testkit.Must(t, err)
	for name, content := range map[string]string{
		"a b#?%20é[1].SQLITE": demo,
		"bare":                demo,
		"z.gz":                gzipped(t, demo),
		"z.zst":               string(encoder.EncodeAll([]byte(demo), nil)),
		"demo.nsys-rep":       "report",
		"lone.qdrep":          "report",
		"stand-in":            standIn,
	} {
		writeFile(t, content, folder, name)
	}
	for _, line := range []string{
		"nsysq ranges a*E",
		"nsysq ranges bare",
		"nsysq ranges z.gz",
		"nsysq ranges z.zst",
		"nsysq ranges - < z.zst",
		"cat bare | nsysq ranges -",
		"nsysq ranges <(cat z.gz)",
		"ln -s bare link; nsysq ranges link",
		"nsysq ranges bare ./bare",
		"touch demo.sqlite; nsysq ranges demo.nsys-rep",
		"nsysq ranges lone.qdrep --nsys ./stand-in",
		"mkdir bin; cp stand-in bin/nsys; PATH=$PWD/bin:$PATH nsysq ranges lone.qdrep",
	} {
		if got := shell(t, folder, line+" --format csv"); got.stdout != want {
			t.Errorf("%s: %s", line, got.stderr)
		}
	}
	if exists(filepath.Join(folder, "lone.sqlite")) {
		t.Error("an export was written beside the report")
	}
}

// withBadInputs is a new folder with the demo, and with files that are wrong in one way each.
func withBadInputs(t *testing.T) string {
	folder := withDemo(t)
	demo := readFile(t, folder, "demo.sqlite")
	packed := gzipped(t, demo)
	zeros := func(n int) string { return string(make([]byte, n)) }
	for name, content := range map[string]string{
		"empty":      "",
		"cut":        demo[:len(demo)/2],
		"lfs":        "version https://git-lfs.github.com/spec/v1\n",
		"ncu":        "NVR\x00\x01",
		"torch":      `{"traceEvents": []}`,
		"torch.gz":   gzipped(t, `{"traceEvents": []}`),
		"text":       "hello",
		"cut.gz":     packed[:2000],
		"ok.gz":      packed,
		"endless.gz": packed + strings.Repeat(gzipped(t, zeros(1<<20)), 100),
		"holed":      demo[:len(demo)-16384] + zeros(16384),
		"column":     demo,
		"r.nsys-rep": "report",
		"failing":    "#!/bin/sh\necho too new; exit 1",
	} {
		writeFile(t, content, folder, name)
	}
	testkit.Edit(t, filepath.Join(folder, "nvprof"), "CREATE TABLE StringTable (x)")
	testkit.Edit(t, filepath.Join(folder, "other"), "CREATE TABLE contacts (x)")
	testkit.Edit(t, filepath.Join(folder, "column"), "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN correlationId")
	return folder
}

func TestBadInputGetsOneLine(t *testing.T) {
	t.Parallel()
	folder := withBadInputs(t)
	demo := readFile(t, folder, "demo.sqlite")
	for _, c := range []struct{ args, cause string }{
		{"missing", "missing: no such file"},
		{"empty", "empty: the file is empty"},
		{"cut", "cut: the file is truncated"},
		{"lfs", "git lfs pull"},
		{"ncu", "Nsight Compute"},
		{"torch", "PyTorch"},
		{"torch.gz", "PyTorch"},
		{"text", "not an Nsight Systems"},
		{"cut.gz", "truncated"},
		{"holed", "damaged"},
		{"column", "no column correlationId"},
		{"endless.gz", "goes on far past"},
		{"nvprof", "nvprof"},
		{"other", "no StringIds"},
		{"- < empty", "standard input"},
		{"r.nsys-rep --nsys ./failing", "too new"},
		{"r.nsys-rep --nsys ./absent", "--nsys"},
		{"ok.gz --max-size 10kB", "--max-size"},
		{"demo.sqlite --max-events 10", "--max-events"},
		{"demo.sqlite --max-depth 2", "--max-depth"},
		{"demo.sqlite --max-name 3", "--max-name"},
		{"demo.sqlite -o no/such.csv", "create its folder"},
		{"demo.sqlite --format csv -o ./././demo.sqlite", "SQLite file"},
		{"ok.gz --format csv -o $PWD/ok.gz", "SQLite file"},
		{"ok.gz --format csv -o demo.sqlite", "SQLite file"},
		{"demo.sqlite cut", "cut: the file is truncated"},
	} {
		got := shell(t, folder, "nsysq ranges "+c.args)
		oneLine := got.stdout == "" && strings.Count(got.stderr, "\n") == 1
		hasCure := strings.Contains(got.stderr, "; ")
		if got.code != 1 || !oneLine || !strings.Contains(got.stderr, c.cause) || !hasCure {
			t.Errorf("%s: %+v", c.args, got)
		}
	}
	if exists(filepath.Join(folder, "missing")) || readFile(t, folder, "demo.sqlite") != demo {
		t.Error("a file was created or changed")
	}
}

func TestAReportWithoutNsysGetsTheLineThatExportsIt(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, "report", folder, "r.nsys-rep")
	got := shell(t, folder, "PATH=$(dirname $(command -v nsysq)) nsysq ranges r.nsys-rep")
	if !strings.Contains(got.stderr, "nsys export --type sqlite --force-overwrite true --output r.sqlite r.nsys-rep") {
		t.Errorf("%+v", got)
	}
}

func TestFailedOutputLosesNothing(t *testing.T) {
	t.Parallel()
	folder := withDemo(t)
	writeFile(t, "old", folder, "out.csv")
	got := shell(t, folder, "ulimit -f 1; trap '' XFSZ; nsysq ranges demo.sqlite --each -o out.csv")
	if got.code != 1 || !strings.Contains(got.stderr, "free some space") {
		t.Errorf("%+v", got)
	}
	if files := filesIn(t, folder); len(files) != 2 || readFile(t, folder, "out.csv") != "old" {
		t.Errorf("out.csv changed, or is not alone with the export in %v", files)
	}
}

func TestAClosedPipeIsNoError(t *testing.T) {
	t.Parallel()
	const line = "gzip < demo.sqlite | nsysq sql - 'SELECT * FROM ops, gaps LIMIT 20000' --format csv | head -1"
	if got := shell(t, withDemo(t), line); got.code != 0 || got.stderr != "" {
		t.Errorf("%+v", got)
	}
}

func TestInterruptRemovesTemporaryFiles(t *testing.T) {
	t.Parallel()
	temporary := t.TempDir()
	cmd := in("", "nsysq", "ranges", "-")
	cmd.Env = append(cmd.Env, "TMPDIR="+temporary)
	stdin, err := cmd.StdinPipe()
	testkit.Must(t, errors.Join(err, cmd.Start()))
	_, err = stdin.Write([]byte(readFile(t, withDemo(t), "demo.sqlite")[:8192]))
	testkit.Must(t, err)
	for len(filesIn(t, temporary)) == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	testkit.Must(t, cmd.Process.Signal(syscall.SIGINT))
	_ = cmd.Wait() // the code is what counts
	if left := filesIn(t, temporary); len(left) > 0 || cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("exits %d, leaving %v", cmd.ProcessState.ExitCode(), left)
	}
}

func TestSuccessorTableIsNamed(t *testing.T) {
	path := testkit.Export(t, "range a 0 1")
	testkit.Edit(t, path, "ALTER TABLE NVTX_EVENTS RENAME TO NVTX_EVENTS_V2")
	runCase(t, path, []string{"run ranges", "warns unread-table", "says NVTX_EVENTS_V2"})
}

func TestACommentEndsAtAnyLineEnding(t *testing.T) {
	t.Parallel()
	folder := withDemo(t)
	writeFile(t, "SELECT 1 -- one\r+ 2 -- two\r\n+ 4 AS n", folder, "q.sql")
	if got := succeed(t, folder, "nsysq", "sql", "-f", "q.sql", "--format", "csv"); got != "n\n7\n" {
		t.Errorf("got %q", got)
	}
}
