// Package human writes and reads quantities the way people do.
package human

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Duration gives four significant digits in the unit that suits them: "765.4 ms", "97.4 ms", "1.165 s".
func Duration(ns int64) string {
	switch size := math.Abs(float64(ns)); {
	case ns == 0:
		return "0"
	case size < 1e3:
		return fmt.Sprintf("%d ns", ns)
	case size < 999.95e3:
		return fmt.Sprintf("%.1f µs", float64(ns)/1e3)
	case size < 999.95e6:
		return fmt.Sprintf("%.1f ms", float64(ns)/1e6)
	case size < 99.9995e9:
		return fmt.Sprintf("%.3f s", float64(ns)/1e9)
	}
	return fmt.Sprintf("%.1f s", float64(ns)/1e9)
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
	for _, u := range []struct {
		name string
		size int64
	}{{"s", 1e9}, {"ms", 1e6}, {"µs", 1e3}} {
		if ns >= u.size || ns <= -u.size {
			return strings.TrimSuffix(strings.TrimRight(big.NewRat(ns, u.size).FloatString(9), "0"), ".") + " " + u.name
		}
	}
	return Duration(ns)
}

// Instant writes a time since the capture's start to the microsecond, as --from takes it.
func Instant(ns int64) string { return big.NewRat(ns, 1e9).FloatString(6) + " s" }

// Bytes uses decimal units, as Nsight Systems does.
func Bytes(n int64) string {
	size, unit := float64(n), ""
	for _, larger := range []string{"kB", "MB", "GB", "TB", "PB"} {
		if math.Abs(size) < 999.95 {
			break
		}
		size, unit = size/1000, larger
	}
	switch {
	case n == 0:
		return "0"
	case unit == "":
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

// Plural counts a noun: "1 gap", "2 launches".
func Plural[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch") || strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "py"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return Count(n) + " " + noun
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

// List joins words for a sentence, and counts those past the first few.
func List(words []string, most int) string {
	if len(words) > most {
		words = append(words[:most:most], Count(len(words)-most)+" more")
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Clip shortens a name that is quoted in a sentence.
func Clip(name string) string {
	if runes := []rune(name); len(runes) > 60 {
		return string(runes[:36]) + "…" + string(runes[len(runes)-23:])
	}
	return name
}

// Nearest is the candidate most like word, or "" if there is none.
func Nearest(word string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	word = strings.ToLower(Clip(word))
	best, least := "", math.MaxInt
	for _, candidate := range candidates {
		lower := strings.ToLower(Clip(candidate))
		distance := 4 * levenshtein.ComputeDistance(word, lower)
		if len(lower) == len(word) && slices.Equal(slices.Sorted(slices.Values([]byte(lower))), slices.Sorted(slices.Values([]byte(word)))) {
			distance /= 2 // swapped letters are one slip, not two
		}
		if strings.Contains(lower, word) {
			distance = min(distance, 4+distance/16)
		}
		if cmp.Or(cmp.Compare(distance, least), cmp.Compare(candidate, best)) < 0 {
			best, least = candidate, distance
		}
	}
	return best
}

// Choose checks a word against the choices, and suggests one if it is not among them.
func Choose(what, word string, choices []string) error {
	if slices.Contains(choices, word) {
		return nil
	}
	return fmt.Errorf("no %s %q; did you mean %q? There are: %s", what, word, Nearest(word, choices), strings.Join(choices, ", "))
}

var quantity = regexp.MustCompile(`^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)[\s\p{Zs}]*(\S*)$`)

// parse reads a number with a unit exactly, rounding only below the smallest unit.
func parse(text string, units map[string]int64, examples string) (int64, error) {
	match := quantity.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return 0, fmt.Errorf("write a number and a unit, such as %s", examples)
	}
	number, _ := new(big.Rat).SetString(match[1])
	size, known := units[match[2]]
	switch {
	case match[2] == "" && number.Sign() == 0:
		return 0, nil
	case match[2] == "" && !known:
		return 0, fmt.Errorf("%s needs a unit, such as %[1]sms or %[1]sus", match[1])
	case !known:
		return 0, fmt.Errorf("unknown unit %q; write such as %s", match[2], examples)
	}
	value, err := strconv.ParseInt(number.Mul(number, big.NewRat(size, 1)).FloatString(0), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("too large; write such as %s", examples)
	}
	return value, nil
}

// ParseDuration reads "1ms", "1 ms", "1000us", "1000µs" or "0.001s" as nanoseconds.
func ParseDuration(text string) (int64, error) {
	return parse(text, map[string]int64{"ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "usec": 1e3, "ms": 1e6, "msec": 1e6,
		"s": 1e9, "sec": 1e9, "m": 60e9, "min": 60e9, "h": 3600e9}, "1ms, 250us or 0.5s")
}

// ParseBytes reads "64GB", "512 MiB" or a plain number of bytes.
func ParseBytes(text string) (int64, error) {
	return parse(text, map[string]int64{"": 1, "b": 1, "k": 1e3, "kb": 1e3, "m": 1e6, "mb": 1e6, "g": 1e9, "gb": 1e9, "t": 1e12, "tb": 1e12,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40}, "500MB or 64GB")
}
