package sqlite

import (
	"modernc.org/libc"
	codes "modernc.org/sqlite/lib"
)

// Statements cuts SQL after each semicolon that ends a statement. SQLite's own tokenizer decides, so one in a
// string, a name, a comment or a trigger does not. A piece may hold only a comment or a semicolon.
func Statements(text string) (statements []string, err error) {
	tls := libc.NewTLS()
	defer tls.Close()
	start := 0
	for i := range len(text) {
		if text[i] != ';' {
			continue
		}
		piece, err := libc.CString(text[start : i+1])
		if err != nil {
			return nil, err
		}
		if codes.Xsqlite3_complete(tls, piece) != 0 {
			statements = append(statements, text[start:i+1])
			start = i + 1
		}
		libc.Xfree(tls, piece)
	}
	return append(statements, text[start:]), nil
}
