package steps

import "github.com/nsysq/nsysq/internal/model"

// AutoRule states CountWarmUp for users.
const AutoRule = "the leading steps, at most half, that exceed the median of the later half " +
	"by more than 5% and by more than 3.5 scaled MADs"

// leastForWarmUp is the fewest values that tell anything of warm-up.
const leastForWarmUp = 4

// CountWarmUp is how many leading values are warm-up by AutoRule.
func CountWarmUp(values []int64) int {
	if len(values) < leastForWarmUp {
		return 0
	}
	half := len(values) / 2
	usual := fenceOf(values[half:])
	n := 0
	for n < half && float64(values[n]) > usual.median+usual.distance {
		n++
	}
	return n
}

// Dropped is the warm-up that was left out of a model.
type Dropped struct {
	// Series has those that lost a step.
	Series []*Series
	// NothingRepeats is set if there was no step to drop from.
	NothingRepeats bool
}

// DropWarmUp leaves out the first instances of a name, with all that is inside or around them.
// For model.None it does so for each outermost repeating name.
func DropWarmUp(m *model.Model, name int32, skip Skip) (rest *model.Model, dropped Dropped) {
	if !skip.Any() {
		return m, dropped
	}
	names := []int32{name}
	if name == model.None {
		names = Outermost(m)
	}
	if len(names) == 0 {
		return m, Dropped{NothingRepeats: true}
	}
	timer := NewTimer(m)
	instances := instancesOf(m, names)
	var warmUp []int32
	for _, name := range names {
		series := timer.Collect(instances[name], skip)
		for _, s := range series.Skipped {
			warmUp = append(warmUp, s.Instance)
		}
		if len(series.Skipped) > 0 {
			dropped.Series = append(dropped.Series, series)
		}
	}
	return m.Without(warmUp), dropped
}

// instancesOf lists those of many names in one pass.
func instancesOf(m *model.Model, names []int32) map[int32][]int32 {
	byName := map[int32][]int32{}
	for _, name := range names {
		byName[name] = nil
	}
	for i := range m.Ranges {
		name := m.NameID(&m.Ranges[i])
		if list, wanted := byName[name]; wanted {
			byName[name] = append(list, int32(i))
		}
	}
	return byName
}
