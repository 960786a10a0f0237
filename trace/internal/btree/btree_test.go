package btree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/testkit"
)

// firstTable is the root page of the first table made in a database.
const firstTable = 2

// sample describes a database whose table t has integers of every width, floats, long texts, sparse rowids,
// deleted rows and an added column.
type sample struct {
	pageSize    int
	reserved    int
	rows        int
	longestText int
}

const sampleRows = `
	WITH RECURSIVE n(i) AS (SELECT -5 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d)
	INSERT INTO t SELECT
		CASE WHEN i < %[1]d - 9 THEN i ELSE i * 1000000007 END,
		(1 << (abs(i) %% 63)) * (1 - 2 * (i & 1)) - i %% 2,
		substr(replace(hex(zeroblob(%[2]d)), '00', 'x' || i), 1,
			CASE WHEN i %% 41 = 0 THEN abs(i) * 7919 %% %[2]d ELSE abs(i) %% 70 END),
		CASE i %% 4 WHEN 0 THEN NULL WHEN 1 THEN i / 7.0 WHEN 2 THEN 0 ELSE x'00ff' END
	FROM n`

func (s sample) write(t testing.TB) (path string) {
	path = filepath.Join(t.TempDir(), "t.db")
	testkit.Edit(t, path, fmt.Sprint("PRAGMA page_size = ", s.pageSize), "PRAGMA user_version = 1")

	// No SQL reserves bytes, so the empty database is patched.
	const contentStartAt = fileHeaderSize + 5
	empty := contents(t, path)
	empty[reservedBytesAt] = byte(s.reserved)
	binary.BigEndian.PutUint16(empty[contentStartAt:], uint16(s.pageSize-s.reserved))
	testkit.Must(t, os.WriteFile(path, empty, 0o666))

	testkit.Edit(t, path,
		"CREATE TABLE t (id INTEGER PRIMARY KEY, a, b, c)",
		fmt.Sprintf(sampleRows, s.rows, s.longestText),
		"DELETE FROM t WHERE id % 11 = 3",
		"ALTER TABLE t ADD COLUMN d DEFAULT 42",
		"UPDATE t SET d = 1 WHERE id % 5 = 0")
	return path
}

func contents(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	return data
}

// sampleQuery and sampleColumns ask for the same.
const sampleQuery = "SELECT c, id, a, b, d, NULL FROM t"

var sampleColumns = []Column{
	{Position: 3},
	{Position: RowID},
	{Position: 1},
	{Position: 2},
	{Position: 4, Default: Value{Kind: Int, Int: 42}},
	{Position: Absent},
}

func mendNothing([]Value) error { return nil }

// describe writes a row as driverRows does.
func describe(row []Value) string {
	cells := make([]any, len(row))
	for i, v := range row {
		switch v.Kind {
		case Int:
			cells[i] = v.Int
		case Float:
			cells[i] = math.Float64frombits(uint64(v.Int))
		case Bytes:
			cells[i] = string(v.Data)
		}
	}
	return fmt.Sprintf("%#v", cells)
}

func scannerRows(data []byte, root uint32) (rows []string, err error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	parts, err := f.Plan(root)
	if err != nil {
		return nil, err
	}
	scanner := f.NewScanner(sampleColumns)
	for _, part := range parts {
		before := len(rows)
		err := scanner.Scan(part, mendNothing, func(row []Value) { rows = append(rows, describe(row)) })
		if len(rows)-before > part.MaxRows {
			return rows, errors.New("more rows than MaxRows")
		}
		if err != nil {
			return rows, err
		}
	}
	return rows, nil
}

func driverRows(t *testing.T, path string) (described []string) {
	db, err := sqlite.OpenImmutable(path)
	testkit.Must(t, err)
	defer db.Close()
	rows, err := db.Query(sampleQuery)
	testkit.Must(t, err)
	defer rows.Close()
	for rows.Next() {
		cells := make([]any, len(sampleColumns))
		testkit.Must(t, rows.Scan(&cells[0], &cells[1], &cells[2], &cells[3], &cells[4], &cells[5]))
		if blob, ok := cells[0].([]byte); ok {
			cells[0] = string(blob)
		}
		described = append(described, fmt.Sprintf("%#v", cells))
	}
	testkit.Must(t, rows.Err())
	return described
}

