package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/table"
)

// This file tells TestCases which numeric columns its cases leave unchecked.

// tableColumn is a column of one table of one command. Commands may share a schema, and fill it differently.
type tableColumn struct {
	command string
	schema  *table.Schema
	column  string
}

func (c tableColumn) String() string {
	return fmt.Sprintf("%q in table %s of %s (%s)", c.column, c.schema.Name, c.command, c.schema.Doc)
}

func isNumeric(column table.Column) bool {
	return column.Unit != table.Text && column.Unit != table.Flag
}

// coverage gathers what parallel cases assert.
type coverage struct {
	mutex    sync.Mutex
	cases    int
	asserted []tableColumn
}

func (c *coverage) add(ofOneCase []tableColumn) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.cases++
	c.asserted = append(c.asserted, ofOneCase...)
}

func (c *coverage) missing() []tableColumn {
	var missing []tableColumn
	for _, cmd := range command.All {
		for _, schema := range cmd.Tables {
			for _, column := range schema.Columns {
				wanted := tableColumn{cmd.Name, schema, column.Name}
				if isNumeric(column) && !slices.Contains(c.asserted, wanted) {
					missing = append(missing, wanted)
				}
			}
		}
	}
	return missing
}

// assertedColumns are those of a row for which the pairs give a value that a getter of nothing would not pass.
func assertedColumns(args []string, tableName string, r row, pairs []string) []tableColumn {
	schema := schemaOf(args, tableName, r)
	if schema == nil {
		return nil
	}
	var asserted []tableColumn
	for _, pair := range pairs {
		column, want := r.resolve(pair)
		if want != "null" && strings.Trim(want, "~-0.") != "" {
			asserted = append(asserted, tableColumn{args[0], schema, column})
		}
	}
	return asserted
}

var wholeEventTable = regexp.MustCompile(`^SELECT \* FROM (\w+)`)

// schemaOf finds the declaration of the table that a row of a command's answer is from, or nil. Of the tables that
// share a name, it is the narrowest that has all of the row's columns.
func schemaOf(args []string, tableName string, r row) *table.Schema {
	for _, arg := range args {
		if strings.HasPrefix(arg, "--columns") { // a part of a row may fit several tables
			return nil
		}
		if match := wholeEventTable.FindStringSubmatch(arg); match != nil {
			tableName = match[1]
		}
	}
	var narrowest *table.Schema
	for _, schema := range command.Find(args[0]).Tables {
		if schema.Name != tableName || !declaresAll(schema, r) {
			continue
		}
		if narrowest == nil || len(schema.Columns) < len(narrowest.Columns) {
			narrowest = schema
		}
	}
	return narrowest
}

func declaresAll(schema *table.Schema, r row) bool {
	for name := range r {
		isNamed := func(c table.Column) bool { return c.Name == name || c.FormerName == name }
		if name != table.Source.Name && !slices.ContainsFunc(schema.Columns, isNamed) {
			return false
		}
	}
	return true
}
