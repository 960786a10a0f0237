package table

// Within reads fields from a part of a larger row. They are null where part returns nil.
func Within[T, Part any](part func(*T) *Part, fields ...Field[Part]) []Field[T] {
	fillPart := fillerOf(fields)
	all := &siblings[T]{count: len(fields)}
	all.fill = func(row *T, cells []Value) {
		if p := part(row); p != nil {
			fillPart(p, cells)
		} else {
			clear(cells)
		}
	}
	lifted := make([]Field[T], len(fields))
	for i, f := range fields {
		get := f.Get // so that the closure does not hold all of f
		lifted[i] = Field[T]{Column: f.Column, siblings: all, place: i}
		lifted[i].Get = func(row *T) Value {
			if p := part(row); p != nil {
				return get(p)
			}
			return Null
		}
	}
	return lifted
}

// siblings are the fields that one call of Within has made. Where a table has them all and in their order, they are
// filled together. The part is then found once for a row, and not once for each cell.
type siblings[T any] struct {
	count int
	fill  filler[T]
}

// A filler sets a cell for each of some fields.
type filler[T any] func(row *T, cells []Value)

func fillerOf[T any](fields []Field[T]) filler[T] {
	type single struct {
		at  int
		get func(*T) Value
	}
	type integer struct {
		at  int
		get func(*T) int64
	}
	type several struct {
		from, to int
		fill     filler[T]
	}
	var singles []single
	var integers []integer
	var groups []several
	for at := 0; at < len(fields); {
		switch {
		case beginWithSiblings(fields[at:]):
			all := fields[at].siblings
			groups = append(groups, several{at, at + all.count, all.fill})
			at += all.count
		case fields[at].getInt != nil:
			integers = append(integers, integer{at, fields[at].getInt})
			at++
		default:
			singles = append(singles, single{at, fields[at].Get})
			at++
		}
	}
	return func(row *T, cells []Value) {
		for _, s := range singles {
			cells[s.at] = s.get(row)
		}
		for _, n := range integers {
			cells[n.at] = Int(n.get(row))
		}
		for _, g := range groups {
			g.fill(row, cells[g.from:g.to])
		}
	}
}

func beginWithSiblings[T any](fields []Field[T]) bool {
	all := fields[0].siblings
	if all == nil || all.count > len(fields) {
		return false
	}
	for i := range all.count {
		if fields[i].siblings != all || fields[i].place != i {
			return false
		}
	}
	return true
}
