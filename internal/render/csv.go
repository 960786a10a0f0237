package render

import (
	"bufio"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

func writeCSV(w *bufio.Writer, r *table.Result, o Options) error {
	return writeSeparated(w, r.MainTable(), ',', o)
}

func writeTSV(w *bufio.Writer, r *table.Result, o Options) error {
	return writeSeparated(w, r.MainTable(), '\t', o)
}

// writeSeparated writes a table as RFC 4180 does, with any separator. It appends to one
// buffer because encoding/csv needs a string per cell, and tables have hundreds of millions.
func writeSeparated(w *bufio.Writer, t *table.Table, separator byte, o Options) error {
	encoder := csvEncoder{
		columns:    t.Columns,
		written:    t.Written(),
		separator:  separator,
		onTerminal: o.OnTerminal,
	}
	var header []table.Value
	for _, c := range t.Columns {
		header = append(header, table.Str(c.Name))
	}
	line := encoder.appendLine(nil, header)
	if _, err := w.Write(line); err != nil {
		return err
	}
	for _, row := range t.RowsAhead {
		line = encoder.appendLine(line[:0], row.Cells)
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// csvEncoder makes the lines of one table.
type csvEncoder struct {
	columns    []table.Column
	written    []int // indexes of columns
	separator  byte
	onTerminal bool
}

func (e *csvEncoder) appendLine(line []byte, cells []table.Value) []byte {
	start := len(line)
	for position, column := range e.written {
		if position > 0 {
			line = append(line, e.separator)
		}
		if v := cells[column]; v.Kind == table.IsString {
			line = e.appendText(line, v.Str)
		} else {
			line = AppendPlain(line, v, e.columns[column].Decimals)
		}
	}
	if len(line) == start { // readers skip an empty line
		line = append(line, `""`...)
	}
	return append(line, '\n')
}

func (e *csvEncoder) appendText(line []byte, text string) []byte {
	if looksLikeFormula(text) {
		text = "'" + text
	}
	if e.onTerminal {
		text = Escape(text)
	}
	if !e.needsQuotes(text) {
		return append(line, text...)
	}
	line = append(line, '"')
	line = append(line, strings.ReplaceAll(text, `"`, `""`)...)
	return append(line, '"')
}

// looksLikeFormula reports whether a spreadsheet would run a cell with this text.
func looksLikeFormula(text string) bool {
	trimmed := strings.TrimLeft(text, " \t\r\n")
	return trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0
}

// needsQuotes counts semicolons too: spreadsheets in many locales split at them, which could start a formula in
// mid-name.
func (e *csvEncoder) needsQuotes(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == e.separator || alwaysQuoted[c] {
			return true
		}
	}
	return false
}

// alwaysQuoted is a table because strings.ContainsAny would build one for each cell.
var alwaysQuoted = [256]bool{'"': true, '\r': true, '\n': true, '\t': true, ';': true}
