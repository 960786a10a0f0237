package sample

// Groups gathers values under keys, which it keeps in order of first use. The zero value is empty.
type Groups[K comparable] struct {
	Keys []K
	// Values has an entry per key.
	Values [][]int64
	index  map[K]int
}

// Index is the position of a key, which it adds if it is new.
func (g *Groups[K]) Index(key K) int {
	if i, known := g.index[key]; known {
		return i
	}
	if g.index == nil {
		g.index = map[K]int{}
	}
	i := len(g.Keys)
	g.index[key] = i
	g.Keys = append(g.Keys, key)
	g.Values = append(g.Values, nil)
	return i
}

// Add puts a value under a key, and returns the key's position.
func (g *Groups[K]) Add(key K, value int64) int {
	i := g.Index(key)
	g.Values[i] = append(g.Values[i], value)
	return i
}
