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
	file, err := os.Open(path)
	var text []byte
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(Reader(file))
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w; check the path", path, errors.Unwrap(err))
	}
	return string(text), nil
}
