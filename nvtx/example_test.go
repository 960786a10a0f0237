package nvtx_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/trace"
)

func Example() {
	a, err := nvtx.Load(context.Background(), "../fixtures/demo.sqlite", nvtx.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	t := a.Trace()
	fmt.Println(len(t.Ops), "ops and", len(a.Ranges()), "instances of", len(t.Labels), "ranges")
	if owner, ok := a.Owner(2); ok {
		fmt.Println("op 2 is", t.Shapes[t.Ops[2].Shape].Name, "and belongs to", a.Label(owner))
	}
	// Output:
	// 581 ops and 181 instances of 7 ranges
	// op 2 is gemm and belongs to layer
}

func ExampleAttribution_Ops() {
	a, err := nvtx.Load(context.Background(), "../fixtures/demo.sqlite", nvtx.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for instance, r := range a.Ranges() {
		if a.Label(instance).Name != "forward" {
			continue
		}
		fmt.Printf("open on the CPU from %d to %d µs\n", r.Start/1e3, r.End/1e3)
		fmt.Println("owns", len(a.Ops(instance)), "ops")
		for _, p := range a.Projections(instance) {
			fmt.Printf("ran on GPU %d from %d to %d µs\n", a.Trace().GPUs[p.GPU].Device, p.Start/1e3, p.End/1e3)
		}
		if parent, ok := a.Parent(instance); ok {
			fmt.Println("lies inside", a.Label(parent))
		}
		break
	}
	// Output:
	// open on the CPU from 11476 to 12381 µs
	// owns 13 ops
	// ran on GPU 0 from 11792 to 17224 µs
	// lies inside step
}

func ExampleAttribution_Trace() {
	a, err := nvtx.Load(context.Background(), "../fixtures/demo.sqlite", nvtx.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	t := a.Trace()
	bytes := map[trace.Direction]int64{}
	for _, op := range t.Ops {
		if shape := t.Shapes[op.Shape]; op.Kind == trace.Memcpy && shape.Bytes >= 0 {
			bytes[shape.Direction] += shape.Bytes
		}
	}
	for _, direction := range []trace.Direction{trace.HostToDevice, trace.DeviceToHost} {
		fmt.Println(direction, bytes[direction], "bytes")
	}
	// Output:
	// Host-to-Device 464000000 bytes
	// Device-to-Host 80 bytes
}

func ExampleAttribute() {
	options := trace.Options{Fold: nvtx.FoldSuffixes}
	t, err := trace.Read(context.Background(), "../fixtures/demo.sqlite", options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Check())
	t.Ops[0].GPU = 5 // the demo has one GPU
	_, err = nvtx.Attribute(t, nvtx.Options{})
	fmt.Println(err)
	// Output:
	// <nil>
	// the trace is not valid: Ops[0] has GPU 5, but len(GPUs) is 1; make it an index of GPUs
}

func ExampleFoldNumbers() {
	fmt.Printf("%s\n", nvtx.FoldNumbers([]byte("block12.conv3, seq = 7, op_id = 11")))
	// Output: block#.conv#
}
