package input

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestEachCaptureCountsOnce(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	files := "runs/a.nsys-rep runs/a.qdstrm runs/a.sqlite.gz runs/a.sqlite.zst runs/a.sqlite-wal " +
		"runs/b.nsys-rep runs/b.sqlite.gz other/a.sqlite other/a.1.sqlite other/a.2.sqlite"
	for name := range strings.FieldsSeq(files) {
		testkit.Must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		testkit.Must(t, os.WriteFile(name, []byte("stand-in"), 0o666))
	}
	testkit.Must(t, os.WriteFile("runs/a.sqlite", []byte(sqlite.Magic), 0o666))
	testkit.Must(t, os.Symlink("runs", "linked"))
	testkit.Must(t, os.Symlink("runs/a.sqlite", "latest"))
	testkit.Must(t, os.Link("runs/a.sqlite", "hard"))
	for _, c := range []struct {
		args, want string
		repeats    int
	}{
		{"runs/a.nsys-rep runs/a.sqlite", "runs/a.sqlite", 1},
		{"runs/a.*", "runs/a.sqlite", 5},
		{"runs", "runs/a.sqlite runs/b.sqlite.gz", 4},
		{"runs runs/a.nsys-rep runs/b.*", "runs/a.sqlite runs/b.sqlite.gz", 7},
		{"linked/a.nsys-rep other/../runs/a.sqlite.gz ROOT/runs/a.sqlite.zst", "other/../runs/a.sqlite.gz", 2},
		{"runs/a.nsys-rep latest hard", "latest", 2},
		{"runs/b.nsys-rep runs/a.sqlite runs/b.sqlite.gz", "runs/b.sqlite.gz runs/a.sqlite", 1},
		{"runs/a.sqlite other", "runs/a.sqlite other/a.1.sqlite other/a.2.sqlite other/a.sqlite", 0},
		{"other/a.sqlite other/a.sqlite.gz", "other/a.sqlite other/a.sqlite.gz", 0}, // missing, so it must fail later
	} {
		args := strings.Fields(c.args)
		for i := range args {
			args[i] = strings.Replace(args[i], "ROOT", root, 1)
		}
		names, repeats, err := Expand(args)
		testkit.Must(t, err)
		if got := filepath.ToSlash(strings.Join(names, " ")); got != c.want || len(repeats) != c.repeats {
			t.Errorf("%s gives %s, passing over %v", c.args, got, repeats)
		}
	}
}
