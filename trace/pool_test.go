package trace

import (
	"slices"
	"strconv"
	"testing"
)

func TestAPoolKeepsItsNumbersAsItGrows(t *testing.T) {
	const keys = 5000
	var p pool[string]
	for round := range 2 {
		for i := range int32(keys) {
			if id := p.id(strconv.Itoa(int(i))); id != i {
				t.Fatalf("in round %d, key %d has id %d", round, i, id)
			}
		}
	}
	if _, known := p.find("absent"); known || len(p.keys) != keys {
		t.Errorf("the pool has %d keys, or one that it was not given", len(p.keys))
	}
}

func TestABoundedPoolMakesAllItsRoomOnceItHasManyKeys(t *testing.T) {
	p := pool[int]{mostKeys: 10 * manyKeys}
	for key := range manyKeys {
		p.id(key)
	}
	same(t, manyKeys, cap(p.keys))
	same(t, int32(manyKeys), p.id(-1))
	same(t, 10*manyKeys, cap(p.keys))
	same(t, int32(7), p.id(7))
}

func BenchmarkPool(b *testing.B) {
	labels := make([]rawLabel, 2_000_000)
	for i := range labels {
		labels[i] = plainLabel("aten::mm, op_id = " + strconv.Itoa(i))
	}
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			var p pool[rawLabel]
			for _, label := range labels {
				p.id(label)
			}
		}
	})
	b.Run("bounded", func(b *testing.B) {
		for b.Loop() {
			p := pool[rawLabel]{mostKeys: len(labels)}
			for _, label := range labels {
				p.id(label)
			}
		}
	})
	b.Run("bounded, in batches", func(b *testing.B) {
		for b.Loop() {
			p := pool[rawLabel]{mostKeys: len(labels)}
			var ids [poolBatch]int32
			for batch := range slices.Chunk(labels, poolBatch) {
				p.ids(batch, &ids)
			}
		}
	})
	b.Run("map", func(b *testing.B) {
		for b.Loop() {
			ids := map[rawLabel]int32{}
			var keys []rawLabel
			for _, label := range labels {
				if _, known := ids[label]; !known {
					ids[label] = int32(len(keys))
					keys = append(keys, label)
				}
			}
		}
	})
}
