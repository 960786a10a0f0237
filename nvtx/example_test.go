package nvtx_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/trace"
)

func Example() {
	t, err := trace.Read(context.Background(), "../fixtures/demo.sqlite", trace.Options{Fold: nvtx.FoldSuffixes})
	if err != nil {
		log.Fatal(err)
	}
	a, err := nvtx.Attribute(t, nvtx.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if owner, ok := a.Owner(2); ok {
		fmt.Println(t.Shapes[t.Ops[2].Shape].Name, "belongs to", a.Label(owner), "in", a.Label(int(a.Parents()[owner])))
	}
	// Output: gemm belongs to layer in forward
}

func ExampleFoldNumbers() {
	fmt.Printf("%s\n", nvtx.FoldNumbers([]byte("block12.conv3, seq = 7, op_id = 11")))
	// Output: block#.conv#
}
