package export

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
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

const totalsTable = "range_totals"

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
	for _, events := range answer.EventTables {
		makers = append(makers, events.Make)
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

// parquetSchema goes through a struct type because the library's own groups sort their columns by name.
func parquetSchema(name string, columns []table.Column) *parquet.Schema {
	var fields []reflect.StructField
	for i, c := range columns {
		options := "optional"
		if c.Unit == table.Text {
			options += ",dict"
		}
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("F", i),
			Type: goType(c.Unit),
			Tag:  reflect.StructTag(`parquet:"` + c.Name + "," + options + `"`),
		})
	}
	row := reflect.New(reflect.StructOf(fields)).Interface()
	return parquet.NewSchema(name, parquet.SchemaOf(row))
}

// goType is a pointer, since any cell may be null.
func goType(unit table.Unit) reflect.Type {
	switch unit {
	case table.Text:
		return reflect.TypeFor[*string]()
	case table.Flag:
		return reflect.TypeFor[*bool]()
	case table.Percent, table.Ratio, table.Number:
		return reflect.TypeFor[*float64]()
	}
	return reflect.TypeFor[*int64]()
}

// writeTable puts the source before a table's own columns, and the version after them.
func (d *Dataset) writeTable(w io.Writer, t *table.Table, source, warnings string) error {
	const rowsPerGroup, rowsPerWrite = 1 << 18, 256
	columns := slices.Concat([]table.Column{table.Source}, t.Columns, []table.Column{VersionColumn})
	writer := parquet.NewWriter(w,
		parquetSchema(t.Name, columns),
		parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(rowsPerGroup),
		parquet.KeyValueMetadata(versionKey, strconv.Itoa(ParquetVersion)),
		parquet.KeyValueMetadata(warningsKey, warnings),
		parquet.KeyValueMetadata(selectionKey, d.selection),
	)
	cells := make([]table.Value, len(columns))
	last := len(cells) - 1
	cells[0] = table.Str(source)
	cells[last] = table.Int(ParquetVersion)
	rows := make([]parquet.Row, rowsPerWrite)
	for first := 0; first < t.Len; first += rowsPerWrite {
		rows = rows[:min(rowsPerWrite, t.Len-first)]
		for i := range rows {
			t.Fill(first+i, cells[1:last])
			rows[i] = appendCells(rows[i][:0], cells)
		}
		if _, err := writer.WriteRows(rows); err != nil {
			return err
		}
	}
	return writer.Close()
}

func appendCells(row parquet.Row, cells []table.Value) parquet.Row {
	for column, cell := range cells {
		// Parquet's levels: nothing repeats, and a value that is there is defined one deep.
		defined := 1
		if cell.Kind == table.IsNull {
			defined = 0
		}
		row = append(row, parquetValue(cell).Level(0, defined, column))
	}
	return row
}

func parquetValue(v table.Value) parquet.Value {
	switch v.Kind {
	case table.IsInt:
		return parquet.Int64Value(v.Int)
	case table.IsFloat:
		return parquet.DoubleValue(v.Number())
	case table.IsBool:
		return parquet.BooleanValue(v.Int != 0)
	case table.IsString: // readers refuse a whole file for one invalid string
		return parquet.ByteArrayValue([]byte(strings.ToValidUTF8(v.Str, "\ufffd")))
	}
	return parquet.NullValue()
}
