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
	case logSuffix.MatchString(path) && byContent(logSuffix.ReplaceAllString(path, "")) != "":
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
	forms := make([]form, len(paths))
	bestFirst := make([]int, len(paths))
	for i, path := range paths {
		forms[i], _ = formOf(path)
		bestFirst[i] = i
	}
	slices.SortStableFunc(bestFirst, func(a, b int) int { return cmp.Compare(forms[a], forms[b]) })

	best := make([]int, len(paths))
	stats := make([]os.FileInfo, len(paths))
	bySize := map[int64][]int{} // spares comparing all pairs of files
	byHome := map[string]int{}
	for _, i := range bestFirst {
		best[i] = i
		stat, err := os.Stat(paths[i])
		if err != nil || stat.IsDir() || paths[i] == Stdin {
			continue // a missing file must get its error
		}
		alike := bySize[stat.Size()]
		if at := slices.IndexFunc(alike, func(other int) bool { return os.SameFile(stat, stats[other]) }); at >= 0 {
			best[i] = best[alike[at]]
		}
		places := homes(paths[i])
		for _, home := range places {
			if other, known := byHome[home]; known && best[i] == i {
				best[i] = other
			}
		}
		for _, home := range places {
			byHome[home] = best[i]
		}
		stats[i] = stat
		bySize[stat.Size()] = append(alike, i)
	}
	return best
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
	var phrases []string
	for _, repeat := range repeats {
		switch {
		case repeat.Path == repeat.Read:
			phrases = append(phrases, repeat.Path+" (named again)")
		case hasReportExtension(repeat.Path) && isNewer(repeat.Path, repeat.Read):
			phrases = append(phrases, fmt.Sprintf("%s (read as %s, which is older)", repeat.Path, repeat.Read))
		default:
			phrases = append(phrases, fmt.Sprintf("%s (read as %s)", repeat.Path, repeat.Read))
		}
	}
	return "the same capture counts once: " + human.List(phrases, 3)
}

func isNewer(path, other string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(other)
	return errA == nil && errB == nil && a.ModTime().After(b.ModTime())
}
