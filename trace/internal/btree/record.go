package btree

import (
	"encoding/binary"
	"math"
)

const (
	// keyBytes of a record's header identify its layout.
	keyBytes = 24
	// padding follows every record in memory, so that its key and any integer in it can be read by whole words.
	padding = keyBytes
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
type layout struct {
	key headerKey
	// reusable is set if the key covers all that was read of the header.
	reusable   bool
	unexpected Kind // the kinds of fields that differ from their Column.Expect
	size       int  // of a record that holds all the fields
	numbers    []numberField
	others     []otherField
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

// numberField is an integer, the bits of a float, or a NULL. All are read alike, without a branch: the eight bytes
// at the field's offset are shifted right until only its own are left, which also extends the sign. A field without
// bytes (NULL, 0 or 1) has a mask of 0, and its value as the constant.
type numberField struct {
	into     *Value
	at       uint32
	kind     Kind
	shift    uint8
	mask     int8
	constant int8
}

func (f *numberField) read(padded []byte) int64 {
	word := int64(binary.BigEndian.Uint64(padded[f.at : f.at+8]))
	return word>>(f.shift&63)&int64(f.mask) + int64(f.constant)
}

// otherField is a text or blob, or with a fallback a field that the record is too short to have.
type otherField struct {
	into     *Value
	fallback *Value
	from, to uint32
}

// decode fills s.row from a record. It returns the kinds that were not expected, invalid among them.
func (s *Scanner) decode(record []byte) (unexpected Kind) {
	padded := record[:len(record)+padding]

	// The key is three variables, and not a headerKey, so that it stays in registers.
	head := (*[keyBytes]byte)(padded)
	mask := &keyMasks[min(head[0], keyBytes)]
	a := binary.LittleEndian.Uint64(head[0:]) & mask[0]
	b := binary.LittleEndian.Uint64(head[8:]) & mask[1]
	c := binary.LittleEndian.Uint64(head[16:]) & mask[2]

	l := &s.layouts[layoutIndex(a, b, c)]
	if (l.key[0]^a)|(l.key[1]^b)|(l.key[2]^c) != 0 || !l.reusable {
		*l = layout{key: headerKey{a, b, c}, numbers: l.numbers[:0], others: l.others[:0]}
		if !s.parseHeader(record, l) {
			return invalid
		}
	}
	if l.size > len(record) {
		return invalid
	}
	for i := range l.numbers {
		field := &l.numbers[i]
		into := field.into
		into.Int = field.read(padded)
		into.Kind = field.kind
	}
	for i := range l.others {
		l.others[i].store(record)
	}
	return l.unexpected
}

func (f *otherField) store(record []byte) {
	if f.fallback != nil {
		*f.into = *f.fallback
		return
	}
	*f.into = Value{Kind: Bytes, Data: record[f.from:f.to]}
}

// layoutIndex hashes the words of a key.
func layoutIndex(a, b, c uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15 // times 2^64: multiplying by it stirs all bits into the top ones
	return (a + b*31 + c*1021 + a>>29) * goldenRatio >> (64 - layoutBits)
}

// parseHeader reads a record's header, as far as the last wanted field, and reports whether it is well formed.
func (s *Scanner) parseHeader(record []byte, l *layout) bool {
	headerEnd, at := varint(record)
	if at == 0 || headerEnd > uint64(len(record)) || headerEnd < uint64(at) {
		return false
	}
	l.size = int(headerEnd)
	for _, slot := range s.slots {
		if at == int(headerEnd) { // the row was written before the column was added
			if slot != unwanted {
				l.addDefault(&s.row[slot], &s.columns[slot])
			}
			continue
		}
		number, numberBytes := varint(record[at:headerEnd])
		serial := serialType(number)
		if numberBytes == 0 || !serial.valid() {
			return false
		}
		at += numberBytes
		start := l.size
		l.size += serial.width()
		if l.size > len(record) {
			return false
		}
		if slot != unwanted {
			l.addField(&s.row[slot], serial, start)
			l.unexpected |= serial.kind() &^ s.columns[slot].Expect
		}
	}
	l.reusable = at <= keyBytes
	return true
}

func (l *layout) addDefault(into *Value, column *Column) {
	l.others = append(l.others, otherField{into: into, fallback: &column.Default})
	l.unexpected |= column.Default.Kind &^ column.Expect
}

func (l *layout) addField(into *Value, serial serialType, start int) {
	width := serial.width()
	if serial.kind() == Bytes {
		l.others = append(l.others, otherField{into: into, from: uint32(start), to: uint32(start + width)})
		return
	}
	field := numberField{into: into, at: uint32(start), kind: serial.kind()}
	if width > 0 {
		field.shift = uint8(64 - 8*width)
		field.mask = -1
	} else if serial == serialOne {
		field.constant = 1
	}
	l.numbers = append(l.numbers, field)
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
