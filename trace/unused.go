package trace

import (
	"database/sql"
	"strings"

	"github.com/nsysq/nsysq/internal/base/sqlite"
)

// These tables are in NVIDIA's guide, but no real export has confirmed their columns. So their
// rows are not read, and only their presence is reported.
const (
	jitTableSuffix          = "CUPTI_ACTIVITY_KIND_JIT"
	hostCallbackTableSuffix = "GRAPH_HOST_NODE_AND_HOST_LAUNCH"
)

func (l *loader) noteUnusedTables() error {
	var err error
	l.trace.HasJIT, err = l.file.hasRowsIn(jitTableSuffix)
	if err != nil {
		return err
	}
	l.trace.HasHostCallbacks, err = l.file.hasRowsIn(hostCallbackTableSuffix)
	return err
}

// hasRowsIn reports whether any table whose name ends in suffix has a row.
func (f *File) hasRowsIn(suffix string) (bool, error) {
	found := false
	for _, entry := range f.tables {
		if !strings.HasSuffix(strings.ToUpper(entry.name), suffix) {
			continue
		}
		err := f.query("SELECT 1 FROM "+sqlite.Quote(entry.name)+" LIMIT 1", func(*sql.Rows) error {
			found = true
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	return found, nil
}
