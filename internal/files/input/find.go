package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/trace"
)

// InFolder lists the captures in a folder, each in its best form.
func InFolder(folder string) ([]string, error) {
	names, err := allForms(folder)
	names, _ = distinct(names)
	return names, err
}

// allForms lists the exports and reports in a folder.
func allForms(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w; name the exports themselves", folder, errors.Unwrap(err))
	}
	var names []string
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); !strings.HasPrefix(entry.Name(), ".") && mayBeExport(path) {
			names = append(names, path)
		}
	}
	slices.SortFunc(names, CompareNatural)
	return names, nil
}

var exportExtension = regexp.MustCompile(`(?i)\.sqlite(\.gz|\.zst)?$`)

// mayBeExport is true for a broken export too: skipping one silently would change a combined result.
func mayBeExport(path string) bool {
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return err != nil && exportExtension.MatchString(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return exportExtension.MatchString(path)
	}
	defer file.Close()
	content, release, err := decompress(file)
	defer release()
	var head []byte
	if err == nil {
		head, _ = content.Peek(64)
	}
	if !bytes.HasPrefix(head, []byte(sqlite.Magic)) {
		return isReport(path, head) || exportExtension.MatchString(path)
	}
	start := make([]byte, 4)
	if _, err := file.ReadAt(start, 0); err == nil && isCompressed(start) {
		return true
	}
	export, err := trace.Open(path)
	if err == nil {
		_ = export.Close()
	}
	return !errors.Is(err, trace.ErrNotExport)
}

// Expand turns files, folders and glob patterns into a list of different captures, and those that were named again.
func Expand(args []string) (names []string, repeats []Repeat, err error) {
	for _, arg := range args {
		found := []string{arg}
		switch stat, statErr := os.Stat(arg); {
		case statErr == nil && stat.IsDir():
			if found, err = allForms(arg); err == nil && len(found) == 0 {
				err = fmt.Errorf("%s: this folder holds no export; make one with: nsys export --type sqlite REPORT.nsys-rep", arg)
			}
		case statErr != nil && strings.ContainsAny(arg, "*?["):
			if found, _ = filepath.Glob(arg); len(found) == 0 {
				err = fmt.Errorf("%s: no such file, and none matches it as a pattern; check the path", arg)
			}
			slices.SortFunc(found, CompareNatural)
		}
		if err != nil {
			return nil, nil, err
		}
		names = append(names, found...)
	}
	names, repeats = distinct(names)
	return names, repeats, nil
}

// ErrSeveral is wrapped by the error for a folder with more than one export.
var ErrSeveral = errors.New("name one, or . for all")

// Only finds the one export in the current folder.
func Only() (string, error) {
	names, err := InFolder(".")
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", errors.New("no export was named, and this folder holds none; name one, or try `nsysq demo`")
	case len(names) > 1:
		return "", fmt.Errorf("this folder holds %d exports (%s); %w", len(names), human.List(names, 20), ErrSeveral)
	}
	return names[0], nil
}

var digitRun = regexp.MustCompile(`\d+`)

// CompareNatural puts rank2 before rank10.
func CompareNatural(a, b string) int {
	padded := func(s string) string {
		return digitRun.ReplaceAllStringFunc(s, func(digits string) string { return fmt.Sprintf("%020s", digits) })
	}
	return cmp.Or(cmp.Compare(padded(a), padded(b)), cmp.Compare(a, b))
}
