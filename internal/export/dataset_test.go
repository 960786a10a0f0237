package export

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/testkit"
)

// addWithFlags exports a small capture under a source's name, and returns the warnings about selections.
func addWithFlags(t *testing.T, folder, source, flags string) (warnings string) {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	reading := command.NewReading(set)
	testkit.Must(t, set.Parse(strings.Fields(flags)))
	path := testkit.Export(t, "range step 0 10\ncall cudaLaunchKernel 1 2 id=1\nkernel 3 4 id=1")
	settings, err := reading.Settings()
	testkit.Must(t, err)
	s := &session.Session{Context: t.Context(), Settings: settings}
	capture, err := s.Load(path, session.Needs{Parts: answer.EventParts})
	testkit.Must(t, err)
	dataset := NewDataset(folder, reading.Canonical())
	_, err = dataset.Add(source, FileName(source), capture)
	testkit.Must(t, err)
	for _, warning := range dataset.Warnings() {
		warnings += warning.Message + "\n"
	}
	return warnings
}

// writeUnrecorded writes a file with the metadata of the first release.
func writeUnrecorded(t *testing.T, folder, source string) {
	type row struct{ Source string }
	testkit.Must(t, os.MkdirAll(filepath.Join(folder, totalsTable), 0o777))
	path := filepath.Join(folder, totalsTable, FileName(source))
	testkit.Must(t, parquet.WriteFile(path, []row{{source}}, parquet.KeyValueMetadata("nsysq.format_version", "1")))
}

func TestEveryFileRecordsTheSelection(t *testing.T) {
	folder := t.TempDir()
	addWithFlags(t, folder, "a", "--blocked-after 1ms --rename x=y --fold none --scope thread --device 0,0 "+
		"--within step --to 9us --from 1us")
	const want = `["--from=1000ns","--to=9000ns","--within=step","--device=0","--scope=thread","--fold=none",` +
		`"--rename=x=y","--blocked-after=1000000ns"]`
	paths, _ := filepath.Glob(filepath.Join(folder, "*", "*.parquet"))
	for _, path := range paths {
		if got, _ := NewDataset(folder, nil).otherSelection(path); got != want {
			t.Errorf("%s has %s", path, got)
		}
	}
	if len(paths) != 7 {
		t.Errorf("wrote %v", paths)
	}
}

func TestDifferentSelectionsAreWarnedOf(t *testing.T) {
	folder := t.TempDir()
	for _, step := range []struct{ source, flags, want string }{
		{"a", "", ""},
		{"a", "--scope auto --blocked-after 0.1ms", ""},
		{"a", "--to 9us", "of a, made with no selection, were replaced by ones made with --to=9000ns."},
		{"b", "--to 0.009ms", ""},
		{"c", "", "also holds 2 other exports made with --to=9000ns."},
	} {
		got := addWithFlags(t, folder, step.source, step.flags)
		if !strings.Contains(got, step.want) || strings.Count(got, "\n") != min(len(step.want), 1) {
			t.Errorf("%+v gives %q", step, got)
		}
	}
}

func TestUnrecordedSelectionIsUnknown(t *testing.T) {
	folder := t.TempDir()
	writeUnrecorded(t, folder, "a")
	testkit.Must(t, os.WriteFile(filepath.Join(folder, totalsTable, "broken.parquet"), []byte("PAR1"), 0o666))
	got := addWithFlags(t, folder, "a", "")
	if !strings.Contains(got, "did not record its selection") || strings.Count(got, "\n") != 1 {
		t.Error(got)
	}
}

func TestLargeFolderIsSampled(t *testing.T) {
	folder := t.TempDir()
	for i := range 300 {
		writeUnrecorded(t, folder, fmt.Sprint("rank", i))
	}
	if got := addWithFlags(t, folder, "a", ""); !strings.Contains(got, "at least 256 other exports") {
		t.Error(got)
	}
}
