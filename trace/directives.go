package trace

import (
	"cmp"

	"github.com/nsysq/nsysq/internal/base/order"
)

// Directive is a stretch in which a thread worked for a line of OpenACC. The CUDA calls for that lie inside it.
type Directive struct {
	Start, End int64
	Thread     int32
	File       string
	Line       int64
}

// directiveTables have those that hold others first, which decides between rows with equal times.
var directiveTables = []string{
	"CUPTI_ACTIVITY_KIND_OPENACC_OTHER", "CUPTI_ACTIVITY_KIND_OPENACC_DATA", "CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH",
}

const (
	directiveStart = iota
	directiveEnd
	directiveThread
	directiveFile
	directiveLine
)

var directiveColumns = []column{
	directiveStart:  {name: "start"},
	directiveEnd:    {name: "end"},
	directiveThread: {name: "globalTid"},
	directiveFile:   {name: "srcFile", optional: true},
	directiveLine:   {name: "lineNo", optional: true},
}

// rawDirective is a Directive with a string id for its file.
type rawDirective struct {
	start, end, file, line int64
	thread                 int32
}

// directiveFamily is the rows of OpenACC that have a line. It is read after the families that bring threads.
type directiveFamily struct {
	sources []*source
	raw     []rawDirective
}

func (*directiveFamily) part() Parts { return Directives }

func (f *directiveFamily) plan(l *loader) error {
	for _, table := range directiveTables {
		s, err := l.plan(table, directiveColumns)
		if err != nil {
			return err
		}
		f.sources = append(f.sources, s)
	}
	return nil
}

func (f *directiveFamily) read(l *loader) error {
	for _, s := range f.sources {
		raw, err := collect(l, s, stateless(l.decodeDirective))
		if err != nil {
			return err
		}
		f.raw = append(f.raw, raw...)
	}
	for _, raw := range f.raw {
		l.strings.want(raw.file)
	}
	return nil
}

func (l *loader) decodeDirective(r row, d *rawDirective) bool {
	thread, known := l.threads.find(r[directiveThread].Int)
	*d = rawDirective{
		start:  r[directiveStart].Int,
		end:    r[directiveEnd].Int,
		file:   r[directiveFile].IntOr(noString),
		line:   r[directiveLine].Int,
		thread: thread,
	}
	return known && d.line > 0 && l.timed(&r[directiveStart], &r[directiveEnd], mayBeEmpty)
}

// finish puts a directive after those around it.
func (f *directiveFamily) finish(l *loader, ids *numbering) {
	t := l.trace
	order.Stable(f.raw, func(a, b *rawDirective) bool { return a.start < b.start || a.start == b.start && a.end > b.end })
	for _, raw := range f.raw {
		if file := l.strings.textOr(raw.file, ""); file != "" {
			t.Directives = append(t.Directives, Directive{raw.start, raw.end, ids.threads[raw.thread], file, raw.line})
		}
	}
}

func (*directiveFamily) check(t *Trace) error {
	return checkEach("Directives", len(t.Directives), func(i int) error {
		d := &t.Directives[i]
		if i > 0 && d.Start < t.Directives[i-1].Start {
			return errOutOfOrder
		}
		return cmp.Or(t.checkOnThread(d.Thread), checkSpan(d.Start, d.End))
	})
}
