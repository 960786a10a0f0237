package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/nsysq/nsysq/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the reference page and the lists of released names")

// TestMain puts this test binary on PATH as nsysq.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"nsysq": main}) }

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

type outcome struct {
	stdout, stderr string
	code           int
}

func execute(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func in(folder, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// succeed runs a program that must exit 0, and returns its standard output.
func succeed(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	got := execute(t, in(folder, program, args...))
	if got.code != 0 {
		t.Fatalf("%s %q exits %d: %s%.2000s", program, args, got.code, got.stderr, got.stdout)
	}
	return got.stdout
}

// nsysq runs the program in a folder, whatever its exit code.
func nsysq(t *testing.T, folder string, args ...string) outcome {
	t.Helper()
	return execute(t, in(folder, "nsysq", args...))
}

// reply is an answer in JSON.
type reply struct {
	Tables   map[string][]row
	Warnings []warning
}

type warning struct{ Code string }

func (r reply) warns(code string) bool { return slices.Contains(r.Warnings, warning{code}) }

// row has a row's cells by column. Numbers are of type json.Number, which keeps every digit.
type row map[string]any

// numberOf is a numeric cell as a float, and NaN for any other.
func numberOf(cell any) float64 {
	text, _ := cell.(json.Number)
	number, err := text.Float64()
	if err != nil {
		return math.NaN()
	}
	return number
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	testkit.Must(t, decoder.Decode(&value))
	return value
}

func ask(t *testing.T, folder string, args ...string) reply {
	t.Helper()
	return decode[reply](t, succeed(t, folder, "nsysq", append(args, "--format", "json")...))
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	testkit.Must(t, err)
	return string(content)
}

func writeFile(t *testing.T, content string, path ...string) {
	t.Helper()
	testkit.Must(t, os.WriteFile(filepath.Join(path...), []byte(content), 0o777))
}

// withExport is a new folder that holds t.sqlite, from the lines of a fixtures script.
func withExport(t *testing.T, script ...string) string {
	t.Helper()
	return filepath.Dir(testkit.Export(t, strings.Join(script, "\n")))
}

// withDemo is a new folder that holds demo.sqlite.
func withDemo(t *testing.T) string {
	folder := t.TempDir()
	writeFile(t, readFile(t, testkit.Root(), "fixtures", "demo.sqlite"), folder, "demo.sqlite")
	return folder
}
