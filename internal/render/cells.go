package render

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

// Escape makes visible whatever could move a terminal's cursor or reorder its text.
func Escape(text string) string {
	unsafe := func(r rune) bool {
		return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unsafe(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}

// Scale is a unit of display.
type Scale struct {
	Name string
	Size int64
}

var (
	timeScales = []Scale{{"s", 1e9}, {"ms", 1e6}, {"µs", 1e3}, {"ns", 1}}
	byteScales = []Scale{{"GB", 1e9}, {"MB", 1e6}, {"kB", 1e3}, {"B", 1}}
)

// Units are the values of Options.Unit.
var Units = []string{"ns", "us", "µs", "ms", "s"}

func scaleFor(scales []Scale, size float64) Scale {
	for _, s := range scales {
		if size >= float64(s.Size) {
			return s
		}
	}
	return scales[len(scales)-1]
}

// TimeScale is the named unit or, if name is empty, the largest one below a duration.
func TimeScale(name string, ns float64) Scale {
	if i := slices.IndexFunc(timeScales, func(s Scale) bool { return s.Name == strings.Replace(name, "us", "µs", 1) }); i >= 0 {
		return timeScales[i]
	}
	return scaleFor(timeScales, ns)
}

// Fixed writes a number in a scale. Integers never pass through a float.
func Fixed(v table.Value, s Scale, digits int) string {
	if v.Kind == table.IsFloat {
		return strconv.FormatFloat(v.Number()/float64(s.Size), 'f', digits, 64)
	}
	return big.NewRat(v.Int, s.Size).FloatString(digits)
}

// Cell writes a value for a human reader, with its own unit. Text is not escaped.
func Cell(c *table.Column, v table.Value, origin int64, o Options) string {
	digits := func(usual int) int {
		if o.Digits >= 0 {
			return o.Digits
		}
		return usual
	}
	whole := v.Int
	if v.Kind == table.IsFloat {
		whole = int64(math.Round(v.Number()))
	}
	switch {
	case v.Kind == table.IsNull:
		return cmp.Or(c.None, "n/a")
	case v.Kind == table.IsString:
		return v.Str
	case v.Kind == table.IsBool:
		return [...]string{"no", "yes"}[v.Int]
	case c.Unit == table.Nanos && (o.Unit != "" || o.Digits >= 0):
		s := TimeScale(o.Unit, math.Abs(v.Number()))
		return Fixed(v, s, digits(min(3, len(fmt.Sprint(s.Size))-1))) + " " + s.Name
	case c.Unit == table.Nanos:
		return human.Duration(whole)
	case c.Unit == table.Time:
		return human.Instant(whole - origin)
	case c.Unit == table.Bytes:
		return sizeCell(whole, o.Digits)
	case c.Unit == table.Rate:
		return sizeCell(whole, o.Digits) + "/s"
	case c.Unit == table.Percent && o.Digits < 0:
		return human.Percent(v.Number())
	case c.Unit == table.Percent:
		return Fixed(v, Scale{Size: 1}, o.Digits) + "%"
	case c.Unit == table.Ratio && o.Digits < 0 && v.Number() > 0 && v.Number() < 0.001:
		return "<0.001×"
	case c.Unit == table.Ratio:
		return Fixed(v, Scale{Size: 1}, digits(min(significant(v.Number(), 3), 3))) + "×"
	case v.Kind == table.IsFloat && c.Decimals > 0:
		return Fixed(v, Scale{Size: 1}, digits(c.Decimals))
	case v.Kind == table.IsFloat && c.Unit != table.Number:
		return strconv.FormatFloat(v.Number(), 'f', digits(-1), 64)
	case v.Kind == table.IsFloat && v.Number() != 0 && math.Abs(v.Number()) < 1e-4:
		return strconv.FormatFloat(v.Number(), 'e', digits(1), 64)
	case v.Kind == table.IsFloat:
		return Fixed(v, Scale{Size: 1}, digits(significant(v.Number(), 3)))
	case c.Unit == table.Count:
		return human.Count(whole)
	}
	return strconv.FormatInt(whole, 10)
}

// sizeCell writes bytes in the unit that suits them, with that many decimals unless it is negative.
func sizeCell(bytes int64, digits int) string {
	text := human.Bytes(bytes)
	_, unit, _ := strings.Cut(text, " ")
	power := slices.Index([]string{"B", "kB", "MB", "GB", "TB", "PB"}, unit)
	if digits < 0 || power < 1 {
		return text
	}
	return Fixed(table.Int(bytes), Scale{unit, int64(math.Pow10(3 * power))}, digits) + " " + unit
}

// significant is the number of decimals that shows that many digits of x.
func significant(x float64, digits int) int {
	if x == 0 {
		return 0
	}
	return min(max(digits-1-int(math.Floor(math.Log10(math.Abs(x)))), 0), 9)
}

// view is the part of a table that a human reader gets.
type view struct {
	*table.Table
	columns []int
	rows    []table.Row
	// marks are, per row, the numbers from 1 of its footnotes.
	marks [][]int
}

// newView takes up to limit rows, and adds their footnotes to notes.
func newView(t *table.Table, limit int, notes *[]string) *view {
	v := &view{Table: t, columns: t.Written()}
	for i := range min(limit, t.Len) {
		if limit == len(t.Preview) && limit < t.Len {
			i = t.Preview[i]
		}
		row := t.Row(i)
		var marks []int
		if t.Footnotes != nil {
			for _, note := range t.Footnotes(row) {
				if !slices.Contains(*notes, note) {
					*notes = append(*notes, note)
				}
				marks = append(marks, slices.Index(*notes, note)+1)
			}
		}
		slices.Sort(marks)
		v.rows, v.marks = append(v.rows, row), append(v.marks, marks)
	}
	if t.Chosen == nil && t.Brief != "" {
		v.columns = briefColumns(t, v.rows)
	}
	return v
}

// judgedRows is how many of the first rows decide what a table shows.
const judgedRows = 1000

// ShownColumns are the columns that a human reader gets, judged by the first rows.
func ShownColumns(t *table.Table) []int { return newView(t, judgedRows, new([]string)).columns }

// briefColumns are the columns of Schema.Brief that are worth showing for these rows.
func briefColumns(t *table.Table, rows []table.Row) (columns []int) {
	for _, word := range strings.Fields(t.Brief) {
		k := t.Index(strings.TrimRight(word, "?*"))
		if k < 0 || slices.Contains(columns, k) {
			continue
		}
		telling := func(r table.Row) bool {
			if strings.HasSuffix(word, "*") {
				return r.Cells[k] != rows[0].Cells[k]
			}
			return r.Cells[k].Int != 0 || r.Cells[k].Str != ""
		}
		if word == t.Columns[k].Name || slices.ContainsFunc(rows, telling) {
			columns = append(columns, k)
		}
	}
	return columns
}

// isText reports whether a column is aligned to the left.
func (v *view) isText(column int) bool {
	return v.Columns[column].Unit == table.Text &&
		!slices.ContainsFunc(v.rows, func(r table.Row) bool {
			return r.Cells[column].Kind == table.IsInt || r.Cells[column].Kind == table.IsFloat
		})
}

// nameColumn is the position among the shown columns of the one that takes indentation and footnote marks.
func (v *view) nameColumn() int {
	if at := slices.IndexFunc(v.columns, func(k int) bool { return v.Columns[k].Name == "name" }); at >= 0 {
		return at
	}
	return max(0, slices.IndexFunc(v.columns, func(k int) bool { return v.Columns[k].Unit == table.Text && v.Columns[k].Name != table.Source.Name }))
}

func (v *view) depth(row int) int { return v.rows[row].Depth() }

func superscript(marks []int) string {
	var words []string
	for _, mark := range marks {
		words = append(words, strings.Map(func(digit rune) rune { return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[digit-'0'] }, strconv.Itoa(mark)))
	}
	return strings.Join(words, " ")
}

// visible lists the tables that human readers get.
func visible(r *table.Result) []*table.Table {
	return slices.DeleteFunc(slices.Clone(r.Tables), func(t *table.Table) bool { return t.Quiet })
}

// Remarks gives a line per warning code, since many exports tend to raise the same ones.
func Remarks(warnings []diag.Remark) (lines []string) {
	others := map[diag.Code]int{}
	for _, w := range warnings {
		others[w.Code]++
	}
	for _, w := range warnings {
		switch n := others[w.Code] - 1; {
		case w.Source == "":
			lines = append(lines, fmt.Sprintf("%s: %s", w.Code, w.Message))
		case n == 0:
			lines = append(lines, fmt.Sprintf("%s: %s: %s", w.Code, w.Source, w.Message))
		case n > 0:
			lines = append(lines, fmt.Sprintf("%s: %s: %s (Also in %s; JSON lists each.)", w.Code, w.Source, w.Message, human.Plural(n, "other export")))
		}
		others[w.Code] = 0
	}
	return lines
}
