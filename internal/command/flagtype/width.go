package flagtype

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/figure"
)

// The bounds of a width, in points.
const narrowest, widest = 200, 2000

var pointsPer = map[string]float64{"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1}

// Width declares --width, the room that a figure or a table has on a page, in points.
func Width(flags *pflag.FlagSet, fallback, usage string) *Value[float64] {
	return New(flags, "width", "WIDTH", fallback, usage, parseWidth)
}

func parseWidth(text string) (float64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "single":
		return figure.SingleColumn, nil
	case "double":
		return figure.DoubleColumn, nil
	}
	for unit, points := range pointsPer {
		number, hasUnit := strings.CutSuffix(text, unit)
		length, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if width := length * points; hasUnit && err == nil && narrowest <= width && width <= widest {
			return width, nil
		}
	}
	return 0, errors.New("write single, double, or a length from 7.1cm to 70cm")
}
