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
	"github.com/nsysq/nsysq/internal/table"
)

// RecordName is the output that says how the others were made.
const RecordName = "record.json"

// recipe says how one output was made.
type recipe struct {
	File    string       `json:"file"`
	Macro   string       `json:"macro,omitempty"`
	Command string       `json:"command"`
	Inputs  []string     `json:"inputs"`
	Flags   []string     `json:"flags"`
	Steps   []stepRecord `json:"steps,omitempty"`
}

// stepRecord says what a step of one input is, and how many were left out as warm-up.
type stepRecord struct {
	Input    string `json:"input"`
	StartsAt string `json:"starts_at"`
	WarmUp   int    `json:"warm_up"`
}

// lastSteps are those of the result that was made last.
func (b *Build) lastSteps() []stepRecord {
	last := b.results[len(b.results)-1]
	var steps []stepRecord
	for _, use := range last.Loops {
		step := stepRecord{Input: use.Export, StartsAt: use.String()}
		if last.Skip.Given {
			step.WarmUp = use.Dropped
		}
		steps = append(steps, step)
	}
	return steps
}

// captureRecord has what one export says of its machine and settings, by the keys of `nsysq methods`.
type captureRecord struct {
	Input string            `json:"input"`
	Setup map[string]string `json:"setup"`
}

func captureRecords(captures *table.Table) []captureRecord {
	var records []captureRecord
	for _, row := range captures.Rows {
		if len(records) == 0 || records[len(records)-1].Input != row.Source() {
			records = append(records, captureRecord{Input: row.Source(), Setup: map[string]string{}})
		}
		if value := row.Get("value"); value != table.Null {
			records[len(records)-1].Setup[row.Get("key").Str] = value.Str
		}
	}
	return records
}

// definition is that of a column which an output shows.
type definition struct {
	Column  string `json:"column"`
	Meaning string `json:"meaning"`
}

type digest struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

type record struct {
	Version  int       `json:"version"`
	Nsysq    string    `json:"nsysq"`
	Inputs   []digest  `json:"inputs"`
	Outputs  []digest  `json:"outputs"`
	Recipes  []recipe  `json:"recipes"`
	Warnings diag.List `json:"warnings"`
	Notes    []string  `json:"notes"`
	// Captures is there if the manifest has [methods].
	Captures    []captureRecord `json:"captures,omitempty"`
	Definitions []definition    `json:"definitions,omitempty"`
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
	inputs, err := b.digestInputs()
	if err != nil {
		return fmt.Errorf("cannot record an input: %w", err)
	}
	// An empty list is written as one, and not as null.
	b.record = record{
		Version:     FormatVersion,
		Nsysq:       b.Environment.Version,
		Inputs:      inputs,
		Recipes:     b.recipes,
		Warnings:    append(diag.List{}, b.Warnings...),
		Notes:       b.Notes.Texts(),
		Captures:    b.captures,
		Definitions: b.definitions,
	}
	for i := range b.recipes {
		b.recipes[i].Flags = append([]string{}, b.recipes[i].Flags...)
	}
	for _, f := range b.files {
		b.record.Outputs = append(b.record.Outputs, digest{f.name, hashOf(f.content)})
	}
	content, err := b.record.encode()
	if err != nil {
		return err
	}
	return b.add(RecordName, content)
}

func (b *Build) digestInputs() ([]digest, error) {
	paths := slices.Clone(b.read)
	for _, path := range b.read {
		if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 { // it holds rows too
			paths = append(paths, path+"-wal")
		}
	}
	slices.Sort(paths)
	var digests []digest
	for _, path := range slices.Compact(paths) {
		sum, err := hashFile(path)
		if err != nil {
			return nil, err
		}
		digests = append(digests, digest{filepath.ToSlash(b.recordedPath(path)), sum})
	}
	return digests, nil
}

// recordedPath is the same wherever the paper's folder is. A path that the manifest spells out stays as it is.
func (b *Build) recordedPath(path string) string {
	relative, err := filepath.Rel(filepath.Dir(b.path), path)
	if err != nil || slices.Contains(slices.Collect(maps.Values(b.Captures)), path) {
		return path
	}
	return relative
}
