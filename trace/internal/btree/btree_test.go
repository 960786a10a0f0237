package btree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/testkit"
)

// database makes table t at page 2, with integers of every width, floats, long texts, deleted rows and an added column.
func database(t testing.TB, pageSize, reserved, rows, longest int) string {
	path := filepath.Join(t.TempDir(), "t.db")
	testkit.Edit(t, path, fmt.Sprint("PRAGMA page_size = ", pageSize), "PRAGMA user_version = 1")
	empty, err := os.ReadFile(path)
	testkit.Must(t, err)
	empty[20] = byte(reserved)
	binary.BigEndian.PutUint16(empty[105:], uint16(pageSize-reserved))
	testkit.Must(t, os.WriteFile(path, empty, 0o666))
	testkit.Edit(t, path, "CREATE TABLE t (id INTEGER PRIMARY KEY, a, b, c)", fmt.Sprintf(`
		WITH RECURSIVE n(i) AS (SELECT -5 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO t SELECT CASE WHEN i < %[1]d - 9 THEN i ELSE i * 1000000007 END, (1 << (abs(i) %% 63)) * (1 - 2 * (i & 1)) - i %% 2,
			substr(replace(hex(zeroblob(%d)), '00', 'x' || i), 1, CASE WHEN i %% 41 = 0 THEN abs(i) * 7919 %% %[2]d ELSE abs(i) %% 70 END),
			CASE i %% 4 WHEN 0 THEN NULL WHEN 1 THEN i / 7.0 WHEN 2 THEN 0 ELSE x'00ff' END FROM n`, rows, longest),
		"DELETE FROM t WHERE id % 11 = 3", "ALTER TABLE t ADD COLUMN d DEFAULT 42", "UPDATE t SET d = 1 WHERE id % 5 = 0")
	return path
}

var columns = []Column{{Position: 3}, {Position: RowID}, {Position: 1}, {Position: 2}, {Position: 4, Default: Value{Kind: Int, Int: 42}}, {Position: Absent}}

func scanAll(data []byte, root uint32) (rows []string, err error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	parts, err := f.Plan(root)
	scanner := f.NewScanner(columns)
	for i := 0; err == nil && i < len(parts); i++ {
		before := len(rows)
		err = scanner.Scan(parts[i], func([]Value) error { return nil }, func(row []Value) {
			var cells []any
			for _, v := range row {
				cells = append(cells, map[Kind]any{Null: nil, Int: v.Int, Float: math.Float64frombits(uint64(v.Int)), Bytes: string(v.Data)}[v.Kind])
			}
			rows = append(rows, fmt.Sprintf("%#v", cells))
		})
		if len(rows)-before > parts[i].MaxRows {
			panic("more rows than MaxRows")
		}
	}
	return rows, err
}

func TestScannerAgreesWithDriver(t *testing.T) {
	for _, layout := range [][2]int{{512, 0}, {512, 32}, {1024, 0}, {2048, 7}, {4096, 0}, {4096, 255}, {8192, 0}, {16384, 0}, {32768, 8}, {65536, 0}, {65536, 16}} {
		t.Run(fmt.Sprint(layout), func(t *testing.T) {
			t.Parallel()
			path := database(t, layout[0], layout[1], 600, 3*layout[0])
			db, err := sqlite.OpenImmutable(path)
			testkit.Must(t, err)
			defer db.Close()
			rows, err := db.Query("SELECT c, id, a, b, d, NULL FROM t")
			testkit.Must(t, err)
			defer rows.Close()
			var want []string
			for rows.Next() {
				cells := make([]any, 6)
				testkit.Must(t, rows.Scan(&cells[0], &cells[1], &cells[2], &cells[3], &cells[4], &cells[5]))
				if blob, ok := cells[0].([]byte); ok {
					cells[0] = string(blob)
				}
				want = append(want, fmt.Sprintf("%#v", cells))
			}
			data, err := os.ReadFile(path)
			testkit.Must(t, err)
			got, err := scanAll(data, 2)
			testkit.Must(t, err)
			if diff := cmp.Diff(want, got); diff != "" || len(want) < 500 || int(data[20]) != layout[1] {
				t.Fatalf("%d rows, %d reserved bytes:\n%.2000s", len(want), data[20], diff)
			}
		})
	}
}

func TestDamageIsAnError(t *testing.T) {
	sound, err := os.ReadFile(database(t, 512, 0, 100, 1500))
	testkit.Must(t, err)
	const root = 512
	leaf := 512 * (int(binary.BigEndian.Uint32(sound[root+8:])) - 1)
	for name, damage := range map[string]func(data []byte){
		"loop":          func(d []byte) { binary.BigEndian.PutUint32(d[root+8:], 2) },
		"missing page":  func(d []byte) { binary.BigEndian.PutUint32(d[root+8:], 1<<31) },
		"zeroed leaf":   func(d []byte) { clear(d[leaf : leaf+512]) },
		"emptied leaf":  func(d []byte) { clear(d[leaf+3 : leaf+5]) },
		"cell count":    func(d []byte) { d[leaf+3] = 0xff },
		"wild pointer":  func(d []byte) { d[leaf+8] = 0xff },
		"huge record":   func(d []byte) { copy(d[leaf+int(binary.BigEndian.Uint16(d[leaf+8:])):], "\xff\xff\xff\x7f") },
		"odd page size": func(d []byte) { d[17] = 3 },
	} {
		data := bytes.Clone(sound)
		damage(data)
		if _, err := scanAll(data, 2); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := scanAll(sound[:len(sound)-512], 2); !errors.Is(err, ErrTruncated) {
		t.Errorf("truncated: %v", err)
	}
}

func FuzzScan(f *testing.F) {
	for _, shape := range [][3]int{{0, 3, 20}, {0, 45, 1200}, {24, 90, 700}} {
		data, err := os.ReadFile(database(f, 512, shape[0], shape[1], shape[2]))
		testkit.Must(f, err)
		f.Add(data, uint32(2))
		f.Add(data, uint32(1))
	}
	f.Fuzz(func(t *testing.T, data []byte, root uint32) {
		rows, err := scanAll(data, root)
		if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrTruncated) {
			t.Fatalf("an error without a cause: %v", err)
		}
		if len(rows) > len(data) {
			t.Fatalf("%d rows from %d bytes", len(rows), len(data))
		}
	})
}
