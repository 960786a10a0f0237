package btree

// Kind is the storage class of a value. Each is a bit, so a Kind can also be a set of them.
type Kind uint8

// The storage classes. Text and blobs are both Bytes.
const (
	Null  Kind = 0
	Int   Kind = 1
	Float Kind = 2
	Bytes Kind = 4
)

// Value is one field of a row. Data is valid only until the next row.
type Value struct {
	Kind Kind
	Int  int64 // for a Float, its bits; 0 for Null
	Data []byte
}

// IsNull reports whether the field has no value.
func (v *Value) IsNull() bool { return v.Kind == Null }

// IntOr is the value of an integer field, or the fallback if it is null.
func (v *Value) IntOr(fallback int64) int64 {
	if v.IsNull() {
		return fallback
	}
	return v.Int
}

// Text is the value of a text field, or nil if it is null.
func (v *Value) Text() []byte { return v.Data }

// The positions of columns that are not in the record.
const (
	Absent = -1 // always the default
	RowID  = -2 // an INTEGER PRIMARY KEY
)

// Column asks for one field of every row.
type Column struct {
	Position int
	// Default stands in where a row was written before the column was added.
	Default Value
	// Expect is the kind that the column should have, if it is not null.
	Expect Kind
}
