package session

import (
	"cmp"
	"fmt"
	"os"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/files/input"
)

// supply is the memory that there is. Either number is 0 if it is unknown.
type supply struct {
	machine int64
	// job is the limit of the process's control group, by which Slurm and containers share out a machine.
	job int64
}

var systemSupply = sync.OnceValue(func() supply {
	job, _ := memlimit.FromCgroup() // 0 without a limit, as on other systems than Linux
	return supply{machine: int64(memory.TotalMemory()), job: int64(job)}
})

// least is the number that binds, and the words that lead up to it.
func (s supply) least() (bytes int64, words string) {
	if s.job > 0 && s.job < s.machine {
		return s.job, "this job or container may use"
	}
	return s.machine, "this machine has"
}

// room sets about the least memory that all of an export takes, or 0 if that is unknown, against the supply.
type room struct {
	needed int64
	supply supply
}

func (s *Session) roomFor(export *input.Export) room {
	const loadedShare = 0.4 // of the file's size, for `ranges` on a PyTorch capture
	stat, err := os.Stat(export.Path())
	if err != nil {
		return room{}
	}
	return room{int64(loadedShare * float64(stat.Size())), cmp.Or(s.supply, systemSupply())}
}

func (r room) neededFor(share float64) int64 { return int64(share * float64(r.needed)) }

// lacks reports whether a share of the export would not fit.
func (r room) lacks(share float64) bool {
	available, _ := r.supply.least()
	return available > 0 && r.neededFor(share) > available
}

func (r room) words(share float64) string {
	available, owner := r.supply.least()
	return fmt.Sprintf("which takes about %s or more, and %s %s",
		human.Bytes(r.neededFor(share)), owner, human.Bytes(available))
}
