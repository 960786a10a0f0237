package paper

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/testkit"
)

// releasedFolder is what the first release built from a manifest with the table "steps", of SELECT 1 AS n.
var releasedFolder = map[string]string{
	"steps.csv":   "n\n1\n",
	"numbers.tex": "% Written by nsysq paper. Change the manifest, not this file.\n",
	RecordName: `{
  "version": 1,
  "nsysq": "devel",
  "inputs": [{"path": "demo.sqlite", "sha256": "73577ff7f380b5d3d5b2ef322a4c9c3b5bb7bafda54f884c6faaa2fa19366d08"}],
  "outputs": [
    {"path": "steps.csv", "sha256": "6ff2d84956e507dade83da732a88aa6fa02712d03af8c515633f674de9fd42bd"},
    {"path": "numbers.tex", "sha256": "f3dc2cadd2f49714553df403417807f35eaabfc1aca0e60b6281d35214d32c7f"}
  ],
  "recipes": [{"file": "steps.csv", "command": "sql", "inputs": ["demo.sqlite"],
    "flags": ["--format=latex", "SELECT 1 AS n", "--format=csv"]}],
  "warnings": [],
  "notes": []
}
`,
}

// project is the folder of a manifest.
type project struct {
	*testing.T
	root string
}

// released is a project whose output folder the first release built.
func released(t *testing.T) project {
	p := project{t, filepath.Dir(testkit.Export(t, "kernel 0 1"))}
	testkit.Must(t, os.Mkdir(filepath.Join(p.root, "generated"), 0o777))
	for name, content := range releasedFolder {
		p.put(name, content)
	}
	return p
}

func (p project) put(name, content string) {
	testkit.Must(p, os.WriteFile(filepath.Join(p.root, "generated", name), []byte(content), 0o666))
}

func (p project) files() map[string]string {
	paths, _ := filepath.Glob(filepath.Join(p.root, "generated", "*"))
	files := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		testkit.Must(p, err)
		files[filepath.Base(path)] = string(content)
	}
	return files
}

// compute runs a manifest of tables that each hold the number n.
func (p project) compute(n int, tables ...string) *Build {
	text := "version = 1\ncaptures = { run = 't.sqlite' }\n"
	for _, name := range tables {
		text += fmt.Sprintf("[[table]]\nname = %q\nflags = ['SELECT %d AS n']\n", name, n)
		text += "command = 'sql'\nformat = 'csv'\n"
	}
	path := filepath.Join(p.root, "paper.toml")
	testkit.Must(p, os.WriteFile(path, []byte(text), 0o666))
	manifest, err := Read(path)
	testkit.Must(p, err)
	build, err := manifest.Run(Environment{Context: p.Context(), Version: "test"})
	testkit.Must(p, err)
	return build
}

func (p project) build(n int, tables ...string) (*Plan, error) {
	build := p.compute(n, tables...)
	plan := build.Plan()
	return plan, build.Write(plan)
}

func TestReleasedFolderRebuilds(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		p := released(t)
		for name, content := range releasedFolder {
			p.put(name, strings.ReplaceAll(content, "\n", lineEnd))
		}
		_, err := p.build(2, "steps")
		testkit.Must(t, err)
		files := p.files()
		if files["steps.csv"] != "n\n2\n" || len(files) != 3 || strings.Contains(files[RecordName], "replacing") {
			t.Errorf("with %q: %v", lineEnd, files)
		}
	}
}

func TestOthersFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"main.csv", "three years of work", "main.csv, which nsysq has no record of writing"},
		{"steps.csv", "n\n1 (checked)\n", "steps.csv, edited since"},
		{RecordName, `{"version": 1, "album": "Blue"}`, "record.json, which"},
		{RecordName, "<<<<<<< HEAD", "record.json, which"},
	} {
		p := released(t)
		p.put(c.name, c.content)
		before := p.files()
		_, err := p.build(2, "steps", "main")
		if err == nil || !strings.Contains(err.Error(), c.want) || !maps.Equal(p.files(), before) {
			t.Errorf("%s: %v, leaving %v", c.name, err, p.files())
		}
	}
}

func TestEqualFilesNeedNoRecord(t *testing.T) {
	p := released(t)
	testkit.Must(t, os.Remove(filepath.Join(p.root, "generated", RecordName)))
	p.put("steps.csv", "n\r\n1\r\n")
	_, err := p.build(1, "steps")
	testkit.Must(t, err)
}

func TestOnlyUnchangedObsoleteFilesAreRemoved(t *testing.T) {
	p := released(t)
	_, err := p.build(1, "steps", "edited")
	testkit.Must(t, err)
	p.put("edited.csv", "mine")
	p.put("notes.txt", "mine")
	plan, err := p.build(1, "new")
	testkit.Must(t, err)
	got := fmt.Sprint(plan.Obsolete, plan.Kept, slices.Sorted(maps.Keys(p.files())))
	if got != "[steps.csv] [edited.csv] [edited.csv new.csv notes.txt numbers.tex record.json]" {
		t.Error(got)
	}
}

func TestRecordCannotReachOutsideTheFolder(t *testing.T) {
	p := released(t)
	outside := filepath.Join(p.root, "outside.csv")
	p.put("../outside.csv", releasedFolder["steps.csv"])
	for _, path := range []string{"../outside.csv", filepath.ToSlash(outside), "sub/../../outside.csv"} {
		p.put(RecordName, strings.Replace(releasedFolder[RecordName], "steps.csv", path, 1))
		_, err := p.build(1, "new")
		testkit.Must(t, err)
		_, err = os.Stat(outside)
		testkit.Must(t, err)
	}
}

// A folder in place of one file makes its rename fail, which stops a build halfway as an interrupt would.
func TestBuildAfterInterruptedOnes(t *testing.T) {
	p := released(t)
	_, err := p.build(1, "steps", "last", "dropped")
	testkit.Must(t, err)
	for n := 2; n <= 3; n++ {
		build := p.compute(n, "steps", "added", "blocked", "last")
		plan := build.Plan()
		testkit.Must(t, plan.Refusal())
		var outputs, finalRecord output.Batch
		testkit.Must(t, build.prepare(plan, &outputs, &finalRecord))
		testkit.Must(t, os.Mkdir(plan.path("blocked.csv"), 0o777))
		if outputs.Commit() == nil {
			t.Fatal("the build was not stopped")
		}
		outputs.Discard()
		finalRecord.Discard()
		testkit.Must(t, os.Remove(plan.path("blocked.csv")))
	}
	if files := p.files(); files["added.csv"] != "n\n3\n" || files["last.csv"] != "n\n1\n" {
		t.Fatalf("not half built: %v", files)
	}
	plan, err := p.build(4, "steps", "last")
	testkit.Must(t, err)
	if got := fmt.Sprint(plan.Obsolete, len(p.files())); got != "[added.csv dropped.csv] 4" {
		t.Error(got)
	}
}
