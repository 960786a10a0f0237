// Package report makes one self-contained HTML page of a capture. Its numbers are those of the
// commands' tables, formatted here: the page's script only shows them.
package report

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// Options are the report's own flags.
type Options struct {
	// Range and Skip are passed on as --range and --skip, unless empty.
	Range, Skip string
	// MinGap is idle's --min.
	MinGap string
	Source string
	Ranks  bool
}

func (o Options) stepFlags() (flags []string) {
	if o.Range != "" {
		flags = append(flags, "--range="+o.Range)
	}
	if o.Skip != "" {
		flags = append(flags, "--skip="+o.Skip)
	}
	return flags
}

// Page is all that the page shows.
type Page struct {
	Title   string `json:"title"`
	Version string `json:"version"`
	// Shared are the sections about all exports together.
	Shared   []*section    `json:"shared"`
	Captures []*capture    `json:"captures"`
	Warnings []diag.Remark `json:"-"`
}

const allParts = command.EventParts | command.LinesParts

// Build runs the commands.
func Build(s *command.Session, args []string, o Options) (*Page, error) {
	againstItself := len(args) == 2 && args[0] == args[1] && !o.Ranks
	if againstItself {
		args = args[:1]
	}
	names, err := s.Resolve(args)
	if err != nil {
		return nil, err
	}
	if againstItself && len(names) == 1 {
		names = append(names, names[0])
	}
	if len(names) > 1 && slices.Contains(names, input.Stdin) {
		return nil, command.Usagef("a report of several exports reads each twice, which standard input does not allow; save it to a file")
	}
	page := &Page{Title: filepath.Base(names[0]), Version: s.Version, Shared: []*section{}}
	detailed := names[:1]
	switch {
	case len(names) == 2 && !o.Ranks:
		page.Title, detailed = filepath.Base(names[1])+" against "+page.Title, names
		err = page.addComparison(s, names, o)
	case len(names) > 1:
		page.Title = human.Plural(len(names), "export")
		detailed, err = page.addJob(s, names, o)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range detailed {
		loaded, err := s.Load(name, command.Needs{Parts: allParts})
		if err != nil {
			return nil, err
		}
		c, err := describe(s, loaded, o, len(detailed), len(names) == 1)
		if err != nil {
			return nil, err
		}
		if page.Captures = append(page.Captures, c); len(names) == 1 {
			page.Warnings = loaded.AllWarnings()
		}
	}
	return page, nil
}

// run answers a command that does its own loading.
func run(s *command.Session, name string, inputs []string, args ...string) (*table.Result, error) {
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	runner := command.Find(name).Bind(flags)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	return runner(s, inputs)
}

func (p *Page) addComparison(s *command.Session, names []string, o Options) error {
	shared := &section{ID: "compare", Title: "Comparison"}
	for _, by := range []string{"range", "kernel"} {
		result, err := run(s, "compare", names, append(o.stepFlags(), "--by="+by)...)
		if err != nil {
			return err
		}
		result.Tables[0].Title = "Cost per instance, by " + by
		if by == "range" {
			shared.addFigure(figure.Comparison, result, "The shift in cost of the costliest ranges")
			p.Warnings, shared.Warnings, result.Notes = result.Warnings, render.Remarks(result.Warnings), append(result.Notes, command.OneRunNote)
		} else {
			result.Lead, result.Notes = nil, nil
		}
		shared.add(result)
	}
	p.Shared = append(p.Shared, shared)
	return nil
}

// addJob adds the ranks' section, and picks the export to show in detail: the straggler's, or else the first.
func (p *Page) addJob(s *command.Session, names []string, o Options) (detailed []string, err error) {
	o.Skip = cmp.Or(o.Skip, "0")
	result, err := run(s, "ranks", names, o.stepFlags()...)
	if errors.As(err, new(steps.NoRepeatError)) {
		result, err = run(s, "ranks", names)
	}
	if err != nil {
		return nil, err
	}
	combined, err := run(s, "ranges", names, "--combine")
	if err != nil {
		return nil, err
	}
	detailed = names[:1]
	if stragglers := result.Table("stragglers"); stragglers != nil && stragglers.Len > 0 {
		detailed = []string{stragglers.Row(0).Get("source").Str}
	}
	shared := ranksSection(result)
	combined.Table("ranges").Title = "Ranges, combined over all exports"
	shared.add(combined, "ranges")
	p.Warnings, shared.Warnings, p.Shared = combined.Warnings, render.Remarks(combined.Warnings), append(p.Shared, shared)
	return detailed, nil
}

func ranksSection(result *table.Result) *section {
	s := &section{ID: "ranks", Title: "Ranks"}
	s.addFigure(figure.Ranks, result, "How long the other ranks waited for each rank, step by step")
	s.add(result, "stragglers", "ranks", "collectives", "steps")
	return s
}

//go:embed assets
var assets embed.FS

func asset(name string) string {
	content, _ := assets.ReadFile("assets/" + name) // embedded files are always there
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// Write writes the page. Its policy lets nothing load, and no script run but its own.
func (p *Page) Write(w io.Writer) error {
	script := "'use strict';\n" + asset("dom.js") + asset("format.js") +
		asset("rows.js") + asset("table.js") + asset("source.js") + asset("section.js") +
		asset("timeline/colours.js") + asset("timeline/lanes.js") + asset("timeline/decode.js") +
		asset("timeline/view.js") + asset("timeline/selection.js") + asset("timeline/draw.js") +
		asset("timeline/track.js") + asset("timeline/input.js") + asset("timeline/controls.js") +
		asset("timeline/timeline.js") + asset("page.js")
	hash := sha256.Sum256([]byte(script))
	layout, err := template.New("page").Parse(asset("page.html"))
	if err != nil {
		return err
	}
	return layout.Execute(w, struct {
		*Page
		Policy string
		Style  template.CSS
		Script template.JS
	}{p, fmt.Sprintf("default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'", base64.StdEncoding.EncodeToString(hash[:])),
		template.CSS(asset("page.css")), template.JS(script)})
}
