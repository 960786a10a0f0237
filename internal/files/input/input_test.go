package input

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/testkit"
)

const roomy = 1 << 30

func exportBytes(t *testing.T) []byte {
	t.Helper()
	content, err := os.ReadFile(testkit.Export(t, "kernel 0 1"))
	testkit.Must(t, err)
	return content
}

func gzipped(t *testing.T, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	testkit.Must(t, errors.Join(err, w.Close()))
	return packed.Bytes()
}

func zstded(t *testing.T, content []byte) []byte {
	t.Helper()
	encoder, err := zstd.NewWriter(nil)
	testkit.Must(t, err)
	return encoder.EncodeAll(content, nil)
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	testkit.Must(t, os.WriteFile(path, content, 0o666))
}

func TestAStreamIsUnpackedIntoACopyThatCloseRemoves(t *testing.T) {
	plain := exportBytes(t)
	emptyFrame := []byte("\x50\x2a\x4d\x18\x00\x00\x00\x00")
	for name, stream := range map[string][]byte{
		"plain": plain,
		"gzip":  gzipped(t, plain),
		"zstd":  zstded(t, plain),
		"pzstd": slices.Concat(emptyFrame, zstded(t, plain)),
	} {
		t.Run(name, func(t *testing.T) {
			export, err := Open(t.Context(), Stdin, Options{Stdin: bytes.NewReader(stream), MaxBytes: roomy})
			testkit.Must(t, err)
			path := export.Path()
			if copied, err := os.ReadFile(path); !bytes.Equal(copied, plain) {
				t.Errorf("the copy has %d bytes of %d: %v", len(copied), len(plain), err)
			}
			testkit.Must(t, export.Close())
			if _, err := os.Stat(filepath.Dir(path)); err == nil {
				t.Errorf("the folder of %s is left", path)
			}
		})
	}
}

func TestBadStreamsAreRefusedWithTheirCause(t *testing.T) {
	plain := exportBytes(t)
	packed := gzipped(t, plain)
	wrongSum := slices.Clone(packed)
	wrongSum[len(wrongSum)-8]++
	for _, c := range []struct {
		stream []byte
		limit  int
		want   string
	}{
		{packed[:len(packed)/2], roomy, "is truncated"},
		{wrongSum, roomy, "is damaged"},
		{packed, len(plain) - 1, "raise --max-size"},
		{slices.Concat(plain, []byte("more")), len(plain), "raise --max-size"},
	} {
		_, err := Open(t.Context(), Stdin, Options{Stdin: bytes.NewReader(c.stream), MaxBytes: int64(c.limit)})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestStatedSize(t *testing.T) {
	threePages := func(pageSize uint16, validFor uint32) []byte {
		head := make([]byte, 100)
		copy(head, sqlite.Magic)
		binary.BigEndian.PutUint16(head[16:], pageSize)
		binary.BigEndian.PutUint32(head[24:], 7)
		binary.BigEndian.PutUint32(head[28:], 3)
		binary.BigEndian.PutUint32(head[92:], validFor)
		return head
	}
	for _, c := range []struct {
		name string
		head []byte
		want int64
	}{
		{"usual pages", threePages(4096, 7), 12_288},
		{"the largest pages", threePages(1, 7), 196_608},
		{"a stale count", threePages(4096, 6), unstated},
		{"pages too small", threePages(256, 7), noHeader},
		{"pages of an odd size", threePages(768, 7), noHeader},
		{"a cut header", threePages(4096, 7)[:99], noHeader},
	} {
		if got := statedSize(c.head); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestAReportIsReadThroughAFreshExportBesideIt(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	var notice string
	options := Options{Notice: func(text string) { notice = text }}
	expectRefusal := func(want string) {
		t.Helper()
		if _, err := Open(t.Context(), "a.nsys-rep", options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	write(t, "a.nsys-rep", []byte(reportMagic))
	expectRefusal("has no export beside it")

	write(t, "a.sqlite", exportBytes(t))
	export, err := Open(t.Context(), "a.nsys-rep", options)
	testkit.Must(t, err)
	testkit.Must(t, export.Close())
	if export.Read != "a.sqlite" || notice != "reading a.sqlite, the export of a.nsys-rep" {
		t.Errorf("%s is read, with the notice %q", export.Read, notice)
	}

	longAgo := time.Unix(1e9, 0)
	testkit.Must(t, os.Chtimes("a.sqlite", longAgo, longAgo))
	expectRefusal("is newer than the export beside it")
}

func TestInFolderGoesByContentAndKeepsBrokenExports(t *testing.T) {
	t.Chdir(t.TempDir())
	plain := exportBytes(t)
	write(t, "rank10.sqlite", plain)
	write(t, "rank2", gzipped(t, plain))
	write(t, "broken.sqlite", []byte("cut short"))
	write(t, ".hidden.sqlite", plain)
	write(t, "notes.txt", []byte("notes"))
	testkit.Edit(t, "other.sqlite", "CREATE TABLE t (n)")
	testkit.Must(t, os.Mkdir("folder.sqlite", 0o777))

	got, err := InFolder(".")
	if want := []string{"broken.sqlite", "rank2", "rank10.sqlite"}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := Only(); !errors.Is(err, ErrSeveral) {
		t.Errorf("Only gives %v", err)
	}
}

func TestShellQuote(t *testing.T) {
	for path, want := range map[string]string{
		"runs/a-1.sqlite": "runs/a-1.sqlite",
		"-a":              "./-a",
		"my run":          "'my run'",
		"it's":            `'it'\''s'`,
	} {
		if got := ShellQuote(path); got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}
