package model_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestGapsLieBetweenTheLatestEndAndTheNextStart(t *testing.T) {
	// This is the example of Gaps.
	m := modeltest.Of(t, "kernel 0 30\nkernel 10 20\nkernel 50 60\nkernel 50 70")
	want := []model.Gap{{Span: micros(30, 50)[0], Previous: 0, Following: []int32{2, 3}}}
	testkit.Equal(t, want, slices.Collect(m.Gaps([]int32{0, 1, 2, 3})))
}

func TestOnePassFindsTheGapsOfEachGPU(t *testing.T) {
	const gpus = 3
	for seed := range uint64(10) {
		// The times are so coarse that many ops start together, on one GPU and on several.
		random := rand.New(rand.NewPCG(seed, 0))
		var script strings.Builder
		for i := range 90 {
			start := random.IntN(60)
			fmt.Fprintf(&script, "kernel %d %d device=%d\n", start, start+1+random.IntN(3), i%gpus)
		}
		m := modeltest.Of(t, script.String())

		var want, got [gpus][]model.Gap
		for gpu := range int32(gpus) {
			for gap := range m.Gaps(m.OpsOn(gpu)) {
				startsLater := func(op int32) bool { return m.Trace.Ops[op].Start > gap.End }
				gap.Following = slices.DeleteFunc(slices.Clone(gap.Following), startsLater)
				want[gpu] = append(want[gpu], gap)
			}
		}
		for gpu, gap := range m.GapsOfEachGPU {
			gap.Following = slices.Clone(gap.Following)
			got[gpu] = append(got[gpu], gap)
		}
		testkit.Equal(t, want, got)
	}
}

// BenchmarkGapsOfEachGPU is mostly about the bytes: the lists take four for each op, as long as the model lives.
func BenchmarkGapsOfEachGPU(b *testing.B) {
	var script strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&script, "kernel %d %d device=%d\n", i, i+1, i%2)
	}
	events := modeltest.Of(b, script.String()).Trace
	timing := func(find func(m *model.Model)) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m, _ := model.New(events, model.Options{}, model.Hints{})
				find(m)
			}
		}
	}
	b.Run("one pass", timing(func(m *model.Model) { m.GapsOfEachGPU(func(int32, model.Gap) bool { return true }) }))
	b.Run("by lists", timing(func(m *model.Model) {
		for gpu := range int32(2) {
			m.Gaps(m.OpsOn(gpu))(func(model.Gap) bool { return true })
		}
	}))
}
