package model_test

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

// sideBySide has ranges from 0 to 5, from 10 to 15, and so on.
func sideBySide(count int) *trace.Trace {
	t := &trace.Trace{Threads: make([]trace.Thread, 1)}
	for i := range int64(count) {
		t.Ranges = append(t.Ranges, trace.NewRange(10*i, 10*i+5, 0, 0))
	}
	return t
}

// The cores share the ranges in parts of 65,536.
func TestNestingIsFoundAnywhereAmongManyRanges(t *testing.T) {
	const count = 140_000
	for _, outermost := range []int{0, 65_534, 65_535, 65_536, count - 3} {
		loaded := sideBySide(count)
		innermost := loaded.Ranges[outermost+2]
		loaded.Ranges[outermost].End = innermost.End
		loaded.Ranges[outermost+1].End = innermost.End
		testkit.Equal(t, []bool{true, false}, []bool{model.DeeperThan(loaded, 2), model.DeeperThan(loaded, 3)})
	}
}

func BenchmarkDeeperThan(b *testing.B) {
	loaded := sideBySide(1 << 22)
	for b.Loop() {
		model.DeeperThan(loaded, 1e6)
	}
}
