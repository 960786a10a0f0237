package paper

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/session"
)

// This file finds the captures that a new manifest names.

// foundCapture is an entry of [captures].
type foundCapture struct {
	// Path is a file, a folder or a pattern.
	Key, Path string
	// IsJob is set if it is the ranks of one job.
	IsJob   bool
	exports []string
}

// discover looks in the session's folder and those in it or, if it finds nothing, in those one level further down.
// Of several folders with exports each is a capture, and in a single one each job or other export is.
func discover(s *session.Session) ([]foundCapture, error) {
	below := subfolders(s, ".")
	folders := withExports(s, append([]string{"."}, below...))
	if len(folders) == 0 {
		folders = withExports(s, subfolders(s, below...))
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("folder %s holds no export; put yours there first, or try `nsysq demo`", s.Folder)
	}
	var captures []foundCapture
	for _, folder := range folders {
		exports, err := s.Resolve([]string{folder})
		if err != nil {
			return nil, err
		}
		runs, err := answer.GroupJobs(s, exports)
		if err != nil {
			return nil, err
		}
		isJob := len(runs) == 1 && len(exports) > 1
		if isJob || len(folders) > 1 && folder != "." {
			whole, _ := filepath.Abs(s.Path(folder)) // only for the name of "."
			captures = append(captures, foundCapture{filepath.Base(whole), filepath.ToSlash(folder), isJob, exports})
			continue
		}
		for _, run := range runs {
			captures = append(captures, capturesOf(s, run)...)
		}
	}
	giveKeys(captures)
	return captures, nil
}

// subfolders leaves out the hidden ones, and those that cannot be listed.
func subfolders(s *session.Session, parents ...string) []string {
	var folders []string
	for _, parent := range parents {
		entries, _ := os.ReadDir(s.Path(parent))
		for _, entry := range entries {
			folder := filepath.Join(parent, entry.Name())
			if info, err := os.Stat(s.Path(folder)); err == nil && info.IsDir() && entry.Name()[0] != '.' {
				folders = append(folders, folder)
			}
		}
	}
	slices.SortFunc(folders, input.CompareNatural)
	return folders
}

func withExports(s *session.Session, folders []string) []string {
	return slices.DeleteFunc(folders, func(folder string) bool {
		exports, _ := input.InFolder(s.Path(folder))
		return len(exports) == 0
	})
}

// capturesOf is one for a run among others in a folder, unless no pattern stands for just the exports of a job.
func capturesOf(s *session.Session, run []string) []foundCapture {
	if len(run) > 1 {
		prefix, suffix := sharedEnds(run)
		pattern := prefix + "*" + suffix
		if matches, _ := filepath.Glob(s.Path(pattern)); len(matches) == len(run) {
			return []foundCapture{{cmp.Or(prefix[strings.LastIndexAny(prefix, `/\`)+1:], "job"), pattern, true, run}}
		}
	}
	var captures []foundCapture
	for _, export := range run {
		captures = append(captures, foundCapture{stemOf(export), export, false, []string{export}})
	}
	return captures
}

func stemOf(path string) string { return session.WithoutExtension(filepath.Base(path)) }

// sharedEnds are the longest beginning and end that some different names have in common, and that do not overlap.
func sharedEnds(names []string) (prefix, suffix string) {
	first := []rune(names[0])
	begins := len(first)
	ends := len(first)
	for _, name := range names {
		for !strings.HasPrefix(name, string(first[:begins])) {
			begins--
		}
	}
	for _, name := range names {
		rest := strings.TrimPrefix(name, string(first[:begins]))
		for !strings.HasSuffix(rest, string(first[len(first)-ends:])) {
			ends--
		}
	}
	return string(first[:begins]), string(first[len(first)-ends:])
}

var notInKey = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// baselineWords are in the names that people give to what they compare against.
var baselineWords = regexp.MustCompile(`(?i)(^|[_-])(before|base(line)?|old|orig(inal)?|naive)($|[_\d-])`)

// giveKeys makes each key one of its own that needs no quotes, and puts the likely baseline first.
// By the alphabet, "after" would be the baseline of "before".
func giveKeys(captures []foundCapture) {
	for i := range captures {
		key := cmp.Or(strings.Trim(notInKey.ReplaceAllString(captures[i].Key, "_"), "_-"), "capture")
		for slices.ContainsFunc(captures[:i], func(c foundCapture) bool { return strings.EqualFold(c.Key, key) }) {
			key += "_"
		}
		captures[i].Key = key
	}
	if i := slices.IndexFunc(captures, func(c foundCapture) bool { return baselineWords.MatchString(c.Key) }); i > 0 {
		baseline := captures[i]
		copy(captures[1:], captures[:i])
		captures[0] = baseline
	}
}
