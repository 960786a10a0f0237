package trace

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
)

// noString is the id of a string that a row does not have.
const noString = math.MinInt64

// stringTable holds only the strings that events refer to: the others include the user's environment.
type stringTable struct {
	wanted   map[int64]bool
	texts    map[int64]string // filled by readStrings
	maxBytes int64
	tooLong  atomic.Bool
}

// want asks for a string to be read, if the id names one. It is not for decoders, which run on several goroutines.
func (s *stringTable) want(id int64) {
	if id != noString {
		s.wanted[id] = true
	}
}

// fits reports whether a name is within Options.MaxNameBytes. If not, the load will fail.
func (s *stringTable) fits(name []byte) bool {
	if int64(len(name)) > s.maxBytes {
		s.tooLong.Store(true)
		return false
	}
	return true
}

// textOr is a string, or the fallback if the export lacks it.
func (s *stringTable) textOr(id int64, fallback string) string {
	if text, ok := s.texts[id]; ok {
		return text
	}
	return fallback
}

// name is a string that an event must have. Its stand-in keeps different ids apart.
func (s *stringTable) name(id int64) string {
	if text, ok := s.texts[id]; ok {
		return text
	}
	if id == noString {
		return "[unnamed]"
	}
	return fmt.Sprintf("[string %d]", id)
}

const (
	stringID = iota
	stringValue
)

var stringColumns = []column{
	stringID:    {name: "id"},
	stringValue: {name: "value", text: true},
}

// readStrings reads the wanted strings, once all events have been read.
func (l *loader) readStrings() error {
	table := &l.strings
	for _, id := range l.callNames.keys {
		table.want(id)
	}
	table.texts = make(map[int64]string, len(table.wanted))
	s, err := l.file.source(l.ctx, "StringIds", stringColumns, math.MaxInt32)
	if err != nil {
		return err
	}
	var lock sync.Mutex
	err = s.eachInParallel(l.ctx, l.advance, func(r row) {
		id := r[stringID].Int
		value := &r[stringValue]
		if table.wanted[id] && !value.IsNull() && table.fits(value.Data) {
			lock.Lock()
			defer lock.Unlock()
			table.texts[id] = string(value.Data)
		}
	})
	if err != nil {
		return err
	}
	if table.tooLong.Load() {
		return &LimitError{Limit: l.MaxNameBytes}
	}
	return nil
}
