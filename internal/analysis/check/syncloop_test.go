package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// waiting is rounds of a kernel and one more line. Eleven have ten gaps of 410 µs, in a run of 10,590.
func waiting(rounds int, line string) string {
	return modeltest.Repeat(rounds, 1000, "call cudaLaunchKernel @0 @10 id=#\nkernel @10 @600 id=#\n"+line)
}

func TestSyncLoop(t *testing.T) {
	const sync = "call cudaStreamSynchronize "
	f := raisesIfItMatters(t, syncLoop, waiting(11, sync+"@10 @610"), 10*410, 10_590)
	testkit.Equal(t, "Synchronising in a loop let the GPU run dry 10 times. "+
		"After each wait, the GPU has no queue to work off while the CPU is busy.", f.Evidence)
	// A wait of 200 costs no more than that. It counts though it ends together with the kernel.
	raises(t, syncLoop, waiting(11, sync+"@400 @600"), 10*200, 10_590)
	// A blocking copy of 110 is a wait too.
	raises(t, syncLoop, waiting(11, "call cudaMemcpy @500 @610 id=#00\nmemcpy @590 @600 id=#00"), 10*110, 10_590)
	spares(t, syncLoop, map[string]string{
		"nine gaps":              waiting(10, sync+"@10 @610"),
		"over before the gap":    waiting(11, sync+"@10 @599.999"),
		"begun in the gap":       waiting(11, sync+"@600 @610"),
		"not over by the launch": waiting(11, sync+"@500 @1000.001"),
		"on another thread":      waiting(11, sync+"@10 @610 tid=2"),
	})
}

func TestAGapCountsWholeIfItsNextOpIsSelected(t *testing.T) {
	// From 1,900 on, the launches of rounds 3 to 12 are selected, and only 110 of the first gap.
	m := modeltest.With(t, from(1900), waiting(12, "call cudaStreamSynchronize @10 @610"))
	dry := tallyGaps(m).dry
	testkit.Equal(t, 10, dry.gaps)
	testkit.Equal(t, 10*410*us, dry.fillable)
}

func TestAGapThatAnotherProcessFillsIsNoLoss(t *testing.T) {
	turns := modeltest.Repeat(20, 1000, `call cudaLaunchKernel @0 @1 id=#
		kernel @0 @500 id=#
		call cudaDeviceSynchronize @1 @500
		call cudaLaunchKernel @500 @501 id=# pid=2
		kernel @500 @1000 id=# pid=2
		call cudaDeviceSynchronize @501 @1000 pid=2`)
	// On a GPU each, both run dry 19 times, after a wait of 499 µs.
	raises(t, syncLoop, turns+"physical 0\nphysical 1 pid=2", 2*19*499, 2*19_500)
	spares(t, syncLoop, map[string]string{"one GPU": turns + "physical 0\nphysical 0 pid=2"})
}
