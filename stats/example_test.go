package stats_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

func Example() {
	t, err := trace.Read(context.Background(), "../fixtures/demo.sqlite", trace.Options{Parts: stats.IdleParts, Fold: nvtx.FoldSuffixes})
	if err != nil {
		log.Fatal(err)
	}
	a, err := nvtx.Attribute(t, nvtx.Options{})
	if err != nil {
		log.Fatal(err)
	}
	rows, _ := stats.Ranges(a)
	for _, r := range rows[:2] {
		if r.Work != nil { // nil means unknown
			fmt.Printf("%s: %d ms on the GPU\n", r.Name, r.Work.Busy/1e6)
		}
	}
	gpu := stats.Idle(a, stats.IdleOptions{MinGap: 1e6, MinWait: 1e6}).GPUs[0]
	fmt.Printf("idle for %d ms, mostly: %s\n", gpu.Idle/1e6, gpu.Causes.Largest())
	// Output:
	// step: 204 ms on the GPU
	// backward: 127 ms on the GPU
	// idle for 123 ms, mostly: os
}
