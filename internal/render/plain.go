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
		// Ties go up, where strconv alone would take them to the even digit.
		scale := math.Pow10(decimals)
		return strconv.AppendFloat(line, math.Floor(x*scale+0.5)/scale, 'f', decimals, 64)
	}
	size := math.Abs(x)
	if size != 0 && size < exponentBelow || size >= exponentFrom {
		return strconv.AppendFloat(line, x, 'e', shortest, 64)
	}
	return strconv.AppendFloat(line, x, 'f', shortest, 64)
}
