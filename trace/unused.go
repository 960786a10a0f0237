package trace

import (
	"database/sql"
	"regexp"
	"slices"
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
	if err != nil || l.Parts&OtherTables == 0 {
		return err
	}
	return l.listOtherTables()
}

// hasRowsIn reports whether any table whose name ends in suffix has a row.
func (f *File) hasRowsIn(suffix string) (bool, error) {
	for _, entry := range f.tables {
		if !strings.HasSuffix(strings.ToUpper(entry.name), suffix) {
			continue
		}
		if found, err := f.hasRows(entry.name); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (f *File) hasRows(table string) (found bool, err error) {
	err = f.query("SELECT 1 FROM "+sqlite.Quote(table)+" LIMIT 1", func(*sql.Rows) error {
		found = true
		return nil
	})
	return found, err
}

// graphEventsTable only says more about CUDA calls that are read.
const graphEventsTable = "CUDA_GRAPH_EVENTS"

// knownTables lists those that any part reads. It finds them by planning to load a file that has none.
func (l *loader) knownTables() []string {
	dry := &loader{ctx: l.ctx, file: &File{}, trace: &Trace{}}
	for _, f := range newFamilies() {
		_ = f.plan(dry) // an absent table is no error
	}
	for _, table := range metadataTables {
		dry.plannedTables = append(dry.plannedTables, table.name)
	}
	return dry.plannedTables
}

func (l *loader) listOtherTables() error {
	known := slices.Concat(l.knownTables(), []string{graphEventsTable}, l.trace.Unread)
	for _, entry := range l.file.tables {
		isKnown := slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, entry.name) })
		if isView := entry.root == 0; isView || isKnown {
			continue
		}
		found, err := l.file.hasEvents(entry.name)
		if err != nil {
			return err
		}
		if found {
			l.trace.OtherTables = append(l.trace.OtherTables, entry.name)
		}
	}
	slices.Sort(l.trace.OtherTables)
	return nil
}

var (
	eventTableName = regexp.MustCompile(`^CUPTI_ACTIVITY_KIND_|_(EVENTS|API)$`)
	timeColumnName = regexp.MustCompile(`(?i)^(start|timestamp)$`)
)

// hasEvents reports whether a table has rows and, by its name or by a column of times, holds events.
func (f *File) hasEvents(table string) (bool, error) {
	columns, err := f.storedColumns(table)
	hasTimes := slices.ContainsFunc(columns, func(c storedColumn) bool { return timeColumnName.MatchString(c.name) })
	if err != nil || !hasTimes && !eventTableName.MatchString(table) {
		return false, err
	}
	return f.hasRows(table)
}
