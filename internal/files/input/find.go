package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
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
		path := filepath.Join(folder, entry.Name())
		hidden := strings.HasPrefix(entry.Name(), ".")
		if !hidden && mayBeExport(path) {
			names = append(names, path)
		}
	}
	slices.SortFunc(names, CompareNatural)
	return names, nil
}

var exportExtension = regexp.MustCompile(`(?i)\.sqlite(\.gz|\.zst)?$`)

// mayBeExport is true for a broken export too: skipping one silently would change a combined result.
func mayBeExport(path string) bool {
	namedLikeOne := exportExtension.MatchString(path)
	stat, err := os.Stat(path)
	if err != nil {
		return namedLikeOne
	}
	if !stat.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return namedLikeOne
	}
	defer file.Close()
	head := unpackedHead(file)
	if !bytes.HasPrefix(head, []byte(sqlite.Magic)) {
		return namedLikeOne || isReport(path, head)
	}
	// To see the tables of a compressed database, all of it would have to be unpacked.
	return isCompressedFile(file) || !isOtherDatabase(path)
}

// unpackedHead is as much of the start of a stream's content as can be read.
func unpackedHead(stream io.Reader) []byte {
	content, release, err := decompress(stream)
	defer release()
	if err != nil {
		return nil
	}
	head, _ := content.Peek(sniffSize)
	return head
}

func isCompressedFile(file *os.File) bool {
	head := make([]byte, magicSize)
	_, err := file.ReadAt(head, 0)
	return err == nil && isCompressed(head)
}

// isOtherDatabase reports whether a database is known not to be an export.
func isOtherDatabase(path string) bool {
	export, err := trace.Open(path)
	if err == nil {
		_ = export.Close()
	}
	return errors.Is(err, trace.ErrNotExport)
}

// Expand turns files, folders and glob patterns into a list of different captures, and those that were named again.
func Expand(args []string) (names []string, repeats []Repeat, err error) {
	for _, arg := range args {
		found, err := expandOne(arg)
		if err != nil {
			return nil, nil, err
		}
		names = append(names, found...)
	}
	names, repeats = distinct(names)
	return names, repeats, nil
}

// expandOne takes an argument for a pattern only if no file has that very name.
func expandOne(arg string) ([]string, error) {
	stat, err := os.Stat(arg)
	switch {
	case err == nil && stat.IsDir():
		return expandFolder(arg)
	case err != nil && strings.ContainsAny(arg, "*?["):
		return expandPattern(arg)
	}
	return []string{arg}, nil
}

func expandFolder(folder string) ([]string, error) {
	found, err := allForms(folder)
	if err == nil && len(found) == 0 {
		return nil, fmt.Errorf(
			"%s: this folder holds no export; make one with: nsys export --type sqlite REPORT.nsys-rep", folder)
	}
	return found, err
}

func expandPattern(pattern string) ([]string, error) {
	found, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: no such file, and none matches it as a pattern; check the path", pattern)
	}
	slices.SortFunc(found, CompareNatural)
	return found, nil
}

// ErrSeveral is wrapped by the error for a folder with more than one export.
var ErrSeveral = errors.New("name one, or . for all")

// Only finds the one export in the current folder.
func Only() (string, error) {
	const mostListed = 20
	names, err := InFolder(".")
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", errors.New("no export was named, and this folder holds none; name one, or try `nsysq demo`")
	case len(names) > 1:
		listed := human.List(names, mostListed)
		return "", fmt.Errorf("this folder holds %d exports (%s); %w", len(names), listed, ErrSeveral)
	}
	return names[0], nil
}

var digitRun = regexp.MustCompile(`\d+`)

// CompareNatural puts rank2 before rank10.
func CompareNatural(a, b string) int {
	return cmp.Or(cmp.Compare(padNumbers(a), padNumbers(b)), cmp.Compare(a, b))
}

// padNumbers makes every number as wide as the largest of 64 bits, so that numbers sort as text does.
func padNumbers(name string) string {
	return digitRun.ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%020s", digits) })
}
