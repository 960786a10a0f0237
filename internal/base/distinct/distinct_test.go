package distinct

import (
	"slices"
	"testing"
)

func TestAValueKeepsItsFirstIndex(t *testing.T) {
	var list List[string]
	var indices []int
	for _, value := range []string{"b", "", "b", "a", ""} {
		indices = append(indices, list.Index(value))
	}
	if !slices.Equal(indices, []int{0, 1, 0, 2, 1}) || !slices.Equal(list.Values, []string{"b", "", "a"}) {
		t.Errorf("indices %v of %q", indices, list.Values)
	}
}
