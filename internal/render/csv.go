package render

import (
	"bufio"
	"math"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

// separated writes the main table as RFC 4180 does, with any separator. It appends to one
// buffer because encoding/csv needs a string per cell, and tables have hundreds of millions.
func separated(separator byte) func(*bufio.Writer, *table.Result, Options) error {
	return func(w *bufio.Writer, r *table.Result, o Options) error {
		t := r.MainTable()
		columns := t.Written()
		var line []byte
		write := func(cells []table.Value) error {
			line = line[:0]
			for i, k := range columns {
				if i > 0 {
					line = append(line, separator)
				}
				if v := cells[k]; v.Kind == table.IsString {
					line = appendField(line, v.Str, separator, o.OnTerminal)
				} else {
					line = AppendPlain(line, v, t.Columns[k].Decimals)
				}
			}
			if len(line) == 0 { // readers skip an empty line
				line = append(line, `""`...)
			}
			line = append(line, '\n')
			_, err := w.Write(line)
			return err
		}
		var header []table.Value
		for _, c := range t.Columns {
			header = append(header, table.Str(c.Name))
		}
		if err := write(header); err != nil {
			return err
		}
		for _, row := range t.Rows {
			if err := write(row.Cells); err != nil {
				return err
			}
		}
		return nil
	}
}

func appendField(line []byte, text string, separator byte, onTerminal bool) []byte {
	// A spreadsheet would run such a cell as a formula.
	if trimmed := strings.TrimLeft(text, " \t\r\n"); trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0 {
		text = "'" + text
	}
	if onTerminal {
		text = Escape(text)
	}
	// Spreadsheets in many locales split at semicolons, which could start a formula in mid-name.
	if strings.IndexByte(text, separator) < 0 && !strings.ContainsAny(text, "\"\r\n\t;") {
		return append(line, text...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// AppendPlain appends a number or truth value as machine formats hold it, and nothing for null.
func AppendPlain(line []byte, v table.Value, decimals int) []byte {
	switch {
	case v.Kind == table.IsInt:
		return strconv.AppendInt(line, v.Int, 10)
	case v.Kind == table.IsBool:
		return strconv.AppendBool(line, v.Int != 0)
	case v.Kind != table.IsFloat:
		return line
	case decimals > 0: // ties go up
		scale := math.Pow10(decimals)
		return strconv.AppendFloat(line, math.Floor(v.Number()*scale+0.5)/scale, 'f', decimals, 64)
	case v.Number() != 0 && math.Abs(v.Number()) < 1e-6 || math.Abs(v.Number()) >= 1e21:
		return strconv.AppendFloat(line, v.Number(), 'e', -1, 64)
	}
	return strconv.AppendFloat(line, v.Number(), 'f', -1, 64)
}
