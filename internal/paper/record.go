package paper

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nsysq/nsysq/internal/diag"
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
	Version  int           `json:"version"`
	Nsysq    string        `json:"nsysq"`
	Inputs   []digest      `json:"inputs"`
	Outputs  []digest      `json:"outputs"`
	Recipes  []recipe      `json:"recipes"`
	Warnings []diag.Remark `json:"warnings"`
	Notes    []string      `json:"notes"`
	// Replacing lists the outputs of the build before. Only the record of an unfinished build has it.
	Replacing []digest `json:"replacing,omitempty"`
}

func (r record) encode() ([]byte, error) {
	content, err := json.MarshalIndent(r, "", "  ")
	return append(content, '\n'), err
}

func hashOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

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
	r := record{Version: FormatVersion, Nsysq: b.Environment.Version, Recipes: b.recipes, Warnings: append([]diag.Remark{}, b.Warnings...), Notes: append([]string{}, b.Notes...)}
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
		r.Outputs = append(r.Outputs, digest{f.name, hashOf(f.content)})
	}
	for i := range r.Recipes {
		r.Recipes[i].Flags = append([]string{}, r.Recipes[i].Flags...)
	}
	b.record = r
	content, err := r.encode()
	if err != nil {
		return err
	}
	return b.add(RecordName, content)
}
