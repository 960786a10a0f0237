package render

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/table"
)

const (
	// usualDecimals is the most that a duration or a ratio gets unless the user asks for more.
	usualDecimals = 3
	// leastRatio is the smallest ratio that usualDecimals can show.
	leastRatio = 0.001
	// A real number below leastPlainNumber is written with an exponent.
	leastPlainNumber  = 1e-4
	mostPlainDecimals = 9
	// shortest asks strconv for as many decimals as tell a float from its neighbours.
	shortest = -1
)

// Cell writes a value for a human reader, with its own unit. An instant counts from origin. Text is not escaped.
func Cell(c *table.Column, v table.Value, origin int64, o Options) string {
	switch v.Kind {
	case table.IsNull:
		return cmp.Or(c.None, "n/a")
	case table.IsString:
		return c.Shown(v.Str)
	case table.IsBool:
		return yesOrNo(v.Int != 0)
	}
	switch c.Unit {
	case table.Nanos:
		return durationCell(v, o)
	case table.Time:
		return human.Instant(rounded(v) - origin)
	case table.Bytes:
		return sizeCell(rounded(v), o)
	case table.Rate:
		return sizeCell(rounded(v), o) + "/s"
	case table.Percent:
		return percentCell(v, o)
	case table.Ratio:
		return ratioCell(v, o)
	}
	switch {
	case v.Kind == table.IsFloat:
		return floatCell(c, v, o)
	case c.Unit == table.Count:
		return human.Count(v.Int)
	}
	return strconv.FormatInt(v.Int, 10)
}

// HasDecimals reports whether Options.Digits applies to a cell.
func HasDecimals(c *table.Column, v table.Value) bool {
	switch c.Unit {
	case table.Nanos, table.Bytes, table.Rate, table.Percent, table.Ratio:
		return true
	}
	return v.Kind == table.IsFloat
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// rounded is the integer nearest to a number.
func rounded(v table.Value) int64 {
	if v.Kind == table.IsFloat {
		return int64(math.Round(v.Number()))
	}
	return v.Int
}

func durationCell(v table.Value, o Options) string {
	if o.Unit == "" && !o.fixesDigits() {
		return human.Duration(rounded(v))
	}
	scale := TimeScale(o.Unit, math.Abs(v.Number()))
	digits := o.digitsOr(min(usualDecimals, scale.decimalsToShow(1)))
	return Fixed(v, scale, digits) + " " + scale.Name
}

// largeByteUnits are the units of human.Bytes in which a size has decimals.
var largeByteUnits = []Scale{{"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}, {"PB", 1e15}}

// sizeCell takes the unit from human.Bytes, so that Options.Digits changes only the decimals.
func sizeCell(bytes int64, o Options) string {
	text := human.Bytes(bytes)
	_, unit, _ := strings.Cut(text, " ")
	i := slices.IndexFunc(largeByteUnits, func(s Scale) bool { return s.Name == unit })
	if i < 0 || !o.fixesDigits() {
		return text
	}
	return Fixed(table.Int(bytes), largeByteUnits[i], o.Digits) + " " + unit
}

func percentCell(v table.Value, o Options) string {
	if !o.fixesDigits() {
		return human.Percent(v.Number())
	}
	return Fixed(v, unscaled, o.Digits) + "%"
}

func ratioCell(v table.Value, o Options) string {
	ratio := v.Number()
	if !o.fixesDigits() && ratio > 0 && ratio < leastRatio {
		return "<0.001×"
	}
	return Fixed(v, unscaled, o.digitsOr(significantDecimals(ratio, usualDecimals))) + "×"
}

// floatCell writes a real number that has no unit.
func floatCell(c *table.Column, v table.Value, o Options) string {
	x := v.Number()
	switch {
	case c.Decimals > 0:
		return Fixed(v, unscaled, o.digitsOr(c.Decimals))
	case c.Unit != table.Number && !c.IsTotal:
		return strconv.FormatFloat(x, 'f', o.digitsOr(shortest), 64)
	case x != 0 && math.Abs(x) < leastPlainNumber:
		return strconv.FormatFloat(x, 'e', o.digitsOr(1), 64)
	}
	return Fixed(v, unscaled, o.digitsOr(significantDecimals(x, mostPlainDecimals)))
}
