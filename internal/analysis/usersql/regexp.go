package usersql

import (
	"database/sql/driver"
	"fmt"
	"regexp"
	"sync"

	"modernc.org/sqlite"
)

// registerRegexp gives later connections the function behind SQLite's operator: x REGEXP y calls regexp(y, x).
var registerRegexp = sync.OnceValue(func() error {
	return sqlite.RegisterDeterministicScalarFunction("regexp", 2, matchRegexp)
})

// patterns maps the text of each to its *regexp.Regexp, since the function is called for every row.
var patterns sync.Map

func matchRegexp(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	if args[0] == nil || args[1] == nil {
		return nil, nil
	}
	text := asText(args[0])
	pattern, known := patterns.Load(text)
	if !known {
		compiled, err := regexp.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("REGEXP: %w", err)
		}
		pattern = compiled
		patterns.Store(text, compiled)
	}
	return pattern.(*regexp.Regexp).MatchString(asText(args[1])), nil
}

func asText(value driver.Value) string {
	if blob, isBlob := value.([]byte); isBlob {
		return string(blob)
	}
	return fmt.Sprint(value)
}
