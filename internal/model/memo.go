package model

import "sync"

// PerTrace turns compute into a function that runs it once for each trace, whatever is selected.
// Finding the result takes a look-up in a map, so a hot loop should fetch it first.
func PerTrace[T any](compute func(*Facts) T) func(*Facts) T {
	key := new(memoKey)
	return func(f *Facts) T {
		return once(f.derived, key, func() T { return compute(f) })
	}
}

// PerSelection is [PerTrace] for what depends on the selection.
func PerSelection[T any](compute func(*Model) T) func(*Model) T {
	key := new(memoKey)
	return func(m *Model) T {
		return once(&m.selected.memo, key, func() T { return compute(m.selected.of) })
	}
}

// memoKey tells results apart by its address, so it must not be of size 0.
type memoKey byte

// memo maps each *memoKey to a function that gives its result.
type memo struct{ results sync.Map }

// selectionMemo is shared by a model and those that [Model.Watch] makes of it.
type selectionMemo struct {
	memo
	of *Model
}

// once runs compute if it is the first for that key. Other goroutines that ask meanwhile wait for it.
func once[T any](m *memo, key *memoKey, compute func() T) T {
	result, found := m.results.Load(key)
	if !found {
		result, _ = m.results.LoadOrStore(key, sync.OnceValue(compute))
	}
	return result.(func() T)()
}
