package nvtx

import (
	"bytes"
)

// FoldSuffixes cuts the counters and shapes that PyTorch appends to a name.
// It is meant for [trace.Options.Fold].
func FoldSuffixes(name []byte) []byte {
	for at := 0; ; at++ {
		comma := bytes.IndexByte(name[at:], ',')
		if comma < 0 {
			return name
		}
		at += comma
		// Constant prefixes compile to a few comparisons, and this runs for every range.
		if rest := name[at:]; begins(rest, ", op_id = ") || begins(rest, ", seq = ") || begins(rest, ", stashed seq = ") ||
			begins(rest, ", sizes = ") || begins(rest, ", input_op_ids = ") {
			return name[:at]
		}
	}
}

// FoldNumbers is [FoldSuffixes], and then turns each run of digits into "#". It overwrites name.
func FoldNumbers(name []byte) []byte {
	folded, inNumber := name[:0], false
	for _, c := range FoldSuffixes(name) {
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

func begins(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
