package interval

import "slices"

// nearby is how many times Seek tries one by one. A sweep seldom moves further, and a plain loop needs no calls.
const nearby = 6

// Seek returns the index of the first of the sorted times that is at least t. It is quick when hint is near.
func Seek(times []int64, hint int, t int64) int {
	if hint > 0 && times[hint-1] >= t { // the answer lies behind
		return Gallop(len(times), hint, func(i int) bool { return times[i] >= t })
	}
	end := min(hint+nearby, len(times))
	for ; hint < end; hint++ {
		if times[hint] >= t {
			return hint
		}
	}
	return seekAhead(times, hint, t)
}

// seekAhead is [Gallop] for an answer from low on. It calls no function for each time, which long ranges would feel.
func seekAhead(times []int64, low int, t int64) int {
	high := low
	for step := nearby; high < len(times) && times[high] < t; step *= 2 {
		low = high + 1
		high = min(high+step, len(times))
	}
	found, _ := slices.BinarySearch(times[low:high], t)
	return low + found
}

// Gallop finds the first index in [0, n) where reached holds, or else n. It must hold at all later ones too.
//
// Steps that double from hint enclose the answer, and a binary search ends the job, so the cost grows with the
// logarithm of the hint's error and not with n. With a hint of 10 and the answer at 15:
//
//	gallop  10 no, 11 no, 13 no, 17 yes   so it is among 14..17
//	halve   15 yes, 14 no                 so it is 15
func Gallop(n, hint int, reached func(int) bool) int {
	// The answer is among low..high once the two gallops are over. At most one of them moves.
	low := hint
	high := hint
	for step := 1; low > 0 && reached(low-1); step *= 2 {
		high = low - 1
		low = max(low-step, 0)
	}
	for step := 1; high < n && !reached(high); step *= 2 {
		low = high + 1
		high = min(high+step, n)
	}
	for low < high {
		mid := int(uint(low+high) >> 1)
		if reached(mid) {
			high = mid
		} else {
			low = mid + 1
		}
	}
	return low
}
