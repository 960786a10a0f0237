// Package flagtype has the kinds of flag value that nsysq takes, written as people type them.
package flagtype

import (
	"fmt"
	"regexp"
	"slices"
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
	if err != nil {
		return err
	}
	v.Is = parsed
	v.Given = true
	v.shown = text
	return nil
}

// String is the value as it was typed.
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

// New declares a flag. Kind names its value in help. Its default is text too, and "" for none.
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

// Repeatable declares a flag that adds to a list each time that it is given.
func Repeatable[T any](flags *pflag.FlagSet, name, kind, usage string, list *[]T, parse func(string) ([]T, error)) {
	New(flags, name, kind, "", usage, func(text string) ([]T, error) {
		items, err := parse(text)
		*list = append(*list, items...)
		return items, err
	})
}

// Text declares a text for which "" is a value like any other.
func Text(flags *pflag.FlagSet, name, kind, usage string) *Value[string] {
	return New(flags, name, kind, "", usage, func(text string) (string, error) { return text, nil })
}

// Regexp declares a regular expression; it is nil unless there is one.
func Regexp(flags *pflag.FlagSet, name, usage string) *Value[*regexp.Regexp] {
	return New(flags, name, "REGEX", "", usage, regexp.Compile)
}

// Choices is the annotation of a flag that lists its values, for shell completion.
const Choices = "choices"

// OfferChoices gives a declared flag that annotation.
func OfferChoices(flags *pflag.FlagSet, name string, choices []string) {
	flags.Lookup(name).Annotations = map[string][]string{Choices: choices}
}

// Choice declares one of some words, without a default.
func Choice(flags *pflag.FlagSet, name, usage string, words ...string) *Value[string] {
	return oneOf(flags, name, "", usage, words, words)
}

// Enum declares one of some constants, each typed as its String.
func Enum[T fmt.Stringer](flags *pflag.FlagSet, name string, fallback T, usage string, values []T) *Value[T] {
	return oneOf(flags, name, fallback.String(), usage, wordsOf(values), values)
}

// OptionalEnum is Enum without a default.
func OptionalEnum[T fmt.Stringer](flags *pflag.FlagSet, name, usage string, values []T) *Value[T] {
	return oneOf(flags, name, "", usage, wordsOf(values), values)
}

func wordsOf[T fmt.Stringer](values []T) []string {
	var words []string
	for _, value := range values {
		words = append(words, value.String())
	}
	return words
}

// Several declares any of some words. They may have commas between them, or the flag may be repeated.
// It returns what tells whether a word was given.
func Several(flags *pflag.FlagSet, name, usage string, words ...string) func(word string) bool {
	var given []string
	Repeatable(flags, name, "WORDS", usage+": "+strings.Join(words, ", "), &given, func(text string) ([]string, error) {
		var typed []string
		for word := range strings.SplitSeq(text, ",") {
			word = strings.ToLower(strings.TrimSpace(word))
			if err := human.Choose("choice", word, words); err != nil {
				return nil, err
			}
			typed = append(typed, word)
		}
		return typed, nil
	})
	OfferChoices(flags, name, words)
	return func(word string) bool { return slices.Contains(given, word) }
}

func oneOf[T any](flags *pflag.FlagSet, name, fallback, usage string, words []string, values []T) *Value[T] {
	parse := func(text string) (value T, err error) {
		word := strings.ToLower(strings.TrimSpace(text))
		if err := human.Choose("choice", word, words); err != nil {
			return value, err
		}
		return values[slices.Index(words, word)], nil
	}
	v := New(flags, name, "WORD", fallback, usage+": "+strings.Join(words, ", "), parse)
	OfferChoices(flags, name, words)
	return v
}
