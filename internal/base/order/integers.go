package order

import "slices"

const (
	digitBits = 11
	// leastForDigits is where going through all the values of a digit begins to pay.
	leastForDigits = 1 << digitBits
)

// Integers sorts them in rising order. Many are sorted by one digit at a time, the lowest first. That compares nothing,
// and is several times as quick for durations, which have only two or three digits of 11 bits. In decimal:
//
//	given           31 12 22 11
//	by the units    31 11 12 22
//	by the tens     11 12 22 31      each pass keeps the order of equal digits
func Integers(values []int64) {
	if len(values) < leastForDigits {
		slices.Sort(values)
		return
	}
	least := slices.Min(values)
	spread := uint64(slices.Max(values) - least)
	from := values
	to := make([]int64, len(values))
	for shift := uint(0); spread>>shift > 0; shift += digitBits {
		sortByDigit(from, to, least, shift)
		from, to = to, from
	}
	copy(values, from)
}

// sortByDigit takes the digit from a value's distance to the least, which is never negative.
func sortByDigit(from, to []int64, least int64, shift uint) {
	const digits = 1 << digitBits
	digitOf := func(value int64) uint64 { return uint64(value-least) >> shift % digits }
	var next [digits + 1]int // where the next value with each digit goes
	for _, value := range from {
		next[digitOf(value)+1]++
	}
	for digit := range digits {
		next[digit+1] += next[digit]
	}
	for _, value := range from {
		at := &next[digitOf(value)]
		to[*at] = value
		*at++
	}
}
