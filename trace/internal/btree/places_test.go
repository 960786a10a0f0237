package btree

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

// Around each of these rowids, a varint's last byte carries, or the varint grows by a byte.
func TestRowIDsAreRightWhereTheirEncodingChanges(t *testing.T) {
	statements := []string{"CREATE TABLE t (id INTEGER PRIMARY KEY, copy, text)"}
	var want []int64
	for _, edge := range []int64{0, 1 << 7, 2 << 7, 1 << 14, 1 << 21, 1 << 28, 1 << 49, 1 << 56} {
		for _, offset := range []int64{-3, -2, -1, 0, 1, 2, 4, 5, 6, 7} {
			length := 3
			if offset == 6 {
				length = 200 // so that its size takes two bytes
			}
			statements = append(statements, fmt.Sprintf("INSERT INTO t VALUES (%d, %[1]d, zeroblob(%d))", edge+offset, length))
			want = append(want, edge+offset, edge+offset, int64(length))
		}
	}
	path := filepath.Join(t.TempDir(), "t.db")
	testkit.Edit(t, path, statements...)
	data := contents(t, path)
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	testkit.Must(t, err)
	parts, err := f.Plan(firstTable)
	testkit.Must(t, err)

	var got []int64
	scanner := f.NewScanner([]Column{{Position: RowID}, {Position: 1}, {Position: 2}})
	testkit.Must(t, scanner.Scan(parts[0], mendNothing, func(row []Value) {
		got = append(got, row[0].Int, row[1].Int, int64(len(row[2].Data)))
	}))
	testkit.Equal(t, want, got)
}

func TestAFollowerLiesAmongThePagesCells(t *testing.T) {
	// Each cell has the size 2, a rowid, and a record of one NULL. Row 0 has rowid 7, and the cells begin at 8.
	page := make([]byte, 24, 24+padding)
	copy(page[4:], "\x02\x08\x02\x00")
	copy(page[12:], "\x02\x08\x02\x00"+"\x02\x07\x02\x00")
	copy(page[:32][28:], "\x02\x08\x02\x00") // as if on the next page
	for pointer, want := range map[byte]int{4: 0, 12: 1, 28: 0} {
		leaf := node{data: page, pointers: []byte{0, 16, 0, pointer}, content: 8}
		places := []place{{id: 7}, {}}
		testkit.Equal(t, want, leaf.followers(places, 0, page[17:18]))
	}
}
