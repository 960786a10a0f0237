package trace

import "testing"

func TestShapesWithOneHashKeepTheirOwnIDs(t *testing.T) {
	plain := unknownShape(Kernel)
	named := plain
	named.shortName = 7
	detailed := named
	detailed.details[detailCount-1] = 1
	cache := &shapeCache{pool: new(pool[rawShape]), hasDetails: true}
	var ids []int32
	for _, shape := range []*rawShape{&plain, &named, &detailed, &detailed, &named, &plain} {
		ids = append(ids, cache.id(shape, 0))
	}
	same(t, []int32{0, 1, 2, 2, 1, 0}, ids)
}
