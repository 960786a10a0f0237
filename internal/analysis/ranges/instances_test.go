package ranges

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

func TestReadLeavesNothingOfTheInstanceBefore(t *testing.T) {
	all, _ := Each(modeltest.Of(t, "range load 5 15"), Filter{})
	in := Instance{
		Range: Range{
			Label: trace.Label{Domain: "before", Name: "before"},
			Count: 9, Unclosed: 9, Untraced: 9, Wall: 9, MPI: 9, HasMPI: true, CausedIdle: 9, Work: numbered[Work](1),
		},
		PID: 9, TID: 9, Start: 9,
		Annotation: trace.Annotation{Category: 9},
	}
	all.Read(0, &in)
	// The export has no op, so the instance has no Work.
	want := Range{Label: trace.Label{Name: "load"}, Count: 1, Wall: 10 * us}
	testkit.Equal(t, Instance{Range: want, PID: 1, TID: 1, Start: 5 * us}, in)
}

// BenchmarkRead has four instances to a kernel, as PyTorch's operators do.
func BenchmarkRead(b *testing.B) {
	step := `range outer @0 @9
		range inner @1 @5
		range view @6 @7
		range view @7 @8
		call cudaLaunchKernel @2 @3 id=#
		kernel @4 @9 id=#`
	all, _ := Each(modeltest.Of(b, modeltest.Repeat(1000, 10, step)), Filter{})
	var in Instance
	for b.Loop() {
		for i := range all.Len() {
			all.Read(i, &in)
		}
	}
}
