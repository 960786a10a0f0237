// Package paper builds all the tables, figures and numbers of a paper from one manifest.
package paper

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/files/textfile"
)

// FormatVersion is that of manifests and of the record. Every later nsysq must read every earlier one.
const FormatVersion = 1

// Manifest is a paper.toml.
type Manifest struct {
	Version  int               `toml:"version"`
	Output   string            `toml:"output"`
	Captures map[string]string `toml:"captures"`
	Methods  *Methods          `toml:"methods"`
	Tables   []Table           `toml:"table"`
	Figures  []Figure          `toml:"figure"`
	Numbers  []Number          `toml:"number"`

	// path and text are for errors, which name the line.
	path, text string
}

// Item is what tables, figures and numbers share.
type Item struct {
	Name     string   `toml:"name"`
	Captures []string `toml:"captures"`
	Flags    []string `toml:"flags"`
}

// Table is a command's output.
type Table struct {
	Item
	Command string `toml:"command"`
	Format  string `toml:"format"`
	Caption string `toml:"caption"`
	Label   string `toml:"label"`
	Width   string `toml:"width"`
}

// Figure is a plot.
type Figure struct {
	Item
	Kind   string `toml:"kind"`
	Format string `toml:"format"`
	Width  string `toml:"width"`
}

// Number is one cell of a command's table, as a LaTeX macro.
type Number struct {
	Item
	Command string `toml:"command"`
	Table   string `toml:"table"`
	// Where's values are whatever scalars TOML has.
	Where  map[string]any `toml:"where"`
	Column string         `toml:"column"`
	Unit   string         `toml:"unit"`
	Digits *int           `toml:"digits"`
}

// Methods is the methods text.
type Methods struct {
	Captures []string       `toml:"captures"`
	Flags    []string       `toml:"flags"`
	Format   string         `toml:"format"`
	Caption  string         `toml:"caption"`
	Facts    map[string]any `toml:"facts"`
}

// Read reads and checks a manifest. Its errors name the line.
func Read(path string) (*Manifest, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w, or write one with `nsysq paper --init`", err)
	}
	m := &Manifest{path: path, text: text}
	// The version comes first: a later format's keys are no mistakes.
	var head struct{ Version int }
	if err := toml.Unmarshal([]byte(text), &head); err != nil {
		return nil, m.decodeError(err)
	}
	if head.Version > FormatVersion {
		return nil, fmt.Errorf("%s has format version %d, and this nsysq reads up to %d; update nsysq",
			path, head.Version, FormatVersion)
	}
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(m); err != nil {
		return nil, m.decodeError(err)
	}
	if m.Version < 1 {
		return nil, fmt.Errorf("%s has no format version; make its first line: version = %d", path, FormatVersion)
	}
	m.Output = cmp.Or(m.Output, "generated")
	return m, m.checkNames()
}

// at wraps an error with the place of the i-th section of a kind.
func (m *Manifest) at(section string, i int, err error) error {
	place := m.path
	heading := regexp.MustCompile(`(?mi)^[ \t]*\[\[?[ \t]*` + section + `[ \t]*\]`)
	if found := heading.FindAllStringIndex(m.text, -1); i < len(found) {
		before := m.text[:found[i][0]]
		place += fmt.Sprint(":", 1+strings.Count(before, "\n"))
	}
	// A mistake in a manifest is bad input, whatever it would be on a command line.
	return fmt.Errorf("%s: in this %s: %s", place, section, err.Error())
}

var (
	fileName  = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)
	macroName = regexp.MustCompile(`^[A-Za-z]+$`)
)

func (m *Manifest) checkNames() error {
	if len(m.Tables)+len(m.Figures)+len(m.Numbers) == 0 && m.Methods == nil {
		return fmt.Errorf("%s asks for nothing; add a [[table]], [[figure]], [[number]] or [methods]", m.path)
	}
	const notFile = "name %q cannot be a file's; use letters, digits, - and _"
	for i, t := range m.Tables {
		if !fileName.MatchString(t.Name) {
			return m.at("table", i, fmt.Errorf(notFile, t.Name))
		}
	}
	for i, f := range m.Figures {
		if !fileName.MatchString(f.Name) {
			return m.at("figure", i, fmt.Errorf(notFile, f.Name))
		}
	}
	for i, n := range m.Numbers {
		if !macroName.MatchString(n.Name) {
			return m.at("number", i, fmt.Errorf("name %q cannot be a LaTeX macro's; use only letters", n.Name))
		}
		if slices.ContainsFunc(m.Numbers[:i], func(other Number) bool { return other.Name == n.Name }) {
			return m.at("number", i, fmt.Errorf("name %q is taken; choose another", n.Name))
		}
	}
	return nil
}

// paths turns the names of captures into what [captures] gives for them. With none, the only capture is meant.
func (m *Manifest) paths(names []string) (paths []string, err error) {
	known := slices.Sorted(maps.Keys(m.Captures))
	switch {
	case len(known) == 0:
		return nil, errors.New(`there are no [captures]; add one, such as: base = "report.sqlite"`)
	case len(names) == 0 && len(known) > 1:
		return nil, fmt.Errorf("say which captures it is of, such as: captures = [%q]", known[0])
	case len(names) == 0:
		names = known
	}
	for _, name := range names {
		if err := human.Choose("capture", name, known); err != nil {
			return nil, err
		}
		if path := m.Captures[name]; path == "" || path == input.Stdin {
			return nil, fmt.Errorf("capture %q is no file; give its path", name)
		}
		paths = append(paths, m.Captures[name])
	}
	return paths, nil
}
