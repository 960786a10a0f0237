package parquetfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestTextsOfOneSlotKeepTheirOwnIndices(t *testing.T) {
	testkit.Equal(t, slotOf("a_op"), slotOf("b_op"))
	var d dictionary
	indices := func(texts ...string) (all []int) {
		d.forgetTexts()
		for _, text := range texts {
			all = append(all, d.index(text))
		}
		return all
	}
	testkit.Equal(t, []int{0, 1, 0, 0, 2, 1, 2, 3}, indices("a_op", "b_op", "a_op", "a_op", "", "b_op", "", "c"))
	testkit.Equal(t, []string{"a_op", "b_op", "", "c"}, d.texts.Values)

	// The guesses of the group before are now out of range, as for "c", or another text's, as for "b_op".
	testkit.Equal(t, []int{0, 1, 2, 0}, indices("c", "", "b_op", "c"))
	testkit.Equal(t, []string{"c", "", "b_op"}, d.texts.Values)
}

// BenchmarkIndex sets it beside the map alone, on 30 names that take turns as a step's kernels do.
func BenchmarkIndex(b *testing.B) {
	var names []string
	for i := range 30 {
		names = append(names, fmt.Sprintf("void kernel<%s%d>()", strings.Repeat("float, ", i), i))
	}
	var d dictionary
	for name, index := range map[string]func(string) int{"guess first": d.index, "map alone": d.texts.Index} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, text := range names {
					index(text)
				}
			}
		})
	}
}
