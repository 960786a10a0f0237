package render

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

// Scale is a unit of display.
type Scale struct {
	Name string
	// Size is how many of a column's own units, such as nanoseconds or bytes, make one.
	Size int64
}

var (
	unscaled = Scale{"", 1}
	seconds  = Scale{"s", 1e9}

	// Largest first.
	timeScales = []Scale{seconds, {"ms", 1e6}, {"µs", 1e3}, {"ns", 1}}
	byteScales = []Scale{{"GB", 1e9}, {"MB", 1e6}, {"kB", 1e3}, {"B", 1}}
)

// Units are the values of Options.Unit.
var Units = []string{"ns", "us", "µs", "ms", "s"}

// TimeScale is the named unit or, if name is empty, the largest one below a duration.
func TimeScale(name string, ns float64) Scale {
	name = strings.Replace(name, "us", "µs", 1)
	for _, s := range timeScales {
		if s.Name == name {
			return s
		}
	}
	return scaleFor(timeScales, ns)
}

// scaleFor is the largest of scales in which size is at least 1, or else the smallest.
func scaleFor(scales []Scale, size float64) Scale {
	for _, s := range scales {
		if size >= float64(s.Size) {
			return s
		}
	}
	return scales[len(scales)-1]
}

// decimalsToShow is the number of decimals that it takes to show a step of that size, such as 2 for 50 µs in ms.
func (s Scale) decimalsToShow(step int64) int {
	sizeDigits := len(strconv.FormatInt(s.Size, 10))
	stepDigits := len(strconv.FormatInt(step, 10))
	return max(sizeDigits-stepDigits, 0)
}

// Fixed writes a number in a scale, with that many decimals. Integers never pass through a float.
func Fixed(v table.Value, s Scale, digits int) string {
	if v.Kind == table.IsFloat {
		return strconv.FormatFloat(v.Number()/float64(s.Size), 'f', digits, 64)
	}
	return big.NewRat(v.Int, s.Size).FloatString(digits)
}

// significantDecimals is the number of decimals that shows three digits of x, up to a limit.
func significantDecimals(x float64, most int) int {
	const significantDigits = 3
	if x == 0 {
		return 0
	}
	exponent := int(math.Floor(math.Log10(math.Abs(x))))
	return min(max(significantDigits-1-exponent, 0), most)
}
