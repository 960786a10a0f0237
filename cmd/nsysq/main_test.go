package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/nsysq/nsysq/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the reference page and the list of released names")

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
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func in(folder, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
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

type reply struct {
	Tables   map[string][]map[string]any
	Warnings []struct{ Code string }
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

// withDemo is a new folder that holds demo.sqlite.
func withDemo(t *testing.T) string {
	folder := t.TempDir()
	writeFile(t, readFile(t, testkit.Root(), "fixtures", "demo.sqlite"), folder, "demo.sqlite")
	return folder
}
