package loop_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// BenchmarkFind has two processes without ranges, which each launch 50 kernels a step, well ahead of their GPUs.
func BenchmarkFind(b *testing.B) {
	var script strings.Builder
	for i := range 50_000 {
		kernel := fmt.Sprintf("kernel %d %d name=k%d", 10*i+500, 10*i+509, i%50)
		script.WriteString(modeltest.Launch(10*i, kernel, "pid=1"))
		script.WriteString(modeltest.Launch(10*i, kernel, "pid=2"))
	}
	facts := modeltest.Of(b, script.String()).Facts
	for b.Loop() {
		_, err := loop.Find(facts.Unselected(), loop.Options{})
		testkit.Must(b, err)
	}
}
