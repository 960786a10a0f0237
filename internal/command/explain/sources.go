package explain

import (
	_ "embed" // for topics.txt
	"slices"
	"strings"
	"sync"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/table"
)

//go:embed topics.txt
var topicsText string

const warningPrefix = "warning "

// topics maps each key of a "== key..." line to the text under it. A warning's key is "warning CODE".
var topics = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	text := "\n" + strings.ReplaceAll(topicsText, "\r\n", "\n")
	for _, section := range strings.Split(text, "\n== ")[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		keys := strings.Fields(heading)
		if strings.HasPrefix(heading, warningPrefix) {
			keys = []string{heading}
		}
		for _, key := range keys {
			all[key] = strings.TrimRight(body, "\n") + "\n"
		}
	}
	return all
})

// Warnings maps each warning's code to its description.
func Warnings() map[string]string {
	warnings := map[string]string{}
	for key, body := range topics() {
		if code, isWarning := strings.CutPrefix(key, warningPrefix); isWarning {
			warnings[code] = body
		}
	}
	return warnings
}

// use is a column and the tables that declare it alike.
type use struct {
	table.Column
	places []string
}

// columnUses maps each column's name to its meanings.
var columnUses = sync.OnceValue(func() map[string][]use {
	uses := map[string][]use{}
	for _, c := range command.All {
		for _, t := range c.Tables {
			place := c.Name
			if t.Name != c.Name {
				place += "/" + t.Name
			}
			for _, column := range t.Columns {
				uses[column.Name] = withUse(uses[column.Name], column, place)
			}
		}
	}
	source := use{table.Source, []string{"any command, with several exports"}}
	uses[source.Name] = append(uses[source.Name], source)
	return uses
})

func withUse(uses []use, column table.Column, place string) []use {
	i := slices.IndexFunc(uses, func(u use) bool { return u.Doc == column.Doc })
	if i < 0 {
		return append(uses, use{column, []string{place}})
	}
	if !slices.Contains(uses[i].places, place) {
		uses[i].places = append(uses[i].places, place)
	}
	return uses
}
