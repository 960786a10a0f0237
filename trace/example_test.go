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
	fmt.Println(len(t.Ops), "ops; the first is", t.Shapes[first.Shape].Name, "from", t.CallNames[t.Calls[first.Launch].Name])
	// Output: 581 ops; the first is [CUDA memcpy Host-to-Device] from cudaMemcpyAsync_v3020
}
