package output

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/testkit"
)

const (
	database = sqlite.Magic + "and its pages"
	report   = "NVIDIA Tegra Profiler Report 2025@1@3@140\n"
)

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func gzipped(t *testing.T, content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	testkit.Must(t, errors.Join(writing(content)(w), w.Close()))
	return packed.String()
}

func zstded(t *testing.T, content string) string {
	encoder, err := zstd.NewWriter(nil)
	testkit.Must(t, err)
	return string(encoder.EncodeAll([]byte(content), nil))
}

func tarred(t *testing.T, format tar.Format) string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	testkit.Must(t, w.WriteHeader(&tar.Header{Name: "run", Size: int64(len(database)), Format: format}))
	testkit.Must(t, errors.Join(writing(database)(w), w.Close()))
	return packed.String()
}

func zipped(t *testing.T) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	member, err := w.Create("run")
	testkit.Must(t, err)
	testkit.Must(t, errors.Join(writing(report)(member), w.Close()))
	return packed.String()
}

func create(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func contentOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(content)
}

func TestNoCaptureIsReplaced(t *testing.T) {
	compressed := gzipped(t, database)
	captures := map[string]string{
		"export.csv":     database,
		"report.csv":     report,
		"compute.csv":    "NVR\x00\x01",
		"log":            "\x37\x7f\x06\x82\x00",
		"export.json.gz": compressed,
		"report.pb.gz":   gzipped(t, report),
		"zstd":           zstded(t, database),
		"twice":          zstded(t, compressed),
		"truncated":      compressed[:len(compressed)-8],
		"tar":            tarred(t, tar.FormatUSTAR),
		"tgz":            gzipped(t, tarred(t, tar.FormatGNU)),
		"zip":            zipped(t),
		"xz":             "\xfd7zXZ\x00\x00\x04",
		"bzip2":          "BZh91AY&SY",
	}
	names := "a.sqlite a.NSYS-REP a.qdrep a.qdstrm a.ncu-rep a.sqlite.gz a.sqlite.xz a.nsys-rep.zip a.qdrep.tar.zst " +
		"a.sqlite-wal a.sqlite-journal"
	for name := range strings.FieldsSeq(names) {
		captures[name] = "damaged"
	}
	for name, content := range captures {
		path := create(t, name, content)
		paths := []string{path}
		if link := filepath.Join(t.TempDir(), "link.csv"); os.Symlink(path, link) == nil {
			paths = append(paths, link)
		}
		for _, target := range paths {
			err := Write(target, writing("new"))
			if err == nil || !strings.Contains(err.Error(), "will not write over") || contentOf(t, path) != content {
				t.Errorf("%s as %s: %v", name, target, err)
			}
		}
	}
}

func TestNoLogIsPutBesideAnExport(t *testing.T) {
	path := create(t, "any name", database)
	for _, suffix := range []string{"-wal", "-journal", "-shm"} {
		if Write(path+suffix, writing("new")) == nil {
			t.Errorf("%s was written", suffix)
		}
	}
}

func TestEarlierOutputsAreReplaced(t *testing.T) {
	for name, content := range map[string]string{
		"trace.json.gz":      gzipped(t, `{"traceEvents": []}`),
		"gpu.pb.gz":          gzipped(t, "\x0a\x04"),
		"cut.json.gz":        "\x1f\x8b",
		"a.sqlite.csv":       "name\n",
		"a.nsys-rep.json.gz": gzipped(t, "{}"),
		"empty":              "",
		"lab-journal":        "notes",
	} {
		path := create(t, name, content)
		if err := Write(path, writing("new")); err != nil || contentOf(t, path) != "new" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFullDatabaseGetsCauseAndCure(t *testing.T) {
	db, err := sqlite.Create(filepath.Join(t.TempDir(), "full"))
	testkit.Must(t, err)
	defer db.Close()
	// The limit gives the same code as a disk without room.
	_, err = db.Exec("PRAGMA max_page_count = 2; CREATE TABLE t AS SELECT zeroblob(100000)")
	err = Explain("demo.sqlite", err)
	if !errors.Is(err, sqlite.ErrNoRoom) || !strings.Contains(err.Error(), "; free some space") {
		t.Error(err)
	}
}

func TestAFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	path := create(t, "a.csv", "old")
	failure := errors.New("half way")
	err := Write(path, func(w io.Writer) error { return errors.Join(writing("new")(w), failure) })
	files, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, failure) || contentOf(t, path) != "old" || len(files) != 1 {
		t.Errorf("%v leaves %q among %v", err, contentOf(t, path), files)
	}
}

func TestABatchAppearsOnlyWhenCommitted(t *testing.T) {
	path := create(t, "a.csv", "old")
	var batch Batch
	defer batch.Discard()
	testkit.Must(t, batch.Add(path, writing("new")))
	before := contentOf(t, path)
	testkit.Must(t, batch.Commit())
	if after := contentOf(t, path); before != "old" || after != "new" {
		t.Errorf("it reads %q before and %q after", before, after)
	}
}
