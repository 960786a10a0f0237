package idle

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestACauseThatOneCaptureLacksGoesToItsHeir(t *testing.T) {
	all := Analyse(modeltest.Of(t, "module 0 1\nmpi MPI_Wait 0 1\nos read 0 1\nkernel 0 1"), Options{}).Recorded
	both := all.And(Analyse(modeltest.Of(t, "os read 0 1\nkernel 0 1"), Options{}).Recorded)
	heirs := []Cause{all.Heir(Load), all.Heir(MPI), all.Heir(OS), all.Heir(OffCPU)}
	testkit.Equal(t, []Cause{Load, MPI, OS, Host}, heirs)
	testkit.Equal(t, []Cause{Launch, Host, OS}, []Cause{both.Heir(Load), both.Heir(MPI), both.Heir(OS)})
}
