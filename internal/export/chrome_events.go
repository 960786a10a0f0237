package export

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// eventWriter streams the trace event format. It builds each line in one buffer, since there are millions.
type eventWriter struct {
	out *bufio.Writer
	// origin is taken from all times, because viewers hold them as floats.
	origin  int64
	line    []byte
	started bool
}

// row is a line of the viewer. It calls those threads, and their groups processes.
type row struct{ pid, tid int }

// The phases of events.
const (
	phaseSlice      = "X"
	phaseInstant    = "i"
	phaseMetadata   = "M"
	phaseArrowStart = "s"
	phaseArrowEnd   = "f"
)

func newEventWriter(w io.Writer, origin int64) *eventWriter {
	e := &eventWriter{out: bufio.NewWriterSize(w, 1<<16), origin: origin}
	fmt.Fprintf(e.out, `{"displayTimeUnit":"ns","otherData":{"origin_ns":"%d"},"traceEvents":[`, origin)
	return e
}

// close returns the first error of any write.
func (e *eventWriter) close() error {
	fmt.Fprint(e.out, "\n]}\n")
	return e.out.Flush()
}

func (e *eventWriter) text(texts ...string) {
	for _, text := range texts {
		e.line = append(e.line, text...)
	}
}

func (e *eventWriter) quoted(key, value string) {
	e.text(key)
	e.line = render.AppendJSON(e.line, table.Str(value))
}

func (e *eventWriter) number(key string, n int64) {
	e.text(key)
	e.line = strconv.AppendInt(e.line, n, 10)
}

// micros writes nanoseconds as exact microseconds.
func (e *eventWriter) micros(key string, ns int64) {
	e.number(key, ns/1000)
	e.line = append(e.line, '.', byte('0'+ns/100%10), byte('0'+ns/10%10), byte('0'+ns%10))
}

func (e *eventWriter) begin(phase, category, name string, on row) {
	e.line = e.line[:0]
	if e.started {
		e.text(",")
	}
	e.started = true
	e.text("\n", `{"ph":"`, phase, `","cat":"`, category)
	e.quoted(`","name":`, name)
	e.number(`,"pid":`, int64(on.pid))
	e.number(`,"tid":`, int64(on.tid))
}

func (e *eventWriter) end() {
	e.text("}")
	_, _ = e.out.Write(e.line) // the buffer keeps the first error for close
}

// name gives a title to a row ("thread_name") or to its group ("process_name").
func (e *eventWriter) name(what string, of row, title string) {
	e.begin(phaseMetadata, "meta", what, of)
	e.quoted(`,"args":{"name":`, title)
	e.text("}")
	e.end()
}

// slice is something that takes time.
type slice struct {
	category, name string
	interval.Span
	// args are the members of a JSON object, which a viewer shows on a click.
	args string
}

func (e *eventWriter) slice(on row, s slice) {
	e.begin(phaseSlice, s.category, s.name, on)
	e.micros(`,"ts":`, s.Start-e.origin)
	e.micros(`,"dur":`, s.Len())
	if s.args != "" {
		e.text(`,"args":{`, s.args, "}")
	}
	e.end()
}

// instant writes a mark on one row. Its args are as those of a slice.
func (e *eventWriter) instant(on row, name string, time int64, args string) {
	e.begin(phaseInstant, "mark", name, on)
	e.micros(`,"ts":`, time-e.origin)
	e.text(`,"s":"t","args":{`, args, "}")
	e.end()
}

// arrowPoint writes one end of the arrow with that id.
func (e *eventWriter) arrowPoint(phase string, on row, time, id int64) {
	e.begin(phase, "launch", "launch", on)
	e.micros(`,"ts":`, time-e.origin)
	e.number(`,"bp":"e","id":`, id)
	e.end()
}
