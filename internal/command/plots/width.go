package plots

import (
	"errors"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/figure"
)

// The bounds of a figure's width, in points.
const narrowest, widest = 200, 2000

var pointsPer = map[string]float64{"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1}

// parseWidth gives points.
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
