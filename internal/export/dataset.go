package export

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
)

// Dataset is a folder of Parquet tables, to which one run adds exports under one selection.
// Add is safe for concurrent use.
type Dataset struct {
	folder    string
	selection string // as the metadata holds it

	lock    sync.Mutex
	written map[string]bool // by file name
	// replaced lists, by the selection that they had, the sources whose files had another one.
	replaced map[string][]string
}

// unrecorded stands for the selection of a file without that key. A recorded one is a JSON list, and never empty.
const unrecorded = ""

// mostCompared bounds how many other exports' files are opened. Without it, a job of n tasks that write into one
// folder would open n² files.
const mostCompared = 256

// NewDataset takes the flags that change the rows, a word each.
func NewDataset(folder string, flags []string) *Dataset {
	selection, _ := json.Marshal(append([]string{}, flags...)) // strings always encode
	return &Dataset{
		folder:    folder,
		selection: string(selection),
		written:   map[string]bool{},
		replaced:  map[string][]string{},
	}
}

// otherSelection reads a file's selection, and reports whether it may be another than the dataset's.
// A file that is absent, or no table of nsysq, has none.
func (d *Dataset) otherSelection(path string) (selection string, differs bool) {
	// Opening a pipe would wait for a writer.
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	stat, err := file.Stat() // another writer may have replaced the file meanwhile
	if err != nil {
		return "", false
	}
	footer, err := parquet.OpenFile(file, stat.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return "", false
	}
	_, isOurs := footer.Lookup(versionKey)
	selection, _ = footer.Lookup(selectionKey)
	return selection, isOurs && selection != d.selection
}

// commit puts a source's files in place, and notes the selection of those that were there.
func (d *Dataset) commit(source string, paths []string, putInPlace func() error) error {
	var earlier string
	var differs bool
	for i := 0; i < len(paths) && !differs; i++ {
		earlier, differs = d.otherSelection(paths[i])
	}
	if err := putInPlace(); err != nil {
		return err
	}
	d.lock.Lock()
	defer d.lock.Unlock()
	d.written[filepath.Base(paths[0])] = true
	if differs {
		d.replaced[earlier] = append(d.replaced[earlier], source)
	}
	return nil
}

// Warnings say where the selection differs from that of the files that were replaced, or of the others in the folder.
// It is called after all writing, so that of two processes that write at once, at least one sees the other's files.
func (d *Dataset) Warnings() diag.List {
	var warnings diag.List
	warn := func(format string, args ...any) { warnings.Addf(diag.DifferentSelection, format, args...) }
	if len(d.written) == 0 {
		return nil
	}
	for _, earlier := range slices.Sorted(maps.Keys(d.replaced)) {
		sources := human.List(slices.Sorted(slices.Values(d.replaced[earlier])), 3)
		warn("The tables of %s, made with %s, were replaced by ones made with %s. Give each selection its own folder.",
			sources, describeSelection(earlier), describeSelection(d.selection))
	}

	others := d.otherFiles()
	compared := spread(others, mostCompared)
	counts := map[string]int{}
	for _, path := range compared {
		if selection, differs := d.otherSelection(path); differs {
			counts[selection]++
		}
	}
	var groups []string
	for _, selection := range slices.Sorted(maps.Keys(counts)) {
		count := human.Plural(counts[selection], "other export")
		if len(compared) < len(others) {
			count = "at least " + count
		}
		groups = append(groups, count+" made with "+describeSelection(selection))
	}
	if len(groups) > 0 {
		warn("These tables were made with %s, and %s also holds %s. A query over the folder reads them all; "+
			"export them again with the same flags, or give each selection its own folder.",
			describeSelection(d.selection), d.folder, human.List(groups, 3))
	}
	return warnings
}

// otherFiles lists a file for each export that this run did not write: that of the smallest table.
func (d *Dataset) otherFiles() (paths []string) {
	folder := filepath.Join(d.folder, totalsTable)
	entries, _ := os.ReadDir(folder) // the tables are written, and a folder that cannot be listed does not undo that
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".parquet" && !d.written[entry.Name()] {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// spread picks at most that many paths, evenly from all.
func spread(paths []string, most int) []string {
	picked := make([]string, min(len(paths), most))
	for i := range picked {
		picked[i] = paths[i*len(paths)/len(picked)]
	}
	return picked
}

// describeSelection gives words that follow "made with".
func describeSelection(selection string) string {
	var flags []string
	switch {
	case selection == unrecorded:
		return "an earlier nsysq that did not record its selection (it may be the same)"
	case json.Unmarshal([]byte(selection), &flags) != nil:
		return selection
	case len(flags) == 0:
		return "no selection"
	}
	return strings.Join(flags, " ")
}
