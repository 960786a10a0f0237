package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryEncodingReadsAlike(t *testing.T) {
	for name, content := range map[string]string{
		"UTF-8":             "1 \xc2\xb5s",
		"UTF-8 with a mark": "\xef\xbb\xbf1 \xc2\xb5s",
		"UTF-16LE":          "\xff\xfe1\x00 \x00\xb5\x00s\x00",
		"UTF-16BE":          "\xfe\xff\x001\x00 \x00\xb5\x00s",
	} {
		path := filepath.Join(t.TempDir(), "text")
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadFile(path); got != "1 µs" || err != nil {
			t.Errorf("%s gives %q, %v", name, got, err)
		}
	}
}

func TestAMissingFileIsNamedOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing")
	_, err := ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) || strings.Count(err.Error(), path) != 1 {
		t.Errorf("got %v", err)
	}
}
