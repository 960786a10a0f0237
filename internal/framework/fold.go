package framework

import (
	"bytes"
	"regexp"
)

// Fold says what is cut from range names, so that the instances of one range get one name.
type Fold uint8

// The folds.
const (
	// FoldSuffixes cuts the counters and shapes that PyTorch appends.
	FoldSuffixes Fold = iota
	// FoldNumbers then also turns each run of digits into "#".
	FoldNumbers
	// FoldNone keeps names whole.
	FoldNone
)

// Folds lists them all.
var Folds = []Fold{FoldSuffixes, FoldNumbers, FoldNone}

func (f Fold) String() string {
	return [...]string{FoldSuffixes: "suffixes", FoldNumbers: "numbers", FoldNone: "none"}[f]
}

// Func is the function that folds a name, or nil for FoldNone. It may overwrite its argument.
func (f Fold) Func() func(name []byte) []byte {
	switch f {
	case FoldSuffixes:
		return CutSuffixes
	case FoldNumbers:
		return MaskNumbers
	}
	return nil
}

// CutSuffixes turns "aten::mm, seq = 7, op_id = 11" into "aten::mm".
func CutSuffixes(name []byte) []byte {
	for at := 0; ; at++ {
		comma := bytes.IndexByte(name[at:], ',')
		if comma < 0 {
			return name
		}
		at += comma
		if isSuffix(name[at:]) {
			return name[:at]
		}
	}
}

// isSuffix runs for every range. Against a constant, the compiler compares whole words in place, where begins makes a
// call. So the two usual suffixes are written out.
func isSuffix(text []byte) bool {
	const opID, seq = ", op_id = ", ", seq = "
	return len(text) >= len(opID) && string(text[:len(opID)]) == opID ||
		len(text) >= len(seq) && string(text[:len(seq)]) == seq ||
		begins(text, ", stashed seq = ") ||
		begins(text, ", sizes = ") ||
		begins(text, ", input_op_ids = ")
}

func begins(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// MaskNumbers turns "block12.conv3, seq = 7" into "block#.conv#". It overwrites name.
func MaskNumbers(name []byte) []byte {
	folded := name[:0]
	inNumber := false
	for _, c := range CutSuffixes(name) {
		digit := '0' <= c && c <= '9'
		if !digit {
			folded = append(folded, c)
		} else if !inNumber {
			folded = append(folded, '#')
		}
		inNumber = digit
	}
	return folded
}

// sequence is the number that a forward operator shares with its backward operator.
var sequence = regexp.MustCompile(`, (stashed )?seq = (\d+)`)

// KeepSeq is CutSuffixes, but keeps what [LinkBackward] needs: "aten::mm, seq = 7". It overwrites name.
func KeepSeq(name []byte) []byte {
	folded := CutSuffixes(name)
	suffixes := name[len(folded):]
	if !bytes.Contains(suffixes, []byte("seq = ")) { // quicker than the expression
		return folded
	}
	return append(folded, sequence.Find(suffixes)...)
}
