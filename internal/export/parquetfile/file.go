// Package parquetfile writes a table as a Parquet file.
//
// The library gives the schema and the encodings, and this package lays the pages out. The library's own writer wraps
// and copies each cell several times, and a large export has hundreds of millions; see BenchmarkWrite. A file is:
//
//	"PAR1"   row group   row group   …   footer   the footer's length   "PAR1"
//
// A row group has a chunk for each column. Here a chunk is one page of values, after a dictionary's page if it is text.
package parquetfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/table"
)

const (
	magic = "PAR1"
	// rowsPerGroup makes a page of numbers a megabyte, the usual size.
	rowsPerGroup = 1 << 17
)

// file is one that is being written.
type file struct {
	w      io.Writer
	size   int64
	footer *format.FileMetaData
	// page and packed are reused for every page.
	page, packed []byte
}

// Write writes a table, of which any cell may be null, with some metadata.
func Write(w io.Writer, t *table.Table, metadata map[string]string) error {
	footer, err := emptyFooter(t, metadata)
	if err != nil {
		return err
	}
	f := &file{w: w, footer: footer}
	if err := f.write([]byte(magic)); err != nil {
		return err
	}
	// One group is filled while the one before it is written.
	filling := newGroup(t)
	full := newGroup(t)
	for first := 0; first < t.Len+rowsPerGroup; first += rowsPerGroup {
		parallel.Do(
			func() { filling.fill(t, first, min(first+rowsPerGroup, t.Len)) },
			func() { err = f.writeGroup(full) },
		)
		if err != nil {
			return err
		}
		filling, full = full, filling
	}
	return f.writeFooter()
}

// emptyFooter is that of a file without rows, as the library writes it.
func emptyFooter(t *table.Table, metadata map[string]string) (*format.FileMetaData, error) {
	var empty bytes.Buffer
	writer := parquet.NewWriter(&empty, schemaOf(t))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		writer.SetKeyValueMetadata(key, metadata[key])
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	opened, err := parquet.OpenFile(bytes.NewReader(empty.Bytes()), int64(empty.Len()))
	if err != nil {
		return nil, err
	}
	return opened.Metadata(), nil
}

// schemaOf goes through a struct type because the library's own groups sort their columns by name.
func schemaOf(t *table.Table) *parquet.Schema {
	goTypes := map[format.Type]reflect.Type{
		format.ByteArray: reflect.TypeFor[*string](),
		format.Boolean:   reflect.TypeFor[*bool](),
		format.Double:    reflect.TypeFor[*float64](),
		format.Int64:     reflect.TypeFor[*int64](),
	}
	var fields []reflect.StructField
	for i, c := range t.Columns {
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("F", i),
			Type: goTypes[typeOf(c.Unit)],
			Tag:  reflect.StructTag(`parquet:"` + c.Name + `,optional"`),
		})
	}
	row := reflect.New(reflect.StructOf(fields)).Interface()
	return parquet.NewSchema(t.Name, parquet.SchemaOf(row))
}

func typeOf(unit table.Unit) format.Type {
	switch unit {
	case table.Text:
		return format.ByteArray
	case table.Flag:
		return format.Boolean
	case table.Percent, table.Ratio, table.Number:
		return format.Double
	}
	return format.Int64
}

func (f *file) write(parts ...[]byte) error {
	for _, part := range parts {
		if _, err := f.w.Write(part); err != nil {
			return err
		}
		f.size += int64(len(part))
	}
	return nil
}

func (f *file) writeGroup(g *group) error {
	if g.rows == 0 {
		return nil
	}
	written := format.RowGroup{NumRows: int64(g.rows), FileOffset: f.size, Ordinal: int16(len(f.footer.RowGroups))}
	for k := range g.columns {
		chunk, err := f.writeChunk(&g.columns[k], g.rows)
		if err != nil {
			return err
		}
		written.Columns = append(written.Columns, format.ColumnChunk{MetaData: chunk})
		written.TotalByteSize += chunk.TotalUncompressedSize
		written.TotalCompressedSize += chunk.TotalCompressedSize
	}
	f.footer.RowGroups = append(f.footer.RowGroups, written)
	f.footer.NumRows += written.NumRows
	return nil
}

func (f *file) writeFooter() error {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), f.footer)
	if err != nil {
		return err
	}
	return f.write(footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}
