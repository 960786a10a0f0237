package render

import (
	"math"
	"strconv"

	"github.com/nsysq/nsysq/internal/table"
)

// Outside these sizes a float is written with an exponent, as JavaScript and encoding/json do.
const (
	exponentBelow = 1e-6
	exponentFrom  = 1e21
)

// AppendPlain appends a number or truth value as machine formats hold it, and nothing for null or text.
// A float is rounded only if decimals is above 0.
func AppendPlain(line []byte, v table.Value, decimals int) []byte {
	switch v.Kind {
	case table.IsInt:
		return strconv.AppendInt(line, v.Int, 10)
	case table.IsBool:
		return strconv.AppendBool(line, v.Int != 0)
	case table.IsFloat:
		return appendFloat(line, v.Number(), decimals)
	}
	return line
}

func appendFloat(line []byte, x float64, decimals int) []byte {
	if decimals > 0 {
		return appendRounded(line, x, decimals)
	}
	size := math.Abs(x)
	if size != 0 && size < exponentBelow || size >= exponentFrom {
		return strconv.AppendFloat(line, x, 'e', shortest, 64)
	}
	return strconv.AppendFloat(line, x, 'f', shortest, 64)
}

// appendRounded lets ties go up, where strconv alone would take them to the even digit.
func appendRounded(line []byte, x float64, decimals int) []byte {
	const mostExactDigits = 1e15
	scale := math.Pow10(decimals)
	scaled := math.Floor(x*scale + 0.5)
	if scaled < 0 || scaled >= mostExactDigits || scale >= mostExactDigits {
		return strconv.AppendFloat(line, scaled/scale, 'f', decimals, 64)
	}
	// Integers are written several times as fast. For 12.05, these are 12 and 105, whose 1 becomes the point.
	whole, unit := int64(scaled), int64(scale)
	line = strconv.AppendInt(line, whole/unit, 10)
	point := len(line)
	line = strconv.AppendInt(line, unit+whole%unit, 10)
	line[point] = '.'
	return line
}
