package stats_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/stats"
)

func Example() {
	a, err := nvtx.Load(context.Background(), "../fixtures/demo.sqlite", nvtx.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	rows, _ := stats.Ranges(a)
	for _, r := range rows[:3] {
		if r.Work != nil { // nil means unknown
			fmt.Printf("%s: open for %d ms, %d ms on the GPU\n", r.Name, r.Wall/1e6, r.Work.Busy/1e6)
		}
	}
	// Output:
	// step: open for 328 ms, 204 ms on the GPU
	// backward: open for 11 ms, 127 ms on the GPU
	// forward: open for 12 ms, 64 ms on the GPU
}

func ExampleRanges_linkBackward() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	withOperators := filepath.Join(folder, "operators.sqlite")
	if err := (fixtures.Training{Operators: true}).Write(withOperators); err != nil {
		log.Panic(err)
	}
	for _, path := range []string{"../fixtures/demo.sqlite", withOperators} {
		a, err := nvtx.Load(context.Background(), path, nvtx.LoadOptions{LinkBackward: true})
		if err != nil {
			log.Panic(err)
		}
		rows, _ := stats.Ranges(a)
		for _, r := range rows {
			if r.Name == "layer" && r.Work != nil {
				busy, backward := r.Work.Busy/1e6, r.Work.Backward/1e6
				fmt.Printf("%s: layer is busy for %d ms, %d ms linked\n", filepath.Base(path), busy, backward)
			}
		}
	}
	// Output:
	// demo.sqlite: layer is busy for 63 ms, 0 ms linked
	// operators.sqlite: layer is busy for 190 ms, 127 ms linked
}

func ExampleIdle() {
	a, err := nvtx.Load(context.Background(), "../fixtures/demo.sqlite", nvtx.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	report := stats.Idle(a, stats.IdleOptions{MinGap: 1e6, MinWait: 1e6})
	for _, gpu := range report.GPUs {
		fmt.Printf("GPU %d was idle for %d ms, mostly: %s\n", gpu.Device, gpu.Idle/1e6, gpu.Causes.Largest())
	}
	if len(report.Gaps) > 0 && report.Gaps[0].Range != nil {
		fmt.Printf("the longest gap lasts %d µs, in %s\n", report.Gaps[0].Duration/1e3, report.Gaps[0].Range)
	}
	// Output:
	// GPU 0 was idle for 123 ms, mostly: os
	// the longest gap lasts 6353 µs, in load
}

func ExampleIdle_notRecorded() {
	a, err := nvtx.Load(context.Background(), "../fixtures/demo.sqlite", nvtx.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	report := stats.Idle(a, stats.IdleOptions{})
	for _, cause := range []stats.Cause{stats.OS, stats.API, stats.OffCPU} {
		if report.Recorded[cause] {
			fmt.Printf("%s: %d ns\n", cause, report.GPUs[0].Causes[cause])
		} else {
			fmt.Printf("%s: not recorded\n", cause)
		}
	}
	// Output:
	// os: 107513460 ns
	// api: 0 ns
	// off_cpu: not recorded
}
