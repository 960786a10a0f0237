package session

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/files/input"
)

// This file names inputs for people.

// SplitLabel reads NAME=PATH. An argument that is the name of a file, or a pattern for some, has no label:
// tools that sweep a parameter write folders such as "lr=0.1".
func (s *Session) SplitLabel(arg string) (label, path string) {
	label, path, found := strings.Cut(arg, "=")
	if !found || label == "" || path == "" || strings.ContainsAny(label, `/\`) {
		return "", arg
	}
	_, err := os.Lstat(s.Path(arg))
	matches, _ := filepath.Glob(s.Path(arg))
	if err == nil || len(matches) > 0 {
		return "", arg
	}
	return label, path
}

// Name gives a label to the exports that a file, folder or pattern stands for.
func (s *Session) Name(label, arg string) {
	paths, _, err := input.Expand([]string{s.Path(arg)})
	if err != nil { // resolving it reports that
		return
	}
	if s.labels == nil {
		s.labels = map[string]string{}
	}
	for _, path := range paths {
		s.labels[s.nameOf(path, []string{arg})] = label
	}
}

// unlabelled notes the labels of some arguments, and gives their paths.
func (s *Session) unlabelled(args []string) []string {
	var paths []string
	for _, arg := range args {
		label, path := s.SplitLabel(arg)
		if label != "" {
			s.Name(label, path)
		}
		paths = append(paths, path)
	}
	return paths
}

// relabel works out what each input is called, after more were named.
func (s *Session) relabel() {
	s.titles = Distinguish(s.inputs)
	if len(s.titles) == 1 { // there is nothing to tell apart
		s.titles[s.inputs[0]] = filepath.Base(s.inputs[0])
	}
	if _, piped := s.titles[input.Stdin]; piped {
		s.titles[input.Stdin] = stdinName
	}
	byLabel := map[string][]string{}
	for name := range s.titles {
		if label, given := s.labels[name]; given {
			byLabel[label] = append(byLabel[label], name)
		}
	}
	for label, names := range byLabel {
		for name, part := range Distinguish(names) {
			s.titles[name] = label
			if len(names) > 1 {
				s.titles[name] += "/" + part
			}
		}
	}
}

// Titles has what people are shown for each input: its label, or the shortest part of its path that tells it apart.
func (s *Session) Titles() map[string]string { return s.titles }

// Title is that of one.
func (s *Session) Title(name string) string { return cmp.Or(s.titles[name], filepath.Base(name)) }

// Label is the one that the user gave to an input, or "".
func (s *Session) Label(name string) string { return s.labels[name] }

// Variants has, for each input that was named together with others, what they are called together: their label or else,
// if the inputs lie in several folders, what tells its folder from the rest.
func (s *Session) Variants() map[string]string {
	byFolder := map[string][]string{}
	for _, name := range s.inputs {
		byFolder[filepath.Dir(name)] = append(byFolder[filepath.Dir(name)], name)
	}
	folders := Distinguish(slices.Collect(maps.Keys(byFolder)))
	variants := map[string]string{}
	for folder, names := range byFolder {
		for _, name := range names {
			if len(names) > 1 && len(byFolder) > 1 {
				variants[name] = folders[folder]
			}
			variants[name] = cmp.Or(s.labels[name], variants[name])
		}
	}
	return variants
}

var captureExtension = regexp.MustCompile(`(?i)(.)\.(sqlite|nsys-rep|qdrep)(\.gz|\.zst)?$`)

// WithoutExtension cuts that of a capture, and leaves the dot of "lr0.1".
func WithoutExtension(path string) string { return captureExtension.ReplaceAllString(path, "$1") }

// Distinguish gives, for each of some paths, the fewest neighbouring parts that tell them all apart, as near the end
// as can be. For jobs/direct/rank0.sqlite and jobs/overlapped/rank0.sqlite, those are "direct" and "overlapped".
func Distinguish(paths []string) map[string]string {
	partsOf := map[string][]string{}
	most := 0
	for _, path := range paths {
		bare := WithoutExtension(filepath.ToSlash(filepath.Clean(path)))
		partsOf[path] = strings.Split(bare, "/")
		most = max(most, len(partsOf[path]))
	}
	for width := 1; width <= most; width++ {
		for dropped := 0; dropped+width <= most; dropped++ {
			if short := excerpts(partsOf, width, dropped); short != nil {
				return short
			}
		}
	}
	whole := map[string]string{}
	for _, path := range paths {
		whole[path] = path
	}
	return whole
}

// excerpts takes that many parts of each path, before the last that are dropped. It is nil unless they all differ.
func excerpts(partsOf map[string][]string, width, dropped int) map[string]string {
	short := map[string]string{}
	taken := map[string]bool{"": true, "..": true}
	for path, parts := range partsOf {
		end := max(len(parts)-dropped, 0)
		excerpt := strings.Join(parts[max(end-width, 0):end], "/")
		if taken[excerpt] {
			return nil
		}
		taken[excerpt] = true
		short[path] = excerpt
	}
	return short
}
