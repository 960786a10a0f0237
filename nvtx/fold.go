package nvtx

import (
	"bytes"
)

// PyTorch appends these to an operator's name, making nearly every name distinct.
var suffixes = [...]string{", op_id = ", ", seq = ", ", stashed seq = ", ", sizes = ", ", input_op_ids = "}

// FoldSuffixes cuts the counters and shapes that PyTorch appends to a name.
// It is meant for [trace.Options.Fold].
func FoldSuffixes(name []byte) []byte {
	for at := 0; ; at++ {
		comma := bytes.IndexByte(name[at:], ',')
		if comma < 0 {
			return name
		}
		at += comma
		for _, suffix := range suffixes {
			if len(name)-at >= len(suffix) && string(name[at:at+len(suffix)]) == suffix {
				return name[:at]
			}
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
