// Package flagtype has the kinds of flag value that nsysq takes, written as people type them.
package flagtype

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
)

// Value is a flag's value, and whether the user gave it.
type Value[T any] struct {
	Is    T
	Given bool

	kind, shown string
	parse       func(string) (T, error)
}

// Set parses the user's text.
func (v *Value[T]) Set(text string) error {
	parsed, err := v.parse(text)
	if err == nil {
		v.Is, v.Given, v.shown = parsed, true, text
	}
	return err
}

func (v *Value[T]) String() string { return v.shown }

// Type names the value in help.
func (v *Value[T]) Type() string { return v.kind }

// Or is the value if it was given, and else the fallback.
func (v *Value[T]) Or(fallback T) T {
	if v.Given {
		return v.Is
	}
	return fallback
}

// Pointer is the value if it was given, and else nil.
func (v *Value[T]) Pointer() *T {
	if v.Given {
		return &v.Is
	}
	return nil
}

// New declares a flag. Its default is text too, and "" for none.
func New[T any](flags *pflag.FlagSet, name, kind, fallback, usage string, parse func(string) (T, error)) *Value[T] {
	v := &Value[T]{kind: kind, parse: parse}
	if fallback != "" {
		if err := v.Set(fallback); err != nil {
			panic(fmt.Sprintf("default of --%s: %v", name, err))
		}
		v.Given = false
	}
	flags.Var(v, name, usage)
	return v
}

// Duration declares a length of time in nanoseconds.
func Duration(flags *pflag.FlagSet, name, fallback, usage string) *Value[int64] {
	return New(flags, name, "DURATION", fallback, usage, func(text string) (int64, error) {
		ns, err := human.ParseDuration(text)
		if err == nil && ns < 0 {
			err = errors.New("it cannot be negative")
		}
		return ns, err
	})
}

// Time declares an instant in nanoseconds, which may be before the capture's start.
func Time(flags *pflag.FlagSet, name, usage string) *Value[int64] {
	return New(flags, name, "TIME", "", usage, human.ParseDuration)
}

// Size declares a positive number of bytes.
func Size(flags *pflag.FlagSet, name, fallback, usage string) *Value[int64] {
	return New(flags, name, "SIZE", fallback, usage, func(text string) (int64, error) {
		n, err := human.ParseBytes(text)
		if err == nil && n <= 0 {
			err = errors.New("it must be above 0")
		}
		return n, err
	})
}

// Count declares a whole number in a range.
func Count(flags *pflag.FlagSet, name, fallback, usage string, least, most int) *Value[int] {
	return New(flags, name, "N", fallback, usage, func(text string) (int, error) {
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

// Percent declares a share, such as "5%", as a fraction.
func Percent(flags *pflag.FlagSet, name, fallback, usage string) *Value[float64] {
	return New(flags, name, "PERCENT", fallback, usage, func(text string) (float64, error) {
		number, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
		x, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil || !(x >= 0) || math.IsInf(x, 0) || !hasSign && x != 0 {
			return 0, errors.New("write a percentage with its sign, such as 5%")
		}
		return x / 100, nil
	})
}

// Positive declares a real number above 0.
func Positive(flags *pflag.FlagSet, name, fallback, usage string) *Value[float64] {
	return New(flags, name, "NUMBER", fallback, usage, func(text string) (float64, error) {
		x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || !(x > 0) || math.IsInf(x, 0) {
			return 0, errors.New("write a number above 0")
		}
		return x, nil
	})
}

// Regexp declares a regular expression; it is nil unless there is one.
func Regexp(flags *pflag.FlagSet, name, usage string) *Value[*regexp.Regexp] {
	return New(flags, name, "REGEX", "", usage, regexp.Compile)
}

// Choices is the annotation of a flag that lists its values, for shell completion.
const Choices = "choices"

// Choice declares one of some words.
func Choice(flags *pflag.FlagSet, name, fallback, usage string, choices ...string) *Value[string] {
	v := New(flags, name, "WORD", fallback, usage+": "+strings.Join(choices, ", "), func(text string) (string, error) {
		word := strings.ToLower(strings.TrimSpace(text))
		return word, human.Choose("choice", word, choices)
	})
	flags.Lookup(name).Annotations = map[string][]string{Choices: choices}
	return v
}
