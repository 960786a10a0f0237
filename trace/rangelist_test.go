package trace

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/testkit"
)

var packing = Options{Fold: cutCounters, PackRanges: true}

// 2^32 ns are 4,294,967.296 µs.
func TestRangesThatDifferInLowBitsShareAStem(t *testing.T) {
	path := testkit.Export(t, `
		range "mm, seq = 1" 4294970 4294971
		range relu 4294972 4294973
		range "mm, seq = 2" 4294974 4294975
		range mm 8589930 8589935`)
	loaded, err := Read(t.Context(), path, packing)
	testkit.Must(t, err)
	same(t, 0, len(loaded.Ranges))
	list := loaded.RangeList()
	same(t, []Range{
		{Start: 1 << 32, End: 1 << 32},
		{Start: 1 << 32, End: 1 << 32, Label: 1},
		{Start: 1 << 32, End: 2 << 32},
	}, list.Stems())
	same(t, packedRange{start: 6704, end: 7704, stem: 0}, list.packed[2])
	same(t, Range{Start: 8_589_930_000, End: 8_589_935_000}, list.At(3))
}

func TestSelectClipsAndLeavesTheOldListAsItIs(t *testing.T) {
	const second = 1_000_000_000
	path := testkit.Export(t, "range a 1000000 9000000\nrange b 2000000 3000000\nrange a 6000000 7000000")
	for _, options := range []Options{{}, packing} {
		loaded, err := Read(t.Context(), path, options)
		testkit.Must(t, err)
		all := loaded.RangeList()
		before := slices.Clone(all.Slice())
		kept := all.Select(func(index int, r *Range) bool {
			r.Start = max(r.Start, 5*second) // the first then needs another stem
			return index != 1
		})
		same(t, []Range{{Start: 5 * second, End: 9 * second}, {Start: 6 * second, End: 7 * second}}, kept.Slice())
		same(t, options.PackRanges, kept.packed != nil)
		same(t, before, all.Slice())
		same(t, 0, all.Select(func(int, *Range) bool { return false }).Len())
	}
}

func TestRangesAreNotPackedWithoutAFoldOrInAWindow(t *testing.T) {
	path := testkit.Export(t, "range a 1 2\nkernel 1 2")
	for _, options := range []Options{
		{PackRanges: true},
		{PackRanges: true, Fold: cutCounters, Window: &Window{To: 5000}},
	} {
		loaded, err := Read(t.Context(), path, options)
		testkit.Must(t, err)
		same(t, []Range{{Start: 1000, End: 2000}}, loaded.Ranges)
		same(t, loaded.Ranges, loaded.RangeList().Slice())
	}
}

// The rows are out of order, and some have a payload or belong to MPI. In every other trace, some have no end.
func TestPackingChangesNothingElse(t *testing.T) {
	clocks := []string{
		"%s",
		"%s * 50000 - 20000000000",    // from -20 s to 30 s
		"%s + 1700000000000000000",    // dates
		"%s + (1 << 32) - 1 - 500000", // across a change of stem
	}
	for seed := range uint64(24) {
		lines := append(testkit.Tangled(seed), "domain 1 MPI", "range MPI_Send 40 90 domain=1")
		path := testkit.Export(t, strings.Join(lines, "\n"))
		clock := clocks[seed/2%4]
		testkit.Edit(t, path,
			fmt.Sprintf(`UPDATE NVTX_EVENTS SET start = `+clock+`, "end" = `+clock, "start", `"end"`),
			`UPDATE NVTX_EVENTS SET int64Value = rowid WHERE rowid % 5 = 0`)
		if seed%2 == 1 {
			testkit.Edit(t, path, `UPDATE NVTX_EVENTS SET "end" = NULL WHERE rowid % 7 = 3`)
		}
		options := Options{Parts: everything.Parts, Fold: cutCounters}
		want, err := Read(t.Context(), path, options)
		testkit.Must(t, err)
		options.PackRanges = true
		got, err := Read(t.Context(), path, options)
		testkit.Must(t, err)
		testkit.Must(t, got.Check())

		same(t, len(want.Ranges), len(got.PackedRanges.packed))
		got.Ranges = got.RangeList().Slice()
		got.PackedRanges = nil
		same(t, want, got)
	}
}

// BenchmarkPackRanges shows what packing costs in time, and saves in bytes, on 100,000 ranges.
func BenchmarkPackRanges(b *testing.B) {
	path := filepath.Join(b.TempDir(), "training.sqlite")
	testkit.Must(b, fixtures.Training{Steps: 1750, Operators: true}.Write(path))
	for name, options := range map[string]Options{"plain": {Fold: cutCounters}, "packed": packing} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := Read(b.Context(), path, options)
				testkit.Must(b, err)
			}
		})
	}
}
