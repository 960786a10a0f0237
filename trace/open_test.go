package trace

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestOtherFilesAreNamed(t *testing.T) {
	for _, c := range []struct {
		content, want string
		notExport     bool
	}{
		{"", "is empty", false},
		{"SQLite for", "truncated", false},
		{"version https://git-lfs.github.com/spec/v1", "git lfs pull", true},
		{"NVR\x00", "Nsight Compute", true},
		{"\ufeff {}", "JSON", true},
		{"hello", "nsys export", true},
	} {
		path := filepath.Join(t.TempDir(), "file")
		testkit.Must(t, os.WriteFile(path, []byte(c.content), 0o666))
		_, err := Open(path)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrNotExport) != c.notExport {
			t.Errorf("%q gives %v, want %q", c.content, err, c.want)
		}
	}
}

func TestWriteAheadLogIsReadFromACopy(t *testing.T) {
	path := testkit.Export(t, "range old 0 1")
	db, err := sql.Open("sqlite", path)
	testkit.Must(t, err)
	defer db.Close()
	_, err = db.Exec("PRAGMA journal_mode = WAL; UPDATE NVTX_EVENTS SET text = 'new'")
	testkit.Must(t, err)
	folder := t.TempDir()
	for _, suffix := range []string{"", "-wal"} {
		testkit.Must(t, copyFile(path+suffix, filepath.Join(folder, "t"+suffix)))
	}
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)

	same(t, []Label{{Name: "new"}}, read(t, filepath.Join(folder, "t")).Labels)
	same(t, []string{"t", "t-wal"}, filesIn(t, folder))
	same(t, nil, filesIn(t, temporary))
}
