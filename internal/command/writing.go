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
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Writing holds the flags that say which rows and columns are written, where, and in what format.
type Writing struct {
	// Path is "" for standard output. It and Format are settled by Run.
	Path   string
	Format render.Format

	flags                *pflag.FlagSet
	format, unit, label  *flagtype.Value[string]
	top, digits          *flagtype.Value[int]
	width                *flagtype.Value[float64]
	table, sort, caption string
	columns              []string
}

// MostDigits is the most decimals that a user may ask for: a second's nanoseconds.
const MostDigits = 9

// NewWriting declares the output flags.
func NewWriting(flags *pflag.FlagSet) *Writing {
	w := &Writing{flags: flags}
	section(flags, OutputSection, w.declare)
	return w
}

func (w *Writing) declare(flags *pflag.FlagSet) {
	w.format = flagtype.Choice(flags, "format", "output format", render.Names()...)
	flags.StringVarP(&w.Path, "output", "o", "", "write to this `FILE`, in the format of its extension")
	flags.StringVar(&w.table, "table", "", "only the table with this `NAME`")
	flags.StringSliceVar(&w.columns, "columns", nil, "these `COLUMNS`, with commas between them, or all")
	flags.StringVar(&w.sort, "sort", "", "order by this `COLUMN`; add :asc or :desc to turn it")
	w.top = flagtype.Count(flags, "top", flagtype.NoDefault, "only the first N rows; 0 is all", 0, math.MaxInt)
	w.unit = flagtype.Choice(flags, "unit", "unit of durations for human readers", render.Units...)
	w.digits = flagtype.Count(flags, "digits", flagtype.NoDefault, "decimals for human readers", 0, MostDigits)
	flags.StringVar(&w.caption, "caption", "", "caption `TEXT` in LaTeX, Typst and Markdown")
	w.label = flagtype.New(flags, "label", "LABEL", "", "label in LaTeX and Typst", parseLabel)
	w.width = flagtype.Width(flags, "",
		"room for a LaTeX or Typst table: single or double column, or a length; by default that of a plain article")
}

var validLabel = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9:._-]*$`)

func parseLabel(text string) (string, error) {
	if !validLabel.MatchString(text) {
		return "", errors.New("use letters, digits and : . _ -, such as tab:ranges")
	}
	return text, nil
}

// Run checks the flags, answers, and arranges the result for Write.
func (w *Writing) Run(c *Command, run Runner, s *session.Session, args []string) (*table.Result, error) {
	if err := w.check(c); err != nil {
		return nil, err
	}
	s.Output = w.Path
	s.ForPeople = !w.Format.Exact
	result, err := run(s, args)
	if err != nil {
		return nil, err
	}
	if err := w.arrange(result, s.ForPeople); err != nil {
		return nil, err
	}
	if w.Format.Print {
		w.reportFit(result)
	}
	return result, nil
}

// Fit says how a result's main table fits a printed page.
func (w *Writing) Fit(r *table.Result) render.Fit {
	return render.FitOf(r.MainTable(), w.options(render.Options{}))
}

func (w *Writing) reportFit(r *table.Result) {
	fit := w.Fit(r)
	if len(fit.Dropped) > 0 {
		r.Notes.Addf(diag.LeftOut,
			"The page has no room for %s of table %s; --columns chooses, and --width gives more.",
			human.List(fit.Dropped, len(fit.Dropped)), r.MainTable().Name)
	}
	main := r.MainTable()
	cure := "Choose fewer --columns"
	if main.IsCrossed {
		cure = "Name fewer variants or give them shorter labels"
	}
	if fit.Excess > 0 {
		r.Warnings.Addf(diag.TooWide, "Table %s is about %.0f pt too wide for the page, even in a small font. "+
			"%s, or give more --width.", main.Name, math.Ceil(fit.Excess), cure)
	}
	const rowsOnAPage = 40
	if main.Len > rowsOnAPage {
		r.Notes.Addf(diag.Method, "Table %s has %s, and a page holds about %d; --top keeps the first.",
			main.Name, human.Plural(main.Len, "row"), rowsOnAPage)
	}
}

// check settles the format and rejects unknown names, before any export is read.
func (w *Writing) check(c *Command) error {
	if w.Path == "-" {
		w.Path = ""
	}
	format, known := render.Find(w.format.Is, w.Path)
	if !known {
		return diag.Usagef("the extension of %s names no format; add --format with one of: %s",
			w.Path, strings.Join(render.Names(), ", "))
	}
	w.Format = format
	if w.table == "" {
		return nil
	}
	var names []string
	for _, schema := range c.Tables {
		if !slices.Contains(names, schema.Name) {
			names = append(names, schema.Name)
		}
	}
	name, _, _ := strings.Cut(w.table, ":") // a report of stats may have a form after that
	if err := human.Choose("table", name, names); err != nil {
		return diag.Usagef("%s has %w", c.Name, err)
	}
	return nil
}

// Write renders a result. The terminal's part of the options is the caller's to give.
func (w *Writing) Write(to io.Writer, r *table.Result, o render.Options) error {
	return w.Format.Write(to, r, w.options(o))
}

func (w *Writing) options(o render.Options) render.Options {
	o.PageWidth = w.width.Is
	o.Unit = w.unit.Is
	o.Digits = w.digits.Or(-1)
	o.Caption = cmp.Or(w.caption, o.Caption)
	o.Label = w.label.Is
	return o
}
