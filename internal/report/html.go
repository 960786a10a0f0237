package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
)

//go:embed assets
var assets embed.FS

// asset has the same bytes however git checked the file out.
func asset(name string) string {
	content, err := assets.ReadFile("assets/" + name)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// scripts are joined into one. Each stands after those whose constants it reads on loading, and page.js starts it all.
var scripts = []string{
	"dom.js", "format.js", "rows.js", "cells.js", "csv.js", "table.js", "source.js", "section.js",
	"timeline/colours.js", "timeline/lanes.js", "timeline/decode.js", "timeline/view.js", "timeline/hits.js",
	"timeline/selection.js", "timeline/details.js", "timeline/finder.js", "timeline/draw.js", "timeline/ruler.js",
	"timeline/track.js", "timeline/pointer.js", "timeline/keys.js", "timeline/controls.js", "timeline/timeline.js",
	"address.js", "sidebar.js", "actions.js", "page.js",
}

// styles are joined too, and a later one overrides.
var styles = []string{"page.css", "table.css", "timeline/timeline.css", "narrow.css", "print.css"}

func joined(names []string) string {
	var all strings.Builder
	for _, name := range names {
		all.WriteString(asset(name))
	}
	return all.String()
}

// Write writes the page. Its policy lets nothing load, and no script run but its own.
func (p *Page) Write(w io.Writer) error {
	layout, err := template.New("page").Parse(asset("page.html"))
	if err != nil {
		return err
	}
	script := "'use strict';\n" + joined(scripts)
	hash := sha256.Sum256([]byte(script))
	policy := "default-src 'none'; img-src data:; style-src 'unsafe-inline'; " +
		"script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	return layout.Execute(w, struct {
		*Page
		Policy string
		Style  template.CSS
		Script template.JS
	}{Page: p, Policy: policy, Style: template.CSS(joined(styles)), Script: template.JS(script)})
}
