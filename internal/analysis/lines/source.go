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
	return &Sources{root, map[string][]string{}}, err
}

// Close releases the folder.
func (s *Sources) Close() error { return s.root.Close() }

// File returns a file's lines, or nil if it is not there. The capture's machine had other
// folders, so the longest end of the path that exists is taken.
func (s *Sources) File(name string) []string {
	lines, known := s.files[name]
	for rest, more := strings.ReplaceAll(name, `\`, "/"), !known; more && lines == nil; _, rest, more = strings.Cut(rest, "/") {
		lines = s.read(rest)
	}
	s.files[name] = lines
	return lines
}

func (s *Sources) read(name string) []string {
	if stat, err := s.root.Stat(name); err != nil || !stat.Mode().IsRegular() || stat.Size() > largestSource {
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
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n"), "\n")
}

// Text is the code at a place, or "".
func (s *Sources) Text(p Place) string {
	if p.File == "" {
		return ""
	}
	if lines := s.File(p.File); p.Line >= 1 && p.Line <= len(lines) {
		return strings.TrimSpace(lines[p.Line-1])
	}
	return ""
}
