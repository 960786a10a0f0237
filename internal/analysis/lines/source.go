package lines

import (
	"io"
	"os"
	"strings"

	"github.com/nsysq/nsysq/internal/files/textfile"
)

// largestSource keeps a name that points at a data file from filling the memory.
const largestSource = 4 << 20

// Sources reads the files that places name. An export cannot make it read outside its folder.
type Sources struct {
	root  *os.Root
	files map[string][]string
}

// OpenSources opens a folder of source files.
func OpenSources(folder string) (*Sources, error) {
	root, err := os.OpenRoot(folder)
	return &Sources{root: root, files: map[string][]string{}}, err
}

// Close releases the folder.
func (s *Sources) Close() error { return s.root.Close() }

// Text is the code at a place, or "".
func (s *Sources) Text(p Place) string {
	if p.File == "" {
		return ""
	}
	lines := s.File(p.File)
	if p.Line < 1 || p.Line > len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[p.Line-1])
}

// File returns a file's lines, or nil if it is not there. The capture's machine had other
// folders, so the longest end of the path that exists is taken.
func (s *Sources) File(name string) []string {
	lines, known := s.files[name]
	if !known {
		lines = s.search(withSlashes(name))
		s.files[name] = lines
	}
	return lines
}

// search tries "a/b/c.py", then "b/c.py", then "c.py".
func (s *Sources) search(name string) []string {
	for {
		if lines := s.read(name); lines != nil {
			return lines
		}
		_, rest, found := strings.Cut(name, "/")
		if !found {
			return nil
		}
		name = rest
	}
}

// read gives nil for whatever is not a readable file of a source's size.
func (s *Sources) read(name string) []string {
	stat, err := s.root.Stat(name)
	if err != nil || !stat.Mode().IsRegular() || stat.Size() > largestSource {
		return nil
	}
	file, err := s.root.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, err := io.ReadAll(textfile.Reader(file))
	if err != nil {
		return nil
	}
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
