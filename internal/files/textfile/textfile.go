// Package textfile reads the text files that users write.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader decodes UTF-8 or, after a byte order mark, UTF-16.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// ReadFile reads a whole file. Its error names the file and the cure.
func ReadFile(path string) (string, error) {
	text, err := read(path)
	if err != nil {
		// The system's error would name the path a second time.
		return "", fmt.Errorf("cannot read %s: %w; check the path", path, errors.Unwrap(err))
	}
	return string(text), nil
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(Reader(file))
}
