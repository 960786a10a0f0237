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

func writeJSON(w *bufio.Writer, r *table.Result, _ Options) error {
	put(w, `{"schema": `, jsonSchema, `, "command": `, marshal(r.Command), `, "inputs": `, marshal(append([]string{}, r.Inputs...)), ",\n \"tables\": {")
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
	put(w, "},\n \"warnings\": ", marshal(append([]diag.Remark{}, r.Warnings...)), ",\n \"notes\": ", marshal(append([]string{}, r.Notes...)))
	if len(r.Text) > 0 {
		put(w, ",\n \"text\": ", marshal(r.Text))
	}
	put(w, "}\n")
	return nil
}

func writeJSONRows(w *bufio.Writer, t *table.Table) error {
	var columns []int
	var keys []string
	addKey := func(column int, name string) {
		columns = append(columns, column)
		keys = append(keys, ", "+marshal(name)+": ")
	}
	for _, k := range t.Written() {
		addKey(k, t.Columns[k].Name)
		if former := t.Columns[k].FormerName; former != "" {
			addKey(k, former)
		}
	}
	keys[0] = "\n   {" + keys[0][2:]
	var line []byte
	for n, row := range t.Rows {
		if line = line[:0]; n > 0 {
			line = append(line, ',')
		}
		for i, k := range columns {
			line = AppendJSON(append(line, keys[i]...), row.Cells[k])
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
		for i := range len(v.Str) {
			if c := v.Str[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
				return append(line, marshal(v.Str)...)
			}
		}
		return append(append(append(line, '"'), v.Str...), '"')
	}
	return AppendPlain(line, v, 0)
}

// marshal also escapes the control characters above ASCII's, which JSON allows but a terminal obeys.
func marshal[T string | []string | []diag.Remark](value T) string {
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
