package flagtype

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
)

// NoDefault is the default of a number that has none.
const NoDefault = -1

// unit is how many of the smallest unit a suffix stands for.
type unit struct {
	suffix string
	size   int64
}

var (
	timeUnits = []unit{{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}}
	sizeUnits = []unit{{"GB", 1e9}, {"MB", 1e6}, {"kB", 1e3}, {"B", 1}}
	noUnit    = []unit{{"", 1}}
)

// typed writes a default as a user would, in the largest unit that divides it.
func typed(n int64, units []unit) string {
	for _, u := range units {
		if n != NoDefault && n%u.size == 0 {
			return fmt.Sprint(n/u.size, u.suffix)
		}
	}
	return ""
}

// Duration declares a length of time in nanoseconds.
func Duration(flags *pflag.FlagSet, name string, fallback int64, usage string) *Value[int64] {
	return New(flags, name, "DURATION", typed(fallback, timeUnits), usage, func(text string) (int64, error) {
		ns, err := human.ParseDuration(text)
		if err == nil && ns < 0 {
			return 0, errors.New("it cannot be negative")
		}
		return ns, err
	})
}

// Time declares an instant in nanoseconds, which may be before the capture's start.
func Time(flags *pflag.FlagSet, name, usage string) *Value[int64] {
	return New(flags, name, "TIME", "", usage, human.ParseDuration)
}

// Size declares a positive number of bytes.
func Size(flags *pflag.FlagSet, name string, fallback int64, usage string) *Value[int64] {
	return New(flags, name, "SIZE", typed(fallback, sizeUnits), usage, func(text string) (int64, error) {
		n, err := human.ParseBytes(text)
		if err == nil && n <= 0 {
			return 0, errors.New("it must be above 0")
		}
		return n, err
	})
}

// Count declares a whole number in a range.
func Count(flags *pflag.FlagSet, name string, fallback int, usage string, least, most int) *Value[int] {
	return New(flags, name, "N", typed(int64(fallback), noUnit), usage, func(text string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		switch {
		case err == nil && n > most:
			return 0, fmt.Errorf("it must be at most %d", most)
		case err != nil || n < least:
			return 0, fmt.Errorf("write a whole number from %d up", least)
		}
		return n, nil
	})
}

// Percent declares a share, which is typed as "5%" and held as 0.05.
func Percent(flags *pflag.FlagSet, name string, fallback float64, usage string) *Value[float64] {
	shown := ""
	if fallback != NoDefault {
		shown = fmt.Sprintf("%.6g%%", 100*fallback)
	}
	return New(flags, name, "PERCENT", shown, usage, func(text string) (float64, error) {
		number, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
		x, finite := parseFinite(number)
		// Without the sign, 5 and 0.05 could both mean 5%.
		if !finite || x < 0 || !hasSign && x != 0 {
			return 0, errors.New("write a percentage with its sign, such as 5%")
		}
		return x / 100, nil
	})
}

// Positive declares a real number above 0.
func Positive(flags *pflag.FlagSet, name string, fallback float64, usage string) *Value[float64] {
	shown := ""
	if fallback != NoDefault {
		shown = fmt.Sprint(fallback)
	}
	return New(flags, name, "NUMBER", shown, usage, func(text string) (float64, error) {
		x, finite := parseFinite(text)
		if !finite || x <= 0 {
			return 0, errors.New("write a number above 0")
		}
		return x, nil
	})
}

func parseFinite(text string) (x float64, finite bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}
