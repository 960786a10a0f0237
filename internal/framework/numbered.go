package framework

import (
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Numbered finds the families of the program's own names that differ only in digits, such as "IO 0" and "IO 10".
// A family's label has "#" for each number.
func Numbered(f *model.Facts) []model.Family {
	var families []model.Family
	indexOf := map[trace.Label]int{}
	for name, ofLibrary := range FromLibrary(f) {
		if ofLibrary {
			continue
		}
		label := f.Names[name]
		label.Name = string(MaskNumbers([]byte(label.Name)))
		i, known := indexOf[label]
		if !known {
			i = len(families)
			indexOf[label] = i
			families = append(families, model.Family{Label: label})
		}
		families[i].Names = append(families[i].Names, int32(name))
	}
	return slices.DeleteFunc(families, func(family model.Family) bool { return len(family.Names) < 2 })
}

// stepWord finds "step" in "train_step", "TimeStep" and "timestep", but not in "steps" or "stepper".
var stepWord = regexp.MustCompile(`(?i:step|iteration)($|[^a-z])|((^|[^A-Za-z])(?i:iter)|Iter)($|[^a-z])`)

// NamesStep reports whether a range's name says that it is a step or an iteration.
func NamesStep(label trace.Label) bool { return stepWord.MatchString(label.Name) }
