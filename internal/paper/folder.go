package paper

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/files/output"
)

// Folder is where the outputs go.
func (b *Build) Folder() string {
	if filepath.IsAbs(b.Output) {
		return b.Output
	}
	return filepath.Join(filepath.Dir(b.path), b.Output)
}

// Names lists the outputs.
func (b *Build) Names() (names []string) {
	for _, f := range b.files {
		names = append(names, f.name)
	}
	return names
}

// Plan is how the folder differs from the build, by the names of files.
type Plan struct {
	// Stale are the outputs that are missing or differ.
	Stale []string
	// Edited and Foreign are those of them that must not be replaced: the folder's record lists them with other
	// content, or not at all.
	Edited, Foreign []string
	// Obsolete and Kept are what an earlier build wrote and the manifest no longer names. Only the first are as
	// they were written, and are removed.
	Obsolete, Kept []string

	folder string
	// own is what the folder's record says that nsysq wrote, of the files that are still so.
	own []digest
}

// Plan compares the folder with the build, and changes nothing.
func (b *Build) Plan() *Plan {
	p := &Plan{folder: b.Folder()}
	listed, hasRecord := readRecord(p.path(RecordName))
	for _, f := range b.files {
		old, err := readRegular(p.path(f.name))
		if err == nil && bytes.Equal(old, f.content) {
			p.claim(f.name, old, listed)
			continue
		}
		p.Stale = append(p.Stale, f.name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case f.name == RecordName && hasRecord:
		case err == nil && (p.claim(f.name, old, listed) || bytes.Equal(withLF(old), f.content)):
		case slices.ContainsFunc(listed, func(d digest) bool { return d.Path == f.name }):
			p.Edited = append(p.Edited, f.name)
		default:
			p.Foreign = append(p.Foreign, f.name)
		}
	}
	for _, name := range b.noLongerNamed(listed) {
		old, err := readRegular(p.path(name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err == nil && !b.isInput(p.path(name)) && output.Check(p.path(name)) == nil && p.claim(name, old, listed):
			p.Obsolete = append(p.Obsolete, name)
		default:
			p.Kept = append(p.Kept, name)
		}
	}
	return p
}

func (p *Plan) path(name string) string { return filepath.Join(p.folder, name) }

// claim reports whether the record lists a file with this content, and if so notes it as nsysq's own.
func (p *Plan) claim(name string, content []byte, listed []digest) bool {
	sums := []string{hashOf(content), hashOf(withLF(content))}
	for _, d := range listed {
		// Where names ignore case, an output that was renamed from Steps to steps is still the same file.
		if strings.EqualFold(d.Path, name) && slices.Contains(sums, d.SHA256) {
			p.own = append(p.own, d)
			return true
		}
	}
	return false
}

// withLF undoes what git may do to line ends in a checkout.
func withLF(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }

// noLongerNamed lists the names in a record that are no outputs of this build.
func (b *Build) noLongerNamed(listed []digest) (names []string) {
	outputs := b.Names()
	for _, d := range listed {
		// A record may come from a co-author. Only a name that a manifest could give is sure to stay in the folder.
		if !fileName.MatchString(d.Path) || slices.Contains(outputs, d.Path) || slices.Contains(names, d.Path) {
			continue
		}
		isThisFile := func(name string) bool {
			return output.SameFile(filepath.Join(b.Folder(), name), filepath.Join(b.Folder(), d.Path))
		}
		if !slices.ContainsFunc(outputs, isThisFile) {
			names = append(names, d.Path)
		}
	}
	return names
}

func (b *Build) isInput(path string) bool {
	isThisFile := func(read string) bool { return output.SameFile(read, path) }
	return isThisFile(b.path) || slices.ContainsFunc(b.read, isThisFile)
}

var errNotRegular = errors.New("not a regular file")

// readRegular fails with fs.ErrNotExist only if nothing has that name, not even a broken link.
func readRegular(path string) ([]byte, error) {
	if _, err := os.Lstat(path); err != nil {
		return nil, fs.ErrNotExist // if the folder is at fault, writing will say so
	}
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return nil, errNotRegular
	}
	return os.ReadFile(path)
}

// readRecord lists what earlier builds wrote, and reports whether the file is a record of nsysq.
func readRecord(path string) (listed []digest, ok bool) {
	content, err := readRegular(path)
	if err != nil {
		return nil, false
	}
	var r record
	if json.Unmarshal(content, &r) != nil || r.Version != FormatVersion || r.Nsysq == "" {
		return nil, false
	}
	return slices.Concat(r.Outputs, r.Replacing), true
}

// Refusal names the files that stand in the way of the build, or is nil.
func (p *Plan) Refusal() error {
	var reasons []string
	if len(p.Foreign) > 0 {
		reasons = append(reasons, human.List(p.Foreign, 20)+", which nsysq has no record of writing")
	}
	if len(p.Edited) > 0 {
		reasons = append(reasons, human.List(p.Edited, 20)+", edited since the last build")
	}
	if len(reasons) == 0 {
		return nil
	}
	return fmt.Errorf("in %s, paper will not replace %s; move or delete each, or change the manifest's output folder",
		p.folder, strings.Join(reasons, ", or "))
}

// Write carries out a plan. It changes no file until all new ones are on the disk.
func (b *Build) Write(p *Plan) error {
	for _, name := range b.Names() {
		if b.isInput(p.path(name)) {
			return fmt.Errorf("will not write over %s, which is an input; rename that output", p.path(name))
		}
	}
	if err := p.Refusal(); err != nil {
		return err
	}
	if err := os.MkdirAll(p.folder, 0o777); err != nil {
		return output.Explain(p.folder, err)
	}
	var outputs, finalRecord output.Batch
	defer outputs.Discard()
	defer finalRecord.Discard()
	if err := b.prepare(p, &outputs, &finalRecord); err != nil {
		return err
	}
	if err := outputs.Commit(); err != nil {
		return err
	}
	for _, name := range p.Obsolete {
		if err := os.Remove(p.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot remove %s: %w; delete it yourself", p.path(name), errors.Unwrap(err))
		}
	}
	return finalRecord.Commit()
}

// prepare writes the stale files under temporary names. They are put in place one by one, so an interim record
// that lists both the old and the new content goes first. Wherever a build stops, the next knows each file as its own.
func (b *Build) prepare(p *Plan, outputs, finalRecord *output.Batch) error {
	if slices.Contains(p.Stale, RecordName) {
		interim, err := b.interimRecord(p)
		if err != nil {
			return err
		}
		if err := outputs.Add(p.path(RecordName), writing(interim)); err != nil {
			return err
		}
	}
	for _, f := range b.files {
		if !slices.Contains(p.Stale, f.name) {
			continue
		}
		batch := outputs
		if f.name == RecordName {
			batch = finalRecord
		}
		if err := batch.Add(p.path(f.name), writing(f.content)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Build) interimRecord(p *Plan) ([]byte, error) {
	interim := b.record
	interim.Replacing = p.own
	return interim.encode()
}

func writing(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}
