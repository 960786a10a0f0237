package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestAConfinedSweepFindsTheSameOwners(t *testing.T) {
	// Process N has a range from N to 20, and one from 10 to 10 + N. The first six ranges are the outer ones.
	var script strings.Builder
	for pid := 1; pid <= 6; pid++ {
		fmt.Fprintf(&script, "range outer %d 20 pid=%[1]d\nrange inner 10 %d pid=%[1]d\n", pid, 10+pid)
	}
	m := modeltest.Of(t, script.String())
	const third, us = 2, modeltest.Micro
	sweep := model.NewSweepOf(m, third)
	var got []int64
	sweep.Divide(third, interval.Span{End: 30 * us}, func(part interval.Span, owner int32) {
		got = append(got, part.End/us, int64(owner))
	})
	// The inner ones come longest first, so that of process 3 is the fourth of them.
	testkit.Equal(t, []int64{3, model.None, 10, 2, 13, 9, 20, 2, 30, model.None}, got)
}

// BenchmarkSweepEachProcess shows what NewSweepOf is worth, for 300 processes.
func BenchmarkSweepEachProcess(b *testing.B) {
	var script strings.Builder
	for pid := 1; pid <= 300; pid++ {
		script.WriteString(modeltest.Repeat(50, 10, fmt.Sprint("range step @0 @9 pid=", pid)))
	}
	m := modeltest.Of(b, script.String())
	overAll := func(m *model.Model, _ int32) *model.Sweep { return model.NewSweep(m) }
	makers := map[string]func(*model.Model, int32) *model.Sweep{"own": model.NewSweepOf, "all": overAll}
	for name, newSweep := range makers {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for process := range int32(len(m.Trace.Processes)) {
					sweep := newSweep(m, process)
					sweep.Divide(process, interval.Span{End: 500 * modeltest.Micro}, func(interval.Span, int32) {})
				}
			}
		})
	}
}
