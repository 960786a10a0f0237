//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

// queryInto writes two short lines into the file whose name follows it.
const queryInto = "nsysq sql demo.sqlite 'SELECT 1 AS n' --format csv -o "

func TestOpenDescriptorsAreWrittenThrough(t *testing.T) {
	t.Parallel()
	folder := withDemo(t)
	testkit.Must(t, os.Symlink("/dev/fd/3", filepath.Join(folder, "link")))
	for _, rest := range []string{
		"/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/5 5>> log", "link 3>> log", "log >> log", "./log 2>> log",
	} {
		writeFile(t, "earlier\n", folder, "log")
		got := shell(t, folder, queryInto+rest)
		if log := readFile(t, folder, "log"); got.code != 0 || log != "earlier\nn\n1\n" {
			t.Errorf("%s: %+v, leaving %q", rest, got, log)
		}
	}
}

// Without >>, only a shared offset keeps the parts in order.
func TestStandardOutputSharesItsOffset(t *testing.T) {
	t.Parallel()
	folder := withDemo(t)
	shell(t, folder, "{ echo before; "+queryInto+"/dev/stdout; echo after; } > log")
	if log := readFile(t, folder, "log"); log != "before\nn\n1\nafter\n" {
		t.Errorf("%q", log)
	}
}

func TestADescriptorOfAnInputIsNotWritten(t *testing.T) {
	t.Parallel()
	folder := withDemo(t)
	writeFile(t, "earlier\n", folder, "log")
	for rest, name := range map[string]string{"/dev/stdout >> demo.sqlite": "demo.sqlite", "/dev/fd/3 3< log": "log"} {
		before := readFile(t, folder, name)
		if got := shell(t, folder, queryInto+rest); got.code != 1 || readFile(t, folder, name) != before {
			t.Errorf("%s: %+v", rest, got)
		}
	}
}

func TestCaptureIsRefusedBeforeAnythingIsRead(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, "report", folder, "raw.nsys-rep")
	for _, command := range []string{"ranges", "plot idle", "report", "export", "export --format parquet"} {
		got := shell(t, folder, "nsysq "+command+" missing.sqlite -o raw.nsys-rep")
		if got.code != 1 || !strings.Contains(got.stderr, "will not write over raw.nsys-rep") {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestAQuerysFileIsNotWrittenOver(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, "SELECT 1", folder, "query.txt")
	if got := shell(t, folder, "nsysq sql -f query.txt -o query.txt"); !strings.Contains(got.stderr, "is an input") {
		t.Errorf("%+v", got)
	}
}

func TestVerdictSurvivesAClosedPipe(t *testing.T) {
	t.Parallel()
	folder := withDemo(t)
	succeed(t, folder, "nsysq", "paper", "--init")
	writeFile(t, "", folder, "empty.sqlite")
	succeed(t, folder, "nsysq", "demo", "--load", "20ms", "-o", "slow.sqlite")
	for args, want := range map[string]int{
		"ranges demo.sqlite":                                                     0,
		"check demo.sqlite --fail-on any":                                        3,
		"check demo.sqlite --fail-on any -o /dev/stdout":                         3,
		"compare demo.sqlite slow.sqlite --fail-above 5%":                        3,
		"kernels demo.sqlite empty.sqlite --keep-going":                          1,
		"paper --check":                                                          3,
		"plot ranges demo.sqlite --format png -o -":                              0,
		"plot compare demo.sqlite slow.sqlite --fail-above 5% --format pdf -o -": 3,
	} {
		reader, writer, err := os.Pipe()
		testkit.Must(t, err)
		testkit.Must(t, reader.Close())
		cmd := in(folder, "nsysq", strings.Fields(args)...)
		cmd.Stdout = writer
		cmd.Stderr = writer
		_ = cmd.Run() // the code is what counts
		testkit.Must(t, writer.Close())
		if got := cmd.ProcessState.ExitCode(); got != want {
			t.Errorf("%s exits %d, want %d", args, got, want)
		}
	}
}

// onTerminal runs its arguments on a pseudo-terminal, and copies what appears there.
const onTerminal = "import pty, sys; pty.spawn(sys.argv[1:])"

func TestTerminalGetsNoEscapeCodes(t *testing.T) {
	t.Parallel()
	python := testkit.Program(t, "python3")
	folder := withDemo(t)
	const name = "\x1b]0;title\a"
	query := []string{"sql", "demo.sqlite", "SELECT '" + name + `' AS "` + name + `"`}
	for _, flags := range []string{"--format csv", "--format tsv -o /dev/stdout", "--format csv -o /dev/tty"} {
		args := append([]string{"-c", onTerminal, "nsysq"}, query...)
		shown := succeed(t, folder, python, append(args, strings.Fields(flags)...)...)
		if strings.Contains(shown, "\x1b]") || strings.Count(shown, `\x1b]0;title\a`) != 2 {
			t.Errorf("%s shows %q", flags, shown)
		}
	}
	shown := succeed(t, folder, python, "-c", onTerminal, "nsysq", "report", "demo.sqlite", "-o", "/dev/tty")
	if !strings.Contains(shown, "not for a terminal") {
		t.Errorf("a report shows %.100q", shown)
	}
	piped := succeed(t, folder, "nsysq", append(query, "--format", "csv", "-o", "/dev/stdout")...)
	if strings.Count(piped, name) != 2 {
		t.Errorf("a pipe gets %q", piped)
	}
}

func TestNoRoomGetsCauseAndCure(t *testing.T) {
	t.Parallel()
	folder := withDemo(t)
	const large = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000) " +
		"SELECT count(DISTINCT randomblob(9000)) FROM n"
	for args, cure := range map[string]string{
		"demo -o new.sqlite":              "; free some space",
		"sql demo.sqlite '" + large + "'": "; set TMPDIR",
	} {
		got := shell(t, folder, "ulimit -f 8; nsysq "+args)
		explained := strings.Contains(got.stderr, "the disk is full") && strings.Contains(got.stderr, cure)
		if files := filesIn(t, folder); got.code != 1 || !explained || len(files) != 1 {
			t.Errorf("%s: %+v, leaving %v", args, got, files)
		}
	}
}
