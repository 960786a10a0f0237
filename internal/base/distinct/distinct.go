// Package distinct numbers values in the order in which they first come.
package distinct

// List holds each value once. The zero List is empty and ready for use.
type List[T comparable] struct {
	Values  []T
	indexOf map[T]int
}

// Index is the place of a value in Values, to which it is added if it is new.
func (l *List[T]) Index(value T) int {
	index, known := l.indexOf[value]
	if known {
		return index
	}
	if l.indexOf == nil {
		l.indexOf = map[T]int{}
	}
	index = len(l.Values)
	l.indexOf[value] = index
	l.Values = append(l.Values, value)
	return index
}
