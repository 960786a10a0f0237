package table

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestGetIsLoudAboutAMissingColumn(t *testing.T) {
	defer func() {
		if got := recover(); got != `table items has no column "cost"` {
			t.Errorf("recovered %v", got)
		}
	}()
	items(item{}).Row(0).Get("cost")
}

func TestRowsOfAPlainTableHaveNoSourceOrDepth(t *testing.T) {
	row := items(item{"a", 5, 3}).Row(0)
	if row.GetIfAny("cost_ns") != Int(5) || row.GetIfAny("cost") != Null {
		t.Errorf("GetIfAny gives %v and %v", row.GetIfAny("cost_ns"), row.GetIfAny("cost"))
	}
	if row.Source() != "" || row.Depth() != 0 {
		t.Errorf("source %q, depth %d", row.Source(), row.Depth())
	}
}

func TestFindTakesWhatUsersType(t *testing.T) {
	schema := Schema{Columns: []Column{{Name: "busy_ns"}, {Name: "busy_pct"}, {Name: "cpu_only_ns", FormerName: "cpu"}}}
	for typed, want := range map[string]int{"busy": 0, " BUSY_PCT": 1, "cpu-only": 2, "cpu": 2, "idle": -1} {
		got, err := schema.Find(typed)
		if got != want || (err != nil) != (want < 0) {
			t.Errorf("Find(%q) = %d, %v; want %d", typed, got, err, want)
		}
	}
}

func TestWhatIsNoNumberIsNull(t *testing.T) {
	tests := []struct{ got, want Value }{
		{Float(math.NaN()), Null},
		{Float(math.Inf(1)), Null},
		{Round(1e19), Null},
		{Round(-2.5), Int(-3)},
		{Share(1, 0), Null},
		{Share(1, 4), Float(25)},
	}
	for i, test := range tests {
		if test.got != test.want {
			t.Errorf("case %d: got %v, want %v", i, test.got, test.want)
		}
	}
}

func TestRowsAheadGivesEveryRowInOrderUntilItIsStopped(t *testing.T) {
	const batch = cellsAhead / 2
	for _, length := range []int{0, batch, batch + 1, 3 * batch} {
		squares := &Table{Schema: Schema{Columns: make([]Column, 2)}, Len: length}
		squares.Fill = func(i int, cells []Value) { copy(cells, []Value{Int(int64(i)), Int(int64(i * i))}) }
		const stop = 2*batch + 500
		seen := 0
		for i, row := range squares.RowsAhead {
			if i != seen || row.Cells[0].Int != int64(i) || row.Cells[1].Int != int64(i*i) {
				t.Fatalf("row %d of %d came as %d: %v", seen, length, i, row.Cells)
			}
			seen++
			if seen == stop {
				break
			}
		}
		if seen != min(length, stop) {
			t.Errorf("%d of %d rows came", seen, length)
		}
	}
}

// BenchmarkRows has rows that take as long to compute as to use.
func BenchmarkRows(b *testing.B) {
	work := func(i int) Value { return Str(fmt.Sprint(i, float64(i)/7)) }
	slow := &Table{Schema: Schema{Columns: make([]Column, 1)}, Len: 8 * cellsAhead}
	slow.Fill = func(i int, cells []Value) { cells[0] = work(i) }
	for name, rows := range map[string]iter.Seq2[int, Row]{"plain": slow.Rows, "ahead": slow.RowsAhead} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for i := range rows {
					work(i)
				}
			}
		})
	}
}

// BenchmarkScatteredTexts has its names in another order than they were made in, as a sorted table does.
func BenchmarkScatteredTexts(b *testing.B) {
	names := make([]string, 1<<22)
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(names)) {
		names[i] = fmt.Sprint("aten::empty, op_id = ", i)
	}
	sorted := &Table{Schema: Schema{Columns: make([]Column, 1)}, Len: len(names)}
	sorted.Fill = func(i int, cells []Value) { cells[0] = Str(names[i]) }
	var line []byte
	for b.Loop() {
		for _, row := range sorted.RowsAhead {
			line = strconv.AppendQuote(line[:0], row.Cells[0].Str)
		}
	}
}
