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

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/output"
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
	return fmt.Sprintf("%s-%.6x.parquet", cmp.Or(stem[:min(len(stem), 100)], "export"), sha256.Sum256([]byte(identity)))
}

// Add writes a capture's tables, each into its own folder. No file appears until all are written.
func (d *Dataset) Add(source, fileName string, c *command.Capture) ([]diag.Remark, error) {
	totals, err := command.Find("ranges").Ask(c)
	if err != nil {
		return nil, err
	}
	warnings, err := json.Marshal(append([]diag.Remark{}, totals.Warnings...))
	if err != nil {
		return nil, err
	}
	totals.Table("ranges").Name = totalsTable
	makers := []func(*command.Capture) *table.Table{
		func(*command.Capture) *table.Table { return totals.Table(totalsTable) },
	}
	for _, events := range command.EventTables {
		makers = append(makers, events.Make)
	}
	var batch output.Batch
	defer batch.Discard()
	failures := make([]error, len(makers))
	paths := make([]string, len(makers))
	parallel.Each(len(makers), func(i int) {
		t := makers[i](c)
		path := filepath.Join(d.folder, t.Name, fileName)
		paths[i] = path
		if failures[i] = output.Explain(filepath.Dir(path), os.MkdirAll(filepath.Dir(path), 0o777)); failures[i] == nil {
			failures[i] = batch.Add(path, func(w io.Writer) error {
				return d.writeTable(w, t, source, string(warnings))
			})
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return totals.Warnings, d.commit(source, paths, batch.Commit)
}

// parquetSchema goes through a struct type because the library's own groups sort their columns by name.
func parquetSchema(name string, columns []table.Column) *parquet.Schema {
	var fields []reflect.StructField
	for i, c := range columns {
		kind, options := reflect.TypeFor[*int64](), ",optional"
		switch c.Unit {
		case table.Text:
			kind, options = reflect.TypeFor[*string](), ",optional,dict"
		case table.Flag:
			kind = reflect.TypeFor[*bool]()
		case table.Percent, table.Ratio, table.Number:
			kind = reflect.TypeFor[*float64]()
		}
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: kind, Tag: reflect.StructTag(`parquet:"` + c.Name + options + `"`)})
	}
	return parquet.NewSchema(name, parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface()))
}

func (d *Dataset) writeTable(w io.Writer, t *table.Table, source, warnings string) error {
	const rowsPerGroup, rowsPerWrite = 1 << 18, 256
	columns := slices.Concat([]table.Column{table.Source}, t.Columns, []table.Column{VersionColumn})
	writer := parquet.NewWriter(w, parquetSchema(t.Name, columns), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowsPerGroup),
		parquet.KeyValueMetadata(versionKey, strconv.Itoa(ParquetVersion)),
		parquet.KeyValueMetadata(warningsKey, warnings),
		parquet.KeyValueMetadata(selectionKey, d.selection))
	cells := make([]table.Value, len(columns))
	cells[0], cells[len(cells)-1] = table.Str(source), table.Int(ParquetVersion)
	rows := make([]parquet.Row, rowsPerWrite)
	for first := 0; first < t.Len; first += rowsPerWrite {
		rows = rows[:min(rowsPerWrite, t.Len-first)]
		for i := range rows {
			t.Fill(first+i, cells[1:len(cells)-1])
			rows[i] = rows[i][:0]
			for k, v := range cells {
				rows[i] = append(rows[i], parquetValue(v).Level(0, min(int(v.Kind), 1), k))
			}
		}
		if _, err := writer.WriteRows(rows); err != nil {
			return err
		}
	}
	return writer.Close()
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
