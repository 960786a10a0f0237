package parquetfile

import (
	"bytes"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/internal/testkit"
)

// record is a row of sample, as the library reads and writes it.
type record struct {
	Time  *int64   `parquet:"time,optional"`
	Share *float64 `parquet:"share,optional"`
	Name  *string  `parquet:"name,optional,dict"`
	Flag  *bool    `parquet:"flag,optional"`
	Never *string  `parquet:"never,optional"`
}

// recordAt has nulls at different strides, so that no two columns line up.
func recordAt(i int) (r record) {
	if i%3 != 0 {
		r.Time = new(int64(i) - 5)
	}
	if i%1000 < 900 {
		r.Share = new(float64(i) / 4)
	}
	if i%7 != 0 {
		r.Name = new([]string{"", "a", "a", "µ", strconv.Itoa(i / 100)}[i%5])
	}
	if i%11 != 0 {
		r.Flag = new(i%4 == 1)
	}
	return r
}

func cellOf[T any](value *T, cell func(T) table.Value) table.Value {
	if value == nil {
		return table.Null
	}
	return cell(*value)
}

func sample(rows int) ([]record, *table.Table) {
	records := make([]record, rows)
	for i := range records {
		records[i] = recordAt(i)
	}
	def := table.Define(table.Schema{Name: "sample"}, table.Fields(
		table.Col("time", "", table.Nanos, "", func(r *record) table.Value { return cellOf(r.Time, table.Int[int64]) }),
		table.Col("share", "", table.Percent, "", func(r *record) table.Value { return cellOf(r.Share, table.Float) }),
		table.Col("name", "", table.Text, "", func(r *record) table.Value { return cellOf(r.Name, table.Str) }),
		table.Col("flag", "", table.Flag, "", func(r *record) table.Value { return cellOf(r.Flag, table.Bool) }),
		table.Col("never", "", table.Text, "", func(*record) table.Value { return table.Null }),
	))
	return records, def.Of(records)
}

func TestTheLibraryReadsEveryCellBack(t *testing.T) {
	for _, rows := range []int{0, 1, 2, 65, rowsPerGroup, rowsPerGroup + 9, 2*rowsPerGroup + 9} {
		want, made := sample(rows)
		var file bytes.Buffer
		testkit.Must(t, Write(&file, made, nil))
		got, err := parquet.Read[record](bytes.NewReader(file.Bytes()), int64(file.Len()))
		testkit.Must(t, err)
		if len(got) != rows || rows > 0 && !reflect.DeepEqual(want, got) {
			t.Errorf("%d rows read back differently, as %d", rows, len(got))
		}
	}
}

func TestTheFooterHasBoundsAndMetadata(t *testing.T) {
	_, made := sample(9)
	var file bytes.Buffer
	testkit.Must(t, Write(&file, made, map[string]string{"key": "value"}))
	opened, err := parquet.OpenFile(bytes.NewReader(file.Bytes()), int64(file.Len()))
	testkit.Must(t, err)
	value, _ := opened.Lookup("key")
	testkit.Equal(t, "value", value)
	// Rows 0, 3 and 6 have no time, and the others run from 1 - 5 to 8 - 5.
	times := opened.RowGroups()[0].ColumnChunks()[0].(*parquet.FileColumnChunk)
	least, most, _ := times.Bounds()
	testkit.Equal(t, []int64{3, -4, 3}, []int64{times.NullCount(), least.Int64(), most.Int64()})
}

func BenchmarkWrite(b *testing.B) {
	_, made := sample(4 * rowsPerGroup)
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			testkit.Must(b, Write(io.Discard, made, nil))
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			writer := parquet.NewWriter(io.Discard, parquet.SchemaOf(record{}), parquet.Compression(&parquet.Snappy))
			rows := make([]parquet.Row, 256)
			for i, row := range made.Rows {
				at := i % len(rows)
				rows[at] = libraryRow(rows[at][:0], row.Cells)
				if at == len(rows)-1 {
					_, err := writer.WriteRows(rows)
					testkit.Must(b, err)
				}
			}
			testkit.Must(b, writer.Close())
		}
	})
}

// BenchmarkFill deals ready cells to 38 columns, three of them text, as the table of ranges has.
func BenchmarkFill(b *testing.B) {
	made := &table.Table{Len: rowsPerGroup}
	var row []table.Value
	for k := range 38 {
		if k < 3 {
			made.Columns = append(made.Columns, table.Column{Unit: table.Text})
			row = append(row, table.Str("forward"))
		} else {
			made.Columns = append(made.Columns, table.Column{Unit: table.Nanos})
			row = append(row, table.Int(k))
		}
	}
	made.Fill = func(_ int, cells []table.Value) { copy(cells, row) }
	g := newGroup(made)
	for b.Loop() {
		g.fill(made, 0, made.Len)
	}
}

func libraryRow(row parquet.Row, cells []table.Value) parquet.Row {
	for column, cell := range cells {
		switch cell.Kind {
		case table.IsNull:
			row = append(row, parquet.NullValue().Level(0, 0, column))
		case table.IsString:
			row = append(row, parquet.ByteArrayValue([]byte(cell.Str)).Level(0, 1, column))
		default: // the bits are the same for every other kind
			row = append(row, parquet.Int64Value(cell.Int).Level(0, 1, column))
		}
	}
	return row
}

func TestExtremes(t *testing.T) {
	for want, numbers := range map[[2]int64][]int64{
		{7, 7}:                         {7, 7},
		{-3, 9}:                        {2, 5, 1, 4, -3, 9, 0},
		{math.MinInt64, 0}:             {0, math.MinInt64, -5},
		{math.MinInt64, math.MaxInt64}: {math.MaxInt64, -1, math.MinInt64, 3},
	} {
		least, most := extremes(numbers)
		testkit.Equal(t, want, [2]int64{least, most})
	}
}

// BenchmarkExtremes sets it beside the library's two passes, on a column of durations.
func BenchmarkExtremes(b *testing.B) {
	numbers := make([]int64, rowsPerGroup)
	for i := range numbers {
		numbers[i] = int64(i * 7919 % 10_007)
	}
	plain := func(numbers []int64) (least, most int64) { return slices.Min(numbers), slices.Max(numbers) }
	for name, find := range map[string]func([]int64) (least, most int64){"plain": plain, "extremes": extremes} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				find(numbers)
			}
		})
	}
}
