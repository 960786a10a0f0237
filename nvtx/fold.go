package nvtx

import "github.com/nsysq/nsysq/internal/framework"

// Fold says what [Load] cuts from range names, so that the instances of one range get one name.
type Fold uint8

// The folds.
const (
	// CutSuffixes applies [FoldSuffixes], as the nsysq command does.
	CutSuffixes Fold = iota
	// CutNumbers applies [FoldNumbers].
	CutNumbers
	// CutNothing keeps names whole. With PyTorch's counters in them, nearly every instance has its own.
	CutNothing
)

// FoldSuffixes cuts the counters and shapes that PyTorch appends to a name.
// It is meant for [trace.Options.Fold].
func FoldSuffixes(name []byte) []byte { return framework.CutSuffixes(name) }

// FoldNumbers is [FoldSuffixes], and then turns each run of digits into "#". It overwrites name.
func FoldNumbers(name []byte) []byte { return framework.MaskNumbers(name) }
