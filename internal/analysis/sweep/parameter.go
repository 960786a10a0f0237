package sweep

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Parameter is what a sweep varies. Its value is the first group of Pattern, in the name of an export or a range.
type Parameter struct {
	Name    string
	Pattern *regexp.Regexp
}

// ParseParameter reads NAME=REGEX.
func ParseParameter(text string) (Parameter, error) {
	name, expression, found := strings.Cut(text, "=")
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return Parameter{}, err
	}
	if !found || name == "" || pattern.NumSubexp() == 0 {
		return Parameter{}, errors.New(`write NAME=REGEX with the number in a group, such as 'batch=bs(\d+)'`)
	}
	return Parameter{Name: name, Pattern: pattern}, nil
}

var itemCount = regexp.MustCompile(
	`(?i)^(bs|(micro|mini|global)?[ _-]?batch([ _-]?size)?|items|samples|images|tokens)$`)

// CountsItems reports whether its name says that it is how many items a step works on.
// A width or a number of ranks, times the steps per second, is no throughput.
func (p Parameter) CountsItems() bool { return itemCount.MatchString(p.Name) }

// in finds the parameter's value in a name.
func (p Parameter) in(name string) (value float64, found bool, err error) {
	match := p.Pattern.FindStringSubmatch(name)
	if match == nil {
		return 0, false, nil
	}
	value, err = strconv.ParseFloat(match[1], 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return 0, false, fmt.Errorf("--param finds %q in %q, which is no number; narrow its group", match[1], name)
	}
	return value, true, nil
}

// inAny takes the first of some names that has the value.
func (p Parameter) inAny(names ...string) (value float64, found bool, err error) {
	for _, name := range names {
		value, found, err = p.in(name)
		if name != "" && (found || err != nil) {
			return value, found, err
		}
	}
	return 0, false, nil
}

// InPaths finds the value in each export's label, or else its name, or else its whole path. All have one, or none.
func (p Parameter) InPaths(paths []string, labelOf func(path string) string) (map[string]float64, error) {
	values := map[string]float64{}
	var without []string
	for _, path := range paths {
		value, found, err := p.inAny(labelOf(path), filepath.Base(path), filepath.ToSlash(path))
		switch {
		case err != nil:
			return nil, err
		case found:
			values[path] = value
		default:
			without = append(without, path)
		}
	}
	if len(values) > 0 && len(without) > 0 {
		return nil, fmt.Errorf("--param matches other exports' names but not %s; rename it or leave it out", without[0])
	}
	return values, nil
}
