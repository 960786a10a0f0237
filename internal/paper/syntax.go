package paper

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/nsysq/nsysq/internal/base/human"
)

// decodeError gives an error of the TOML library its line, and a cure.
func (m *Manifest) decodeError(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return m.unknownKeyError(&unknown.Errors[0])
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		return m.syntaxError(syntax)
	}
	message := strings.TrimPrefix(err.Error(), "toml: ")
	return fmt.Errorf("%s: %s; `nsysq paper --init` writes an example", m.path, message)
}

// unknownKeyError follows the key's path down the manifest's types, to the part that is wrong.
func (m *Manifest) unknownKeyError(err *toml.DecodeError) error {
	line, _ := err.Position()
	section := reflect.TypeFor[Manifest]()
	var wrong string
	for _, key := range err.Key() {
		wrong = key
		inner, known := keysOf(section)[key]
		if !known {
			break
		}
		section = inner
	}
	meant := human.Nearest(wrong, slices.Sorted(maps.Keys(keysOf(section))))
	return fmt.Errorf("%s:%d: unknown key %q; did you mean %q?", m.path, line, wrong, meant)
}

// keysOf maps a section's keys to their types.
func keysOf(t reflect.Type) map[string]reflect.Type {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	keys := map[string]reflect.Type{}
	if t.Kind() != reflect.Struct {
		return keys
	}
	for _, field := range reflect.VisibleFields(t) {
		if key := field.Tag.Get("toml"); key != "" {
			keys[key] = field.Type
		}
	}
	return keys
}

var (
	// lookAlike matches what a word processor makes of spaces and quotes.
	lookAlike = regexp.MustCompile(`[\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}“”„‘’]`)
	// wrongType ends with the Go type that was wanted.
	wrongType = regexp.MustCompile(`^cannot (?:decode|store) .*?(\S+)$`)
)

func (m *Manifest) syntaxError(err *toml.DecodeError) error {
	line, _ := err.Position()
	at := func(cause, cure string) error { return fmt.Errorf("%s:%d: %s; %s", m.path, line, cause, cure) }
	text := strings.Split(m.text, "\n")[max(line-1, 0)]
	if odd := lookAlike.FindString(text); odd != "" {
		return at(fmt.Sprintf("this line has %+q, which only looks like a space or a quote", odd), "retype it")
	}
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if match := wrongType.FindStringSubmatch(message); match != nil {
		return at("this value has the wrong type", howToWrite(match[1]))
	}
	return at(message, "put text in plain double quotes, and paths or patterns with backslashes in single ones")
}

func howToWrite(goType string) string {
	switch goType {
	case "[]string":
		return `write a list, such as ["a", "b"]`
	case "string":
		return "write text in quotes"
	case "int":
		return "write a whole number"
	}
	return "tables, figures and numbers begin with [[double brackets]], and the rest with single ones"
}
