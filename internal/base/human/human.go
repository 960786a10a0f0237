// Package human writes and reads quantities the way people do.
package human

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// The units of time, in nanoseconds.
const (
	microsecond = 1e3
	millisecond = 1e6
	second      = 1e9
	minute      = 60 * second
	hour        = 60 * minute
)

// From these values on, rounding would give a fifth digit: "1000.0" and "100.000".
const (
	roundsToThousand = 999.95
	roundsToHundred  = 99.9995
)

// Duration gives four significant digits in the unit that suits them: "765.4 ms", "97.4 ms", "1.165 s".
func Duration(ns int64) string {
	size := math.Abs(float64(ns))
	switch {
	case ns == 0:
		return "0"
	case size < microsecond:
		return fmt.Sprintf("%d ns", ns)
	case size < roundsToThousand*microsecond:
		return fmt.Sprintf("%.1f µs", float64(ns)/microsecond)
	case size < roundsToThousand*millisecond:
		return fmt.Sprintf("%.1f ms", float64(ns)/millisecond)
	case size < roundsToHundred*second:
		return fmt.Sprintf("%.3f s", float64(ns)/second)
	}
	return fmt.Sprintf("%.1f s", float64(ns)/second)
}

// Precise is Duration with at least three significant digits, for a number that an answer leads with: "4.68 ms".
func Precise(ns int64) string {
	const roundsToTen = 9.995
	size := math.Abs(float64(ns))
	switch {
	case size >= microsecond && size < roundsToTen*microsecond:
		return fmt.Sprintf("%.2f µs", float64(ns)/microsecond)
	case size >= millisecond && size < roundsToTen*millisecond:
		return fmt.Sprintf("%.2f ms", float64(ns)/millisecond)
	}
	return Duration(ns)
}

// Signed is Duration with a plus sign where it is not negative.
func Signed(ns int64) string {
	if ns < 0 {
		return Duration(ns)
	}
	return "+" + Duration(ns)
}

// Setting writes a duration that the user chose without padding: "1 ms", "2.5 µs".
func Setting(ns int64) string {
	switch {
	case ns >= second || ns <= -second:
		return exactly(ns, second) + " s"
	case ns >= millisecond || ns <= -millisecond:
		return exactly(ns, millisecond) + " ms"
	case ns >= microsecond || ns <= -microsecond:
		return exactly(ns, microsecond) + " µs"
	}
	return Duration(ns)
}

// exactly writes a duration in a unit of at most a second, with all the decimals that it needs and no more.
func exactly(ns, unit int64) string {
	padded := big.NewRat(ns, unit).FloatString(9)
	return strings.TrimSuffix(strings.TrimRight(padded, "0"), ".")
}

// Instant writes a time since the capture's start to the microsecond, as --from takes it.
func Instant(ns int64) string { return big.NewRat(ns, second).FloatString(6) + " s" }

// Bytes uses decimal units, as Nsight Systems does.
func Bytes(n int64) string {
	if n == 0 {
		return "0"
	}
	size := float64(n)
	unit := ""
	for _, larger := range []string{"kB", "MB", "GB", "TB", "PB"} {
		if math.Abs(size) < roundsToThousand {
			break
		}
		size /= 1000
		unit = larger
	}
	if unit == "" {
		return fmt.Sprintf("%d B", n)
	}
	return fmt.Sprintf("%.1f %s", size, unit)
}

// Count groups digits: "18,814".
func Count[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Percent writes a percentage, and never rounds a part to none or to all.
func Percent(p float64) string {
	switch {
	case p == 0 || p == 100:
		return fmt.Sprintf("%.0f%%", p)
	case p > 0 && p < 0.05:
		return "<0.1%"
	case p >= 99.95 && p < 100:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", p)
}

// Share writes part as a percentage of whole.
func Share(part, whole int64) string {
	if whole == 0 {
		return "n/a"
	}
	return Percent(100 * (float64(part) / float64(whole)))
}
