// Package bitset marks some of millions of events, in an eighth of the memory that a []bool takes.
package bitset

// Set has a bit for each number from 0 up to its size.
type Set []uint64

const wordBits = 64

// New returns an empty set for the numbers below size.
func New(size int) Set { return make(Set, (size+wordBits-1)/wordBits) }

// Add puts a number in.
func (s Set) Add(number int) { s[uint(number)/wordBits] |= 1 << (uint(number) % wordBits) }

// Has reports whether a number is in.
func (s Set) Has(number int) bool { return s[uint(number)/wordBits]&(1<<(uint(number)%wordBits)) != 0 }
