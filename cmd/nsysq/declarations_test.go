package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/explain"
	"github.com/nsysq/nsysq/internal/testkit"
)

// The renderers pass over a name that is no column, so a misspelt one would show nowhere else.
func TestSchemasNameOnlyTheirOwnColumns(t *testing.T) {
	for _, c := range command.All {
		for _, schema := range c.Tables {
			for word := range strings.FieldsSeq(schema.Brief + " " + schema.IndentBy + " " + schema.LongestBy) {
				if schema.Index(strings.TrimRight(word, "?*")) < 0 {
					t.Errorf("table %s of %s (%s) has no column %s", schema.Name, c.Name, schema.Doc, word)
				}
			}
		}
	}
}

func TestNoTableHasAColumnTwice(t *testing.T) {
	for _, c := range command.All {
		for _, schema := range c.Tables {
			for i, column := range schema.Columns {
				if schema.Index(column.Name) != i {
					t.Errorf("table %s of %s has %s twice", schema.Name, c.Name, column.Name)
				}
			}
		}
	}
}

func TestWarningCodesAndTheirTopicsAgree(t *testing.T) {
	topics := slices.Sorted(maps.Keys(explain.Warnings()))
	if diff := cmp.Diff(warningCodes(t), topics); diff != "" {
		t.Errorf("- has no topic, + has no constant:\n%s", diff)
	}
}

// warningCodes are the values of the constants in package diag's block of warning codes, sorted.
func warningCodes(t *testing.T) []string {
	path := filepath.Join(testkit.Root(), "internal", "diag", "codes.go")
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
	testkit.Must(t, err)
	var codes []string
	for _, declaration := range file.Decls {
		block, ok := declaration.(*ast.GenDecl)
		if !ok || !strings.HasPrefix(block.Doc.Text(), "The codes of warnings") {
			continue
		}
		for _, spec := range block.Specs {
			code, err := strconv.Unquote(spec.(*ast.ValueSpec).Values[0].(*ast.BasicLit).Value)
			testkit.Must(t, err)
			codes = append(codes, code)
		}
	}
	if len(codes) == 0 {
		t.Fatalf("%s has no block of warning codes", path)
	}
	slices.Sort(codes)
	return codes
}
