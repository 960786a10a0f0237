package answer

import (
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

// markNames says which columns of a query hold names from the export. They have no declaration, so their
// own names must tell: demangledName does, and so does next_op, which a derived table declares.
func markNames(result *table.Table) {
	declared := map[string]bool{"location": true}
	for _, events := range EventTables {
		for _, c := range events.Schema.Columns {
			declared[c.Name] = declared[c.Name] || c.HoldsNames
		}
	}
	for i := range result.Columns {
		name := strings.ToLower(result.Columns[i].Name)
		result.Columns[i].HoldsNames = declared[name] || strings.HasSuffix(name, "name")
	}
}
