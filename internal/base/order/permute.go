package order

// ByKey is Stable for large items, each of which it moves only once.
func ByKey[T, K any](items []T, key func(*T) K, less func(a, b *K) bool) {
	type place struct {
		key  K
		from int32
	}
	places := make([]place, len(items))
	for i := range places {
		places[i] = place{key: key(&items[i]), from: int32(i)}
	}
	Stable(places, func(a, b *place) bool { return less(&a.key, &b.key) })
	from := make([]int32, len(items))
	for i := range from {
		from[i] = places[i].from
	}
	Permute(items, from)
}

// Permute moves items[from[i]] to position i, for every i, without a second copy of the items.
//
// It follows each cycle of the permutation. With from = [2 0 1] and items a b c, it holds a aside, moves c to 0
// and b to 2, and puts a at 1: c a b. A position that is done has its entry of from complemented, until the end.
func Permute[T any](items []T, from []int32) {
	for start := range int32(len(from)) {
		if from[start] < 0 {
			continue
		}
		held := items[start]
		at := start
		for from[at] != start {
			next := from[at]
			items[at] = items[next]
			from[at] = ^next
			at = next
		}
		items[at] = held
		from[at] = ^start
	}
	for i := range from {
		from[i] = ^from[i]
	}
}
