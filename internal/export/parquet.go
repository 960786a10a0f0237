package export

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/export/parquetfile"
	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// ParquetVersion is the format version of the Parquet files. Columns may be added without changing it.
const ParquetVersion = 1

// The keys of each file's metadata.
const (
	versionKey   = "nsysq.format_version"
	warningsKey  = "nsysq.warnings"
	selectionKey = "nsysq.selection"
)

const (
	totalsTable  = "range_totals"
	largestTable = "ranges"
)

// VersionColumn ends every Parquet table.
var VersionColumn = table.Column{Name: "format_version", Unit: table.ID, Doc: "The version of this layout."}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// FileName is a source's file in each table's folder. A hash of its whole path tells apart
// two nodes' report.sqlite. Spark skips names that begin with "_" or ".", so none does.
func FileName(identity string) string {
	stem := strings.TrimSuffix(filepath.Base(identity), ".sqlite")
	stem = strings.Trim(unsafeInName.ReplaceAllString(stem, "_"), "_-")
	const longestStem = 100
	stem = cmp.Or(stem[:min(len(stem), longestStem)], "export")
	return fmt.Sprintf("%s-%.6x.parquet", stem, sha256.Sum256([]byte(identity)))
}

// Add writes a capture's tables, each into its own folder, and returns its warnings.
// No file appears until all are written.
func (d *Dataset) Add(source, fileName string, c *session.Capture) (diag.List, error) {
	byName, err := answer.Ask(c, answer.Ranges{})
	if err != nil {
		return nil, err
	}
	warnings, err := json.Marshal(append(diag.List{}, byName.Warnings...))
	if err != nil {
		return nil, err
	}
	totals := byName.MainTable()
	totals.Name = totalsTable
	makers := []func(*model.Model) *table.Table{func(*model.Model) *table.Table { return totals }}
	// Ranges mostly have by far the most cells. Begun last, they would leave all cores but one idle at the end.
	for _, events := range answer.EventTables {
		if events.Schema.Name == largestTable {
			makers = slices.Insert(makers, 0, events.Make)
		} else {
			makers = append(makers, events.Make)
		}
	}

	var batch output.Batch
	defer batch.Discard()
	failures := make([]error, len(makers))
	paths := make([]string, len(makers))
	parallel.Each(len(makers), func(i int) {
		t := makers[i](c.Model)
		paths[i] = filepath.Join(d.folder, t.Name, fileName)
		write := func(w io.Writer) error { return d.writeTable(w, t, source, string(warnings)) }
		failures[i] = addInFolder(&batch, paths[i], write)
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return byName.Warnings, d.commit(source, paths, batch.Commit)
}

// addInFolder makes a file's folder first.
func addInFolder(batch *output.Batch, path string, write func(io.Writer) error) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return output.Explain(folder, err)
	}
	return batch.Add(path, write)
}

// writeTable puts the source before a table's own columns, and the version after them.
func (d *Dataset) writeTable(w io.Writer, t *table.Table, source, warnings string) error {
	whole := &table.Table{Schema: t.Schema, Len: t.Len}
	whole.Columns = slices.Concat([]table.Column{table.Source}, t.Columns, []table.Column{VersionColumn})
	last := len(whole.Columns) - 1
	whole.Fill = func(i int, cells []table.Value) {
		cells[0] = table.Str(source)
		t.Fill(i, cells[1:last])
		cells[last] = table.Int(ParquetVersion)
	}
	return parquetfile.Write(w, whole, map[string]string{
		versionKey:   strconv.Itoa(ParquetVersion),
		warningsKey:  warnings,
		selectionKey: d.selection,
	})
}
