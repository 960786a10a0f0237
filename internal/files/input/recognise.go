package input

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/nsysq/nsysq/internal/base/sqlite"
)

const reportMagic = "NVIDIA Tegra Profiler Report"

// nsysq writes no archive, so it need not search one: taking each for a capture spares no output of its own.
const archive = "an archive that may hold a capture"

const (
	// signatureReach is how much of a file's start holds every signature.
	signatureReach = 512
	// mostLayers is how many layers of compression are looked under.
	mostLayers = 3
)

// signatures tell a capture by the bytes at a place near its start.
var signatures = []struct {
	offset      int
	magic, what string
}{
	{0, sqlite.Magic, "an SQLite file"},
	{0, "\x37\x7f\x06\x82", "an SQLite file's log"},
	{0, "\x37\x7f\x06\x83", "an SQLite file's log"},
	{0, "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", "an SQLite file's journal"},
	{0, reportMagic, "an Nsight Systems report"},
	{0, "NVR\x00", "an Nsight Compute report"},
	{257, "ustar\x00", archive},        // tar
	{257, "ustar  \x00", archive},      // GNU tar
	{0, "PK\x03\x04", archive},         // zip
	{0, "\xfd7zXZ\x00", archive},       // xz
	{4, "1AY&SY", archive},             // bzip2
	{0, "\x04\x22\x4d\x18", archive},   // lz4
	{0, "7z\xbc\xaf\x27\x1c", archive}, // 7-Zip
}

var (
	captureName = regexp.MustCompile(`(?i)\.(sqlite3?|nsys-rep|qdrep|qdstrm|ncu-rep)(-wal|-journal)?` +
		`(\.(gz|zstd?|xz|bz2|lz4|lzma|lzo?|br|z|zip|7z|rar|tar|tgz))*$`)
	logSuffix = regexp.MustCompile(`-(wal|journal|shm)$`)
)

// Recognise says what kind of capture is at path, in words that follow "it is", or "" if there is none.
// Any form counts, also one that nsysq cannot read: the question is whether the file must be kept.
func Recognise(path string) string {
	stat, err := os.Stat(path)
	if err == nil && !stat.Mode().IsRegular() {
		return ""
	}
	if what := byContent(path); what != "" {
		return what
	}
	for _, name := range []string{path, followLinks(path)} {
		// Even if there is no log yet, SQLite would take a file of that name for one.
		if isLogPlace(name) {
			return "the place of an SQLite file's log"
		}
		if _, err := os.Lstat(name); err == nil && captureName.MatchString(name) {
			return "a capture by its name"
		}
	}
	return ""
}

// isLogPlace reports whether a path is where SQLite would keep the log of a capture that exists.
func isLogPlace(path string) bool {
	return logSuffix.MatchString(path) && byContent(logSuffix.ReplaceAllString(path, "")) != ""
}

// followLinks is the path without symbolic links, or the path itself if it leads nowhere.
func followLinks(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return target
}

// byContent says what kind of capture a file begins like, or "" if none.
func byContent(path string) string {
	// Opening a pipe would wait for a writer.
	stat, err := os.Stat(path)
	if err != nil || !stat.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	// ReadAt leaves the offset alone, which on macOS /dev/fd/N shares with the descriptor.
	return byStart(io.NewSectionReader(file, 0, stat.Size()), mostLayers)
}

// byStart looks at the start of a stream, under at most that many layers of compression.
func byStart(stream io.Reader, layers int) string {
	content, release, err := decompress(stream)
	defer release()
	if err != nil {
		return ""
	}
	head, _ := content.Peek(signatureReach) // what can be read of a damaged stream still tells
	if isCompressed(head) && layers > 1 {
		return byStart(content, layers-1)
	}
	for _, signature := range signatures {
		if bytes.HasPrefix(head[min(signature.offset, len(head)):], []byte(signature.magic)) {
			return signature.what
		}
	}
	return ""
}
