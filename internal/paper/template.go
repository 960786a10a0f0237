package paper

import (
	_ "embed" // for template.toml
	"strings"
	"text/template"

	"github.com/pelletier/go-toml/v2"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

//go:embed template.toml
var templateText string

// blanks are what template.toml is filled in with.
type blanks struct {
	Version  int
	Captures []foundCapture
	// First and Last are keys of captures, and All is the list of every key.
	First, Last, All string
	// HasSteps is set if all captures have a loop in common.
	HasSteps, HasGPUWork, HasRanges bool
	// HasSpeedup is set if that of the last capture over the first is known.
	HasSpeedup bool
	// IsOneExport is set if there is only one.
	IsOneExport bool
}

// Template writes a commented manifest for the exports in a folder. What it asks for builds as it is.
func Template(folder string, env Environment) (string, error) {
	settings := session.Defaults
	settings.Steps.Skip = loop.Skip{Auto: true, Given: true}
	s := env.newSession(settings)
	s.Folder = folder
	captures, err := discover(s)
	if err != nil {
		return "", err
	}
	var variants []answer.Side
	var keys []string
	for _, c := range captures {
		variants = append(variants, answer.Side{Names: c.exports, Label: c.Key})
		keys = append(keys, quote(c.Key))
	}
	// The answer shows which outputs can be built.
	result, err := answer.Variants{Options: compare.Defaults}.Of(s, variants)
	if err != nil {
		return "", err
	}
	rows := result.Table("variants")
	last := rows.Row(rows.Len - 1)
	hasSteps := last.Get("basis").Str == string(compare.ByPeriod)
	// A macro would lose the footnote that says that the steps are unlike.
	isDoubted := hasSteps && len(rows.Footnotes(last)) > 0
	return blanks{
		Version:     FormatVersion,
		Captures:    captures,
		First:       captures[0].Key,
		Last:        captures[len(captures)-1].Key,
		All:         "[" + strings.Join(keys, ", ") + "]",
		HasSteps:    hasSteps,
		HasGPUWork:  result.Table("parts").Len > 0,
		HasRanges:   result.Table("ranges").Len > 0,
		HasSpeedup:  last.Get("speedup") != table.Null && !isDoubted,
		IsOneExport: len(captures) == 1 && len(captures[0].exports) == 1,
	}.fillIn()
}

func (b blanks) fillIn() (string, error) {
	text := strings.ReplaceAll(templateText, "\r\n", "\n") // however git checked it out
	layout, err := template.New("manifest").Funcs(template.FuncMap{"quote": quote}).Parse(text)
	if err != nil {
		return "", err
	}
	var manifest strings.Builder
	err = layout.Execute(&manifest, b)
	return manifest.String(), err
}

// quote writes text as a TOML string.
func quote(text string) string {
	line, _ := toml.Marshal(map[string]string{"k": strings.ToValidUTF8(text, "?")}) // a string always encodes
	return strings.TrimSpace(strings.TrimPrefix(string(line), "k = "))
}
