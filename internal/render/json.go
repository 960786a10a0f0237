package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

// jsonSchema changes only if a key is removed or changes its meaning, which is promised not to happen.
const jsonSchema = "1"

// writeJSON writes one object, with a line per row. It is made by hand so that the rows stream.
func writeJSON(w *bufio.Writer, r *table.Result, _ Options) error {
	put(w, `{"schema": `, jsonSchema)
	put(w, `, "command": `, marshal(r.Command))
	put(w, `, "inputs": `, marshalList(r.Inputs))
	put(w, ",\n", ` "tables": {`)
	for i, t := range r.Tables {
		if i > 0 {
			put(w, ",")
		}
		put(w, "\n  ", marshal(t.Name), ": [")
		if err := writeJSONRows(w, t); err != nil {
			return err
		}
		put(w, "]")
	}
	put(w, "}")
	put(w, ",\n", ` "warnings": `, marshalList(r.Warnings))
	put(w, ",\n", ` "notes": `, marshalList(r.Notes.Texts()))
	if r.Gate != nil {
		put(w, ",\n", ` "gate": `, marshal(*r.Gate))
	}
	if len(r.Text) > 0 {
		put(w, ",\n", ` "text": `, marshalList(r.Text))
	}
	put(w, "}\n")
	return nil
}

// jsonMember is a key of every row's object.
type jsonMember struct {
	// prefix is all that stands before the value: the key, and the punctuation around it.
	prefix string
	column int
}

// jsonMembers encodes the keys once for all rows. A column with a former name has two.
func jsonMembers(t *table.Table) []jsonMember {
	var members []jsonMember
	before := "\n   {"
	add := func(key string, column int) {
		members = append(members, jsonMember{prefix: before + marshal(key) + ": ", column: column})
		before = ", "
	}
	for _, column := range t.Written() {
		c := &t.Columns[column]
		add(c.Name, column)
		if c.FormerName != "" {
			add(c.FormerName, column)
		}
	}
	return members
}

func writeJSONRows(w *bufio.Writer, t *table.Table) error {
	members := jsonMembers(t)
	var line []byte
	for i, row := range t.RowsAhead {
		line = line[:0]
		if i > 0 {
			line = append(line, ',')
		}
		for _, m := range members {
			line = append(line, m.prefix...)
			line = AppendJSON(line, row.Cells[m.column])
		}
		line = append(line, '}')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// AppendJSON appends a value as JSON.
func AppendJSON(line []byte, v table.Value) []byte {
	switch v.Kind {
	case table.IsNull:
		return append(line, "null"...)
	case table.IsString:
		if !isPlainASCII(v.Str) {
			return append(line, marshal(v.Str)...)
		}
		line = append(line, '"')
		line = append(line, v.Str...)
		return append(line, '"')
	}
	return AppendPlain(line, v, 0)
}

// isPlainASCII reports whether text can stand between quotes as it is. Nearly every name can, and so skips the encoder.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// marshalList writes an empty list as [], never as null.
func marshalList[T string | diag.Remark](list []T) string {
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = marshal(item)
	}
	return "[" + strings.Join(items, ",") + "]"
}

// marshal also escapes the control characters above ASCII's, which JSON allows but a terminal obeys.
func marshal[T string | diag.Remark | table.Gate](value T) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // these types always encode

	var b strings.Builder
	for _, r := range strings.TrimSuffix(encoded.String(), "\n") {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