func TestScannerAgreesWithDriver(t *testing.T) {
	for _, s := range []sample{
		{pageSize: 512},
		{pageSize: 512, reserved: 32},
		{pageSize: 1024},
		{pageSize: 2048, reserved: 7},
		{pageSize: 4096},
		{pageSize: 4096, reserved: 255},
		{pageSize: 8192},
		{pageSize: 16384},
		{pageSize: 32768, reserved: 8},
		{pageSize: 65536},
		{pageSize: 65536, reserved: 16},
	} {
		t.Run(fmt.Sprintf("%d less %d", s.pageSize, s.reserved), func(t *testing.T) {
			t.Parallel()
			s.rows = 600
			s.longestText = 3 * s.pageSize
			path := s.write(t)
			data := contents(t, path)
			want := driverRows(t, path)
			if len(want) < 500 || int(data[reservedBytesAt]) != s.reserved {
				t.Fatalf("the sample has %d rows and %d reserved bytes", len(want), data[reservedBytesAt])
			}
			got, err := scannerRows(data, firstTable)
			testkit.Must(t, err)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%.2000s", diff)
			}
		})
	}
}

func TestDamageIsAnError(t *testing.T) {
	const pageSize = 512
	sound := contents(t, sample{pageSize: pageSize, rows: 100, longestText: 1500}.write(t))
	const lastChild = (firstTable-1)*pageSize + rightChildAt
	leaf := pageSize * (int(binary.BigEndian.Uint32(sound[lastChild:])) - 1)
	cellCount := leaf + cellCountAt
	firstPointer := leaf + leafHeaderSize
	lastPointer := firstPointer + pointerSize*(int(binary.BigEndian.Uint16(sound[cellCount:]))-1)
	lastCell := leaf + int(binary.BigEndian.Uint16(sound[lastPointer:]))
	const hugeRow = "\xff\xff\xff\x7f" + "\xff\xff\xff\xff\xff\x7f" // a size, and a rowid after all before it

	for want, damage := range map[string]func(d []byte){
		"is part of a loop":             func(d []byte) { binary.BigEndian.PutUint32(d[lastChild:], firstTable) },
		"does not exist":                func(d []byte) { binary.BigEndian.PutUint32(d[lastChild:], 1<<31) },
		"is not a table page":           func(d []byte) { clear(d[leaf : leaf+pageSize]) },
		"should hold rows and does not": func(d []byte) { clear(d[cellCount : cellCount+2]) },
		"claims more rows than fit":     func(d []byte) { d[cellCount] = 0xff },
		"has a row out of place":        func(d []byte) { d[firstPointer] = 0xff },
		"has rows larger than the file": func(d []byte) { copy(d[lastCell:], hugeRow) },
		"has an impossible header":      func(d []byte) { d[pageSizeAt+1] = 3 },
	} {
		data := bytes.Clone(sound)
		damage(data)
		_, err := scannerRows(data, firstTable)
		if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := scannerRows(sound[:len(sound)-pageSize], firstTable); !errors.Is(err, ErrTruncated) {
		t.Errorf("truncated: %v", err)
	}
}

func TestVarint(t *testing.T) {
	for _, c := range []struct {
		encoded string
		value   uint64
		size    int
	}{
		{"\x7f\x01", 127, 1},
		{"\x82\x2c", 2*128 + 44, 2},
		{strings.Repeat("\xff", 10), math.MaxUint64, 9},
		{"\x82", 0, 0},
		{"", 0, 0},
	} {
		if value, size := varint([]byte(c.encoded)); value != c.value || size != c.size {
			t.Errorf("%x is %d in %d bytes, want %d in %d", c.encoded, value, size, c.value, c.size)
		}
	}
}

// One scanner decodes all the records, so those with the same header share a layout.
func TestDecode(t *testing.T) {
	scanner := new(File).NewScanner([]Column{
		{Position: 0, Expect: Int},
		{Position: 2, Expect: Bytes, Default: Value{Kind: Bytes, Data: []byte("old")}},
	})
	for _, c := range []struct {
		record     string
		want       []any
		unexpected Kind
	}{
		{"\x04\x02\x00\x13\x01\x2cabc", []any{int64(300), "abc"}, 0},
		{"\x04\x02\x00\x13\xff\xfexyz", []any{int64(-2), "xyz"}, 0},
		{"\x04\x02\x00\x13\x01\x2cab", nil, 0}, // a known header, on too few bytes
		{"\x04\x02\x00\x13\x00\x07def", []any{int64(7), "def"}, 0},
		{"\x02\x09", []any{int64(1), "old"}, 0},
		{"\x04\x0f\x00\x08a", []any{"a", int64(0)}, Bytes | Int},
		{"\x02\x0a", nil, 0}, // a reserved type
		{"\x09\x00", nil, 0}, // a header longer than its record
	} {
		record := append(make([]byte, 0, len(c.record)+padding), c.record...)
		places := make([]place, 1)
		scanner.findLayouts(&node{data: record}, places)
		l := scanner.decode(record, &places[0])
		if (l == nil) != (c.want == nil) {
			t.Fatalf("%x decodes to %v, want %v", record, l, c.want)
		}
		if l != nil && (l.unexpected != c.unexpected || describe(l.row) != fmt.Sprintf("%#v", c.want)) {
			t.Errorf("%x reads %s with the unexpected kinds %d, want %v", record, describe(l.row), l.unexpected, c)
		}
	}
}

// A layout's offsets have 16 bits, and a text of 70,000 bytes pushes the next field beyond them.
func TestANumberFarIntoItsRecord(t *testing.T) {
	f, parts := generated(t, 3, "zeroblob(70000), 1000 + i")
	var numbers []int64
	scanner := f.NewScanner([]Column{{Position: 1, Expect: Int}})
	testkit.Must(t, scanner.Scan(parts[0], mendNothing, func(row []Value) { numbers = append(numbers, row[0].Int) }))
	testkit.Equal(t, []int64{1001, 1002, 1003}, numbers)
}

// Rows with one header share a layout's row, which must not keep what mend made of an earlier one.
func TestMendingLeavesLaterRowsAlone(t *testing.T) {
	f, parts := generated(t, 3, "i + 0.5")
	var kinds []Kind
	mend := func(row []Value) error {
		kinds = append(kinds, row[0].Kind)
		row[0] = Value{Kind: Int}
		return nil
	}
	testkit.Must(t, f.NewScanner([]Column{{Position: 0, Expect: Int}}).Scan(parts[0], mend, func([]Value) {}))
	testkit.Equal(t, []Kind{Float, Float, Float}, kinds)
}

// generated opens a database whose table has a row of the given values for each i from 1 to rows.
func generated(t testing.TB, rows int, values string) (*File, []Part) {
	path := filepath.Join(t.TempDir(), "t.db")
	testkit.Edit(t, path, fmt.Sprintf(`CREATE TABLE t AS
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT %s FROM n`, rows, values))
	data := contents(t, path)
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	testkit.Must(t, err)
	parts, err := f.Plan(firstTable)
	testkit.Must(t, err)
	return f, parts
}

// Two rows of 2,000 bytes fill a page of 4,096, so a part of 4 MiB has 2,048.
func TestPlanSizesParts(t *testing.T) {
	f, parts := generated(t, 4500, "zeroblob(2000)")
	var sizes []int
	for _, part := range parts {
		sizes = append(sizes, part.MaxRows)
	}
	if diff := cmp.Diff([]int{2048, 2048, 404}, sizes); diff != "" {
		t.Fatal(diff)
	}

	understated := parts[1]
	understated.MaxRows = 5
	visited := 0
	err := f.NewScanner(nil).Scan(understated, mendNothing, func([]Value) { visited++ })
	if !errors.Is(err, ErrDamaged) || visited != 4 {
		t.Errorf("with room for 5 rows, %d were visited: %v", visited, err)
	}
}

func FuzzScan(f *testing.F) {
	for _, s := range []sample{
		{pageSize: 512, rows: 3, longestText: 20},
		{pageSize: 512, rows: 45, longestText: 1200},
		{pageSize: 512, reserved: 24, rows: 90, longestText: 700},
	} {
		data := contents(f, s.write(f))
		f.Add(data, uint32(firstTable))
		f.Add(data, uint32(1))
	}
	f.Fuzz(func(t *testing.T, data []byte, root uint32) {
		rows, err := scannerRows(data, root)
		if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrTruncated) {
			t.Fatalf("an error without a cause: %v", err)
		}
		if len(rows) > len(data) {
			t.Fatalf("%d rows from %d bytes", len(rows), len(data))
		}
	})
}

// BenchmarkScan reads rows like those of NVTX ranges: times, a type, a thread and a short name.
func BenchmarkScan(b *testing.B) {
	f, parts := generated(b, 200_000, "i * 9000, i * 9000 + 700, 59, NULL, 1 << 48, 'range ' || (i % 500)")
	scanner := f.NewScanner([]Column{
		{Position: 0, Expect: Int},
		{Position: 1, Expect: Int},
		{Position: 2, Expect: Int},
		{Position: 4, Expect: Int},
		{Position: 5, Expect: Bytes},
	})
	b.SetBytes(f.Size())
	for b.Loop() {
		for _, part := range parts {
			testkit.Must(b, scanner.Scan(part, mendNothing, func([]Value) {}))
		}
	}
}
