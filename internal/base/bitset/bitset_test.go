package bitset

import (
	"slices"
	"testing"
)

func TestASetHasJustWhatWasAdded(t *testing.T) {
	const size = 129
	added := []int{0, 63, 64, 100, 128}
	set := New(size)
	for _, number := range added {
		set.Add(number)
	}
	for number := range size {
		if set.Has(number) != slices.Contains(added, number) {
			t.Errorf("Has(%d) is %v", number, set.Has(number))
		}
	}
}
