package btree

import (
	"encoding/binary"
	"math"
	"slices"
)

const (
	// keyBytes of a record's header identify its layout.
	keyBytes = 24
	// padding follows every record in memory, so that its key, and a word at any 16-bit offset, can be read without
	// a test of the bounds. Most of it is never touched.
	padding   = math.MaxUint16 + wordBytes
	wordBytes = 8
	// A scanner remembers 1 << layoutBits layouts.
	layoutBits = 10
)

// layout is where the wanted fields are in all records that begin with the same header.
//
// A record is a header and then its fields' bytes. The header gives its own length, and a serial type per field,
// which says both the field's kind and its width. So a field is found only by adding up the widths before it:
//
//	header          fields
//	04 02 00 13     01 2c  61 62 63       (300, NULL, "abc")
//	04 02 00 13     7f ff  78 79 7a       (32767, NULL, "xyz")
//
// Type 02 is an integer of two bytes, 00 is NULL, and 13 (19) is a text of (19 - 13) / 2 bytes. Both rows have an
// integer at offset 4 and a text from 6 to 9. Millions of rows share a few hundred headers in this way, so a scanner
// parses a header once, and keeps the result in a table by the header's hash. The second row then costs a comparison
// of three words and a load per field. Two headers with one hash evict each other, which costs only time.
//
// Each layout has a row of its own, which keeps what the header alone tells: every kind, and each NULL, 0 and 1.
// About half of an export's fields are such, and cost nothing.
type layout struct {
	key headerKey
	// reusable is set if the key covers all that was read of the header, and the offsets fit in 16 bits.
	reusable   bool
	unexpected Kind // the kinds of fields that differ from their Column.Expect
	size       int  // of a record that holds all the fields
	numbers    []numberField
	texts      []textField
	row        []Value
}

// headerKey is the first keyBytes of a header, with zeros after its end.
type headerKey [keyBytes / 8]uint64

// keyMasks keep, of a key's words, the bytes of a header of each length.
var keyMasks = func() (masks [keyBytes + 1]headerKey) {
	for length := range masks {
		for i := range length {
			masks[length][i/8] |= 0xff << (8 * (i % 8))
		}
	}
	return masks
}()

// numberField is an integer or the bits of a float. All widths are read alike, without a branch: the eight bytes at
// the field's offset are shifted right until only its own are left, which also extends the sign.
type numberField struct {
	into  *int64
	at    uint16
	shift uint8
}

func readNumber(padded []byte, at int, shift uint8) int64 {
	return int64(binary.BigEndian.Uint64(padded[at:at+wordBytes])) >> (shift & 63)
}

// textField is a text or blob.
type textField struct {
	into     *[]byte
	from, to uint32
}

// decode returns the layout whose row now holds a record, or nil if that is malformed.
func (s *Scanner) decode(record []byte, p *place) *layout {
	l := p.layout
	if l.key[0] != p.key[0] || l.key[1] != p.key[1] || l.key[2] != p.key[2] || !l.reusable {
		l.key = p.key
		return s.parse(record, l)
	}
	if l.size > len(record) {
		return nil
	}
	padded := (*[padding]byte)(record[:padding])
	for _, field := range l.numbers {
		*field.into = readNumber(padded[:], int(field.at), field.shift)
	}
	for _, field := range l.texts {
		*field.into = record[field.from:field.to]
	}
	return l
}

// layoutIndex hashes the words of a key.
func layoutIndex(a, b, c uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15 // times 2^64: multiplying by it stirs all bits into the top ones
	return (a + b*31 + c*1021 + a>>29) * goldenRatio >> (64 - layoutBits)
}

// parse is decode for a new header. It reads that as far as the last wanted field, and makes l its layout.
func (s *Scanner) parse(record []byte, l *layout) *layout {
	*l = layout{key: l.key, numbers: l.numbers[:0], texts: l.texts[:0], row: l.row}
	if l.row == nil {
		l.row = slices.Clone(s.defaults)
	}
	headerEnd, at := varint(record)
	if at == 0 || headerEnd > uint64(len(record)) || headerEnd < uint64(at) {
		return nil
	}
	l.size = int(headerEnd)
	for _, slot := range s.slots {
		if at == int(headerEnd) { // the row was written before the column was added
			if slot != unwanted {
				l.row[slot] = s.defaults[slot]
				l.unexpected |= s.defaults[slot].Kind &^ s.columns[slot].Expect
			}
			continue
		}
		number, numberBytes := varint(record[at:headerEnd])
		serial := serialType(number)
		if numberBytes == 0 || !serial.valid() {
			return nil
		}
		at += numberBytes
		start := l.size
		l.size += serial.width()
		if l.size > len(record) {
			return nil
		}
		if slot != unwanted {
			l.addField(&l.row[slot], serial, record, start)
			l.unexpected |= serial.kind() &^ s.columns[slot].Expect
		}
	}
	l.reusable = at <= keyBytes && l.size <= math.MaxUint16
	return l
}

// addField reads a field of this record, and notes how to read it from the next.
func (l *layout) addField(into *Value, serial serialType, record []byte, start int) {
	*into = Value{Kind: serial.kind()}
	width := serial.width()
	switch {
	case into.Kind == Bytes:
		into.Data = record[start : start+width]
		l.texts = append(l.texts, textField{into: &into.Data, from: uint32(start), to: uint32(start + width)})
	case width > 0:
		shift := uint8(64 - 8*width)
		into.Int = readNumber(record, start, shift)
		l.numbers = append(l.numbers, numberField{into: &into.Int, at: uint16(start), shift: shift})
	case serial == serialOne:
		into.Int = 1
	}
}

// serialType is a header's code for the kind and width of a field.
type serialType uint64

const (
	serialNull serialType = iota
	serialInt8
	serialInt16
	serialInt24
	serialInt32
	serialInt48
	serialInt64
	serialFloat
	serialZero
	serialOne
	_ // reserved
	_ // reserved
	// From here on, even types are blobs and odd ones text, each pair a byte longer than the last.
	serialBytes
)

var numberTypes = [...]struct {
	kind  Kind
	width uint8
}{
	serialNull:  {Null, 0},
	serialInt8:  {Int, 1},
	serialInt16: {Int, 2},
	serialInt24: {Int, 3},
	serialInt32: {Int, 4},
	serialInt48: {Int, 6},
	serialInt64: {Int, 8},
	serialFloat: {Float, 8},
	serialZero:  {Int, 0},
	serialOne:   {Int, 0},
}

func (t serialType) valid() bool { return t <= serialOne || serialBytes <= t && t <= math.MaxUint32 }

func (t serialType) kind() Kind {
	if t >= serialBytes {
		return Bytes
	}
	return numberTypes[t].kind
}

func (t serialType) width() int {
	if t >= serialBytes {
		return int(t-serialBytes) / 2
	}
	return int(numberTypes[t].width)
}
