package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

const (
	modulePath  = "github.com/nsysq/nsysq"
	releasedAPI = "testdata/released_api.txt"
)

var publicPackages = []string{"fixtures", "nvtx", "queries", "stats", "trace"}

// TestReleasedGoAPIStays holds every exported name with its type, and every constant with its value.
// With -update it adds new lines, and never removes any.
func TestReleasedGoAPIStays(t *testing.T) {
	current := currentAPI(t)
	released := strings.FieldsFunc(readFile(t, releasedAPI), func(r rune) bool { return r == '\n' })
	for _, line := range released {
		widened := strings.Replace(line, " pointer method ", " value method ", 1) // a pointer has those too
		if !slices.Contains(current, line) && !slices.Contains(current, widened) {
			t.Errorf("this was released, and is gone or changed: %s", line)
		}
	}
	if t.Failed() {
		return
	}
	if *update {
		testkit.Must(t, os.WriteFile(releasedAPI, []byte(strings.Join(current, "\n")+"\n"), 0o666))
		return
	}
	for _, line := range current {
		if !slices.Contains(released, line) {
			t.Errorf("this is new; if it is meant to stay for good, run `make docs`: %s", line)
		}
	}
}

func currentAPI(t *testing.T) []string {
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", openCompiled)
	var lines []string
	for _, name := range publicPackages {
		pkg, err := compiled.Import(modulePath + "/" + name)
		testkit.Must(t, err)
		for _, declared := range pkg.Scope().Names() {
			if token.IsExported(declared) {
				lines = append(lines, describeDeclared(name+"."+declared, pkg.Scope().Lookup(declared))...)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// openCompiled opens what the compiler recorded of a package's declarations.
func openCompiled(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}

func describeDeclared(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, typeText(object.Type()), object.Val().ExactString())}
	case *types.TypeName:
		return describeType(name, object.Type())
	}
	return []string{name + " " + typeText(object.Type())}
}

// describeType gives a line to each field and method, so that a new one changes no old line.
func describeType(name string, named types.Type) []string {
	var lines []string
	if fields, isStruct := named.Underlying().(*types.Struct); isStruct {
		lines = append(lines, name+" type struct")
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, name+"."+field.Name()+" field "+typeText(field.Type()))
			}
		}
	} else {
		lines = append(lines, name+" type "+typeText(named.Underlying()))
	}
	if types.Comparable(named) {
		lines = append(lines, name+" is comparable")
	}
	ofValue := types.NewMethodSet(named)
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if !method.Obj().Exported() {
			continue
		}
		receiver := "pointer"
		if ofValue.Lookup(nil, method.Obj().Name()) != nil {
			receiver = "value"
		}
		line := fmt.Sprintf("%s.%s %s method %s", name, method.Obj().Name(), receiver, typeText(method.Type()))
		lines = append(lines, line)
	}
	return lines
}

// typeText leaves out the names of parameters and results, on which no caller depends.
func typeText(t types.Type) string {
	if f, isFunc := t.(*types.Signature); isFunc {
		t = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}

func unnamed(list *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for v := range list.Variables() {
		variables = append(variables, types.NewParam(token.NoPos, nil, "", v.Type()))
	}
	return types.NewTuple(variables...)
}
