package session

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestDistinguish(t *testing.T) {
	for _, want := range []map[string]string{
		{"runs/before.sqlite": "before", "runs/after.sqlite.gz": "after"},
		{"jobs/direct/rank0.sqlite": "direct", "jobs/overlapped/rank0.sqlite": "overlapped"},
		{"x/a/0.sqlite": "a/0", "x/a/1.sqlite": "a/1", "x/b/0.sqlite": "b/0"},
		{"report.sqlite": "report", "old/report.sqlite": "old/report"},
		{"a.sqlite": "a.sqlite", "a.sqlite.gz": "a.sqlite.gz"},
	} {
		testkit.Equal(t, want, Distinguish(slices.Collect(maps.Keys(want))))
	}
}

func TestAFileWithAnEqualsSignHasNoLabel(t *testing.T) {
	s := &Session{Folder: t.TempDir()}
	testkit.Must(t, os.WriteFile(filepath.Join(s.Folder, "lr=0.1.sqlite"), nil, 0o600))
	for arg, want := range map[string][2]string{
		"lr=0.1.sqlite":      {"", "lr=0.1.sqlite"},
		"lr=*.sqlite":        {"", "lr=*.sqlite"},
		"runs/lr=0.2.sqlite": {"", "runs/lr=0.2.sqlite"},
		"slow=lr=0.1.sqlite": {"slow", "lr=0.1.sqlite"},
		"4 GPUs=job/*":       {"4 GPUs", "job/*"},
	} {
		label, path := s.SplitLabel(arg)
		testkit.Equal(t, want, [2]string{label, path})
	}
}
