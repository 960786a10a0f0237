package command

import (
	"cmp"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// Writing holds the flags that say which rows and columns are written, where, and in what format.
type Writing struct {
	Path   string
	Format render.Format

	flags                *pflag.FlagSet
	format, unit, label  *flagtype.Value[string]
	top, digits          *flagtype.Value[int]
	table, sort, caption string
	columns              []string
}

var validLabel = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9:._-]*$`)

// NewWriting declares the output flags.
func NewWriting(flags *pflag.FlagSet) *Writing {
	w := &Writing{flags: flags}
	section(flags, OutputSection, func(flags *pflag.FlagSet) {
		w.format = flagtype.Choice(flags, "format", "", "output format", render.Names()...)
		flags.StringVarP(&w.Path, "output", "o", "", "write to this `FILE`, in the format of its extension")
		flags.StringVar(&w.table, "table", "", "only the table with this `NAME`")
		flags.StringSliceVar(&w.columns, "columns", nil, "these `COLUMNS`, with commas between them, or all")
		flags.StringVar(&w.sort, "sort", "", "order by this `COLUMN`; add :asc or :desc to turn it")
		w.top = flagtype.Count(flags, "top", "", "only the first N rows; 0 is all", 0, math.MaxInt)
		w.unit = flagtype.Choice(flags, "unit", "", "unit of durations for human readers", render.Units...)
		w.digits = flagtype.Count(flags, "digits", "", "decimals for human readers", 0, 9)
		flags.StringVar(&w.caption, "caption", "", "caption `TEXT` in LaTeX, Typst and Markdown")
		w.label = flagtype.New(flags, "label", "LABEL", "", "label in LaTeX and Typst", func(text string) (string, error) {
			if !validLabel.MatchString(text) {
				return "", errors.New("use letters, digits and : . _ -, such as tab:ranges")
			}
			return text, nil
		})
	})
	return w
}

// Check settles the format and rejects unknown names, before any export is read.
func (w *Writing) Check(c *Command) error {
	if w.Path == "-" {
		w.Path = ""
	}
	var known bool
	if w.Format, known = render.Find(w.format.Is, w.Path); !known {
		return Usagef("the extension of %s names no format; add --format with one of: %s", w.Path, strings.Join(render.Names(), ", "))
	}
	var names []string
	for _, s := range c.Tables {
		if !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
	}
	if w.table != "" && len(names) > 0 {
		if err := human.Choose("table", w.table, names); err != nil {
			return Usagef("%s has %w", c.Name, err)
		}
	}
	return nil
}

// Arrange applies --table, --sort, --top and --columns.
func (w *Writing) Arrange(r *table.Result) error {
	if w.table != "" {
		t := r.Table(w.table)
		if t == nil {
			return Usagef("table %s is not made with these flags; `nsysq %s --help` says which flag adds it", w.table, r.Command)
		}
		r.Tables, r.Main, r.Lead, r.Picture, t.Quiet = []*table.Table{t}, t.Name, nil, nil, false
	}
	main := r.MainTable()
	if w.sort != "" {
		if err := w.sortTables(r, main); err != nil {
			return UsageError{err}
		}
	}
	w.showDurations(r) // after sorting, whose direction depends on the unit
	for _, t := range r.Tables {
		if w.top.Given && (t == main || t.Limit > 0) {
			t.Top(w.top.Is)
		}
	}
	if slices.Equal(w.columns, []string{"all"}) {
		main.Chosen, main.Quiet = main.Written(), false
		return nil
	}
	for _, name := range w.columns {
		k, err := main.Find(name)
		if err != nil {
			return UsageError{err}
		}
		if main.Quiet = false; !slices.Contains(main.Chosen, k) {
			main.Chosen = append(main.Chosen, k)
		}
	}
	return nil
}

// sortTables sorts every table that has the column.
func (w *Writing) sortTables(r *table.Result, main *table.Table) error {
	name, ascending := strings.CutSuffix(w.sort, ":asc")
	name, descending := strings.CutSuffix(name, ":desc")
	_, missing := main.Find(name)
	for _, t := range r.Tables {
		k, err := t.Find(name)
		if err != nil {
			continue
		}
		t.Sort(k, ascending || !descending && t.Columns[k].Ascends())
		t.Sorted = true
		if missing = nil; t.Brief != "" && !slices.Contains(strings.Fields(t.Brief), t.Columns[k].Name) {
			// The order makes no sense without its column, so it must not be among those dropped for width.
			brief := strings.Fields(t.Brief)
			t.Brief = strings.Join(slices.Insert(brief, max(len(brief)/2, slices.Index(brief, "name")+1), t.Columns[k].Name), " ")
		}
	}
	return missing
}

// Write renders a result. The terminal's part of the options is the caller's to give.
func (w *Writing) Write(to io.Writer, r *table.Result, o render.Options) error {
	o.Unit, o.Digits, o.Caption, o.Label = w.unit.Is, w.digits.Or(-1), cmp.Or(w.caption, o.Caption), w.label.Is
	return w.Format.Write(to, r, o)
}
