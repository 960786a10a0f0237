package trace_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nsysq/nsysq/trace"
)

func Example() {
	t, err := trace.Read(context.Background(), "../fixtures/demo.sqlite", trace.Options{})
	if err != nil {
		log.Fatal(err)
	}
	first := t.Ops[0]
	shape := t.Shapes[first.Shape]
	launch := t.Calls[first.Launch]
	fmt.Println(len(t.Ops), "ops; the first is", shape.Name, "from", t.CallNames[launch.Name])
	// Output: 581 ops; the first is [CUDA memcpy Host-to-Device] from cudaMemcpyAsync_v3020
}

func ExampleTrace_Check() {
	t := &trace.Trace{
		Processes: []trace.Process{{PID: 1}},
		GPUs:      []trace.GPU{{Process: 0}},
		Ops:       []trace.Op{{Start: 0, End: 10, Launch: -1}},
	}
	fmt.Println(t.Check())
	// Output: the trace is not valid: Ops[0] has Shape 0, but len(Shapes) is 0; make it an index of Shapes
}
