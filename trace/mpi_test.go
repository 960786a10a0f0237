package trace

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestMPICallsKeepTheirArguments(t *testing.T) {
	loaded := readScript(t, `domain 1 MPI
		mpi MPI_Allreduce 30 40 comm=7 bytes=64
		mpi MPI_Wait 20 25 request=9
		range MPI_Barrier 12 14 domain=1
		mpi MPI_Isend 10 11 comm=7 peer=3 tag=5 bytes=8 request=9`)
	testkit.Equal(t, []MPIArguments{
		{Communicator: 7, Request: 9, Peer: 3, Tag: 5, Bytes: 8},
		noArguments,
		{Communicator: -1, Request: 9, Peer: -1, Tag: -1, Bytes: -1},
		{Communicator: 7, Request: -1, Peer: -1, Tag: -1, Bytes: 64},
	}, loaded.MPIArguments)
}

func TestMPIRanksAreThoseOfProcessesWithEvents(t *testing.T) {
	loaded := readScript(t, `rank 5 pid=20
		rank 6 pid=30
		range a 0 1 pid=10
		range a 0 1 pid=20
		communicator 7 4 rank=5 local=1 parent=2 root=4 rootid=3`)
	testkit.Equal(t, map[int32]int64{1: 5}, loaded.MPIRanks)
	want := MPICommunicator{Rank: 5, Handle: 7, LocalRank: 1, Size: 4, Parent: 2, Root: 4, RootID: 3}
	testkit.Equal(t, []MPICommunicator{want}, loaded.MPICommunicators)
}
