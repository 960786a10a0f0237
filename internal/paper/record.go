package paper

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nsysq/nsysq/internal/output"
	"github.com/nsysq/nsysq/internal/table"
)

// RecordName is the output that says how the others were made.
const RecordName = "record.json"

type recipe struct {
	File    string   `json:"file"`
	Macro   string   `json:"macro,omitempty"`
	Command string   `json:"command"`
	Inputs  []string `json:"inputs"`
	Flags   []string `json:"flags"`
}

type digest struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

type record struct {
	Version  int             `json:"version"`
	Nsysq    string          `json:"nsysq"`
	Inputs   []digest        `json:"inputs"`
	Outputs  []digest        `json:"outputs"`
	Recipes  []recipe        `json:"recipes"`
	Warnings []table.Warning `json:"warnings"`
	Notes    []string        `json:"notes"`
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func (b *Build) addRecord() error {
	r := record{Version: FormatVersion, Nsysq: b.Environment.Version, Recipes: b.recipes, Warnings: append([]table.Warning{}, b.Warnings...), Notes: append([]string{}, b.Notes...)}
	for _, path := range slices.Clone(b.read) {
		if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
			b.read = append(b.read, path+"-wal")
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(b.read))) {
		sum, err := hashFile(path)
		if err != nil {
			return fmt.Errorf("cannot record an input: %w", err)
		}
		if relative, err := filepath.Rel(filepath.Dir(b.path), path); err == nil && !slices.Contains(slices.Collect(maps.Values(b.Captures)), path) {
			path = relative
		}
		r.Inputs = append(r.Inputs, digest{filepath.ToSlash(path), sum})
	}
	for _, f := range b.files {
		r.Outputs = append(r.Outputs, digest{f.name, fmt.Sprintf("%x", sha256.Sum256(f.content))})
	}
	for i := range r.Recipes {
		r.Recipes[i].Flags = append([]string{}, r.Recipes[i].Flags...)
	}
	content, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return b.add(RecordName, append(content, '\n'))
}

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

// Stale lists the outputs whose files are missing or differ.
func (b *Build) Stale() (names []string) {
	for _, f := range b.files {
		if old, err := os.ReadFile(filepath.Join(b.Folder(), f.name)); err != nil || !bytes.Equal(old, f.content) {
			names = append(names, f.name)
		}
	}
	return names
}

// Write replaces the stale outputs, but none until all are on the disk.
func (b *Build) Write() error {
	if err := os.MkdirAll(b.Folder(), 0o777); err != nil {
		return output.Explain(b.Folder(), err)
	}
	var batch output.Batch
	defer batch.Discard()
	stale := b.Stale()
	for _, f := range b.files {
		path := filepath.Join(b.Folder(), f.name)
		if slices.ContainsFunc(append(b.read, b.path), func(read string) bool { return output.SameFile(read, path) }) {
			return fmt.Errorf("will not write over %s, which is an input; rename that output", path)
		}
		if !slices.Contains(stale, f.name) {
			continue
		}
		if err := batch.Add(path, func(w io.Writer) error { _, err := w.Write(f.content); return err }); err != nil {
			return err
		}
	}
	return batch.Commit()
}
