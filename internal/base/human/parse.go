package human

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var durationUnits = map[string]int64{
	"ns": 1,
	"us": microsecond, "usec": microsecond,
	"µs": microsecond, "μs": microsecond, // the micro sign, and the Greek letter
	"ms": millisecond, "msec": millisecond,
	"s": second, "sec": second,
	"m": minute, "min": minute,
	"h": hour,
}

var byteUnits = map[string]int64{
	"": 1, "b": 1,
	"k": 1e3, "kb": 1e3, "kib": 1 << 10,
	"m": 1e6, "mb": 1e6, "mib": 1 << 20,
	"g": 1e9, "gb": 1e9, "gib": 1 << 30,
	"t": 1e12, "tb": 1e12, "tib": 1 << 40,
}

// ParseDuration reads "1ms", "1 ms", "1000us", "1000µs" or "0.001s" as nanoseconds.
func ParseDuration(text string) (int64, error) {
	return parse(text, durationUnits, "1ms, 250us or 0.5s")
}

// ParseBytes reads "64GB", "512 MiB" or a plain number of bytes.
func ParseBytes(text string) (int64, error) {
	return parse(text, byteUnits, "500MB or 64GB")
}

// quantity matches a number and its unit. The exponent is short, because an exact number holds all its digits.
var quantity = regexp.MustCompile(`^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)[\s\p{Zs}]*(\S*)$`)

// parse reads a number with a unit exactly, rounding only below the smallest unit.
func parse(text string, units map[string]int64, examples string) (int64, error) {
	match := quantity.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return 0, fmt.Errorf("write a number and a unit, such as %s", examples)
	}
	digits := match[1]
	unit := match[2]
	number, _ := new(big.Rat).SetString(digits) // the pattern admits only numbers
	size, known := units[unit]
	switch {
	case unit == "" && number.Sign() == 0:
		return 0, nil
	case unit == "" && !known:
		return 0, fmt.Errorf("%s needs a unit, such as %[1]sms or %[1]sus", digits)
	case !known:
		return 0, fmt.Errorf("unknown unit %q; write such as %s", unit, examples)
	}
	number.Mul(number, big.NewRat(size, 1))
	value, err := strconv.ParseInt(number.FloatString(0), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("too large; write such as %s", examples)
	}
	return value, nil
}
