package input

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
)

// form is one way in which a capture is stored. A smaller one is better to read.
type form int

const (
	plainExport form = iota
	compressedExport
	report
	unreadable // a log, a raw stream or a compressed report, which a pattern such as a.* matches too
)

var (
	compressedSuffix = regexp.MustCompile(`(?i)\.(gz|zst)$`)
	streamSuffix     = regexp.MustCompile(`(?i)\.qdstrm$`)
)

// formOf goes by the name. It gives the path that the capture's plain export has, or would have.
func formOf(path string) (form, string) {
	unpacked := compressedSuffix.ReplaceAllString(path, "")
	switch {
	case hasReportExtension(path):
		return report, exportBeside(path)
	case hasReportExtension(unpacked) || streamSuffix.MatchString(unpacked):
		return unreadable, exportBeside(unpacked)
	case unpacked != path:
		return compressedExport, unpacked
	case isLogPlace(path):
		return unreadable, logSuffix.ReplaceAllString(path, "")
	}
	return plainExport, path
}

// homes are the absolute paths of a capture's plain export: beside the name and, for a link, beside its target.
func homes(path string) (paths []string) {
	folder, name := filepath.Split(path)
	for _, place := range []string{filepath.Join(followLinks(folder+"."), name), followLinks(path)} {
		if !filepath.IsAbs(place) {
			here, _ := os.Getwd() // without it, relative paths still match each other
			place = filepath.Join(followLinks(here), place)
		}
		_, export := formOf(place)
		paths = append(paths, export)
	}
	return paths
}

// BestForms gives, for each path, the index of the one among them that is read for its capture. Paths are one
// capture if they are one file, or differ only in their form's extension:
//
//	a.nsys-rep  a.sqlite  b.sqlite.gz  ./b.nsys-rep  other/a.sqlite
//	1           1         2            2             4
func BestForms(paths []string) []int {
	best := make([]int, len(paths))
	seen := sightings{bySize: map[int64][]sighting{}, byHome: map[string]int{}}
	for _, i := range bestFirst(paths) {
		best[i] = seen.add(i, paths[i])
	}
	return best
}

// bestFirst lists the indexes of paths in the order of their forms.
func bestFirst(paths []string) []int {
	forms := make([]form, len(paths))
	indexes := make([]int, len(paths))
	for i, path := range paths {
		forms[i], _ = formOf(path)
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(forms[a], forms[b]) })
	return indexes
}

// sightings remembers the captures met so far, each by the index of the path that is read for it.
type sightings struct {
	bySize map[int64][]sighting // spares comparing all pairs of files
	byHome map[string]int
}

type sighting struct {
	stat os.FileInfo
	read int
}

// add records the path that has this index, and gives the index of the first path that was added for its capture.
func (s sightings) add(index int, path string) int {
	stat, err := os.Stat(path)
	if err != nil || stat.IsDir() || path == Stdin {
		return index // a missing file must get its error
	}
	places := homes(path)
	read, known := s.find(stat, places)
	if !known {
		read = index
	}
	for _, home := range places {
		s.byHome[home] = read
	}
	s.bySize[stat.Size()] = append(s.bySize[stat.Size()], sighting{stat: stat, read: read})
	return read
}

// find looks for the same file, and then for another form of its capture.
func (s sightings) find(stat os.FileInfo, places []string) (read int, known bool) {
	for _, other := range s.bySize[stat.Size()] {
		if os.SameFile(stat, other.stat) {
			return other.read, true
		}
	}
	for _, home := range places {
		if read, known := s.byHome[home]; known {
			return read, true
		}
	}
	return 0, false
}

// Repeat is a path that is passed over, because another is read for its capture.
type Repeat struct{ Path, Read string }

// distinct keeps the best form of each capture, at the place where the capture is first named.
func distinct(paths []string) (kept []string, repeats []Repeat) {
	listed := map[int]bool{}
	for i, best := range BestForms(paths) {
		if !listed[best] {
			kept = append(kept, paths[best])
			listed[best] = true
		}
		if best != i {
			repeats = append(repeats, Repeat{Path: paths[i], Read: paths[best]})
		}
	}
	return kept, repeats
}

// DescribeRepeats is the one line that says what was passed over.
func DescribeRepeats(repeats []Repeat) string {
	const mostListed = 3
	var phrases []string
	for _, repeat := range repeats {
		phrases = append(phrases, repeat.describe())
	}
	return "the same capture counts once: " + human.List(phrases, mostListed)
}

func (r Repeat) describe() string {
	switch {
	case r.Path == r.Read:
		return r.Path + " (named again)"
	case hasReportExtension(r.Path) && isNewer(r.Path, r.Read):
		return fmt.Sprintf("%s (read as %s, which is older)", r.Path, r.Read)
	}
	return fmt.Sprintf("%s (read as %s)", r.Path, r.Read)
}

func isNewer(path, other string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(other)
	return errA == nil && errB == nil && a.ModTime().After(b.ModTime())
}
