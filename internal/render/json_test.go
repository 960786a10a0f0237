package render

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

func TestJSON(t *testing.T) {
	ranges := rangesTable()
	ranges.Chosen = []int{0, 3}
	ranges.Columns[3].FormerName = "pct"
	empty := namesTable()
	empty.Name = "empty"
	r := &table.Result{
		Command:  "ranges",
		Inputs:   []string{"a", "b"},
		Tables:   []*table.Table{ranges, empty},
		Warnings: diag.List{{Code: diag.Skew, Message: "<1 µs", Source: "a"}},
		Text:     []string{"Prose."},
	}
	checkText(t, written(t, "json", r, usualOptions), `
{"schema": 1, "command": "ranges", "inputs": ["a","b"],
 "tables": {
  "rows": [
   {"name": "step", "share": 62.5, "pct": 62.5},
   {"name": "a_b&c", "share": null, "pct": null}],
  "empty": []},
 "warnings": [{"code":"skew","message":"<1 µs","source":"a"}],
 "notes": [],
 "text": ["Prose."]}
`)
}

func TestJSONTextReadsBackAndCannotMoveACursor(t *testing.T) {
	for _, text := range []string{"", "plain", `"`, `\`, "\n\x1b\x7f", "µ漢", "\u009b\u202e"} {
		encoded := AppendJSON(nil, table.Str(text))
		var decoded string
		if err := json.Unmarshal(encoded, &decoded); err != nil || decoded != text {
			t.Errorf("%q read back as %q, %v", text, decoded, err)
		}
		if strings.ContainsFunc(string(encoded), controlsTerminal) {
			t.Errorf("%q has a control character", encoded)
		}
	}
}
