package table

import "math"

// Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	IsNull Kind = iota
	IsInt
	IsFloat
	IsString
	IsBool
)

// Value is one cell. The zero value is null: unknown, which is never zero.
type Value struct {
	Kind Kind
	Int  int64 // for a float, its bits
	Str  string
}

// Null is an unknown value.
var Null Value

// Int is an integer cell.
func Int[N int | int32 | int64](n N) Value { return Value{Kind: IsInt, Int: int64(n)} }

// IntIf is an integer cell, or null if it is not known.
func IntIf(known bool, n int64) Value {
	if !known {
		return Null
	}
	return Int(n)
}

// Float is a real cell, or null for NaN and the infinities.
func Float(x float64) Value {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Null
	}
	return Value{Kind: IsFloat, Int: int64(math.Float64bits(x))}
}

// Round is an integer cell from a statistic, or null if that is not finite or too large for one.
func Round(x float64) Value {
	if math.IsNaN(x) || math.Abs(x) >= math.MaxInt64 {
		return Null
	}
	return Int(int64(math.Round(x)))
}

// Share is part as a percentage of whole, or null if whole is 0.
func Share(part, whole int64) Value { return Float(100 * (float64(part) / float64(whole))) }

// Str is a text cell.
func Str(s string) Value { return Value{Kind: IsString, Str: s} }

// StrOrNull is a text cell, or null for "".
func StrOrNull(s string) Value {
	if s == "" {
		return Null
	}
	return Str(s)
}

// Bool is a true or false cell.
func Bool(b bool) Value {
	if b {
		return Value{Kind: IsBool, Int: 1}
	}
	return Value{Kind: IsBool}
}

// Number is a numeric cell as a float, and NaN for any other.
func (v Value) Number() float64 {
	switch v.Kind {
	case IsInt, IsBool:
		return float64(v.Int)
	case IsFloat:
		return math.Float64frombits(uint64(v.Int))
	}
	return math.NaN()
}
