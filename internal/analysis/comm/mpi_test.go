package comm

import (
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestKernelKinds(t *testing.T) {
	for name, want := range map[string]peers.Kind{
		"ncclKernel_ReduceScatter_RING": {Name: "ReduceScatter", Role: peers.Symmetric},
		"nccl_all_to_all":               {Name: "AllToAll", Role: peers.Symmetric},
		"ncclDevKernel_Broadcast_RING":  {Name: "Broadcast", Role: peers.Rooted},
		"ncclDevKernel_SendRecv":        {Name: "SendRecv", Role: peers.Message},
		"exchange":                      {Name: "exchange", Role: peers.Symmetric},
	} {
		testkit.Equal(t, want, *kernelKind(name))
	}
}

func TestMPIRoles(t *testing.T) {
	for role, names := range map[peers.Role][]string{
		peers.Symmetric: {"MPI_Allreduce", "MPI_Barrier", "MPI_Reduce_scatter", "PMPI_Alltoallv"},
		peers.Rooted:    {"MPI_Bcast", "MPI_Reduce", "MPI_Comm_split"},
		peers.Message:   {"MPI_Send", "MPI_Ssend", "MPI_Recv", "MPI_Sendrecv", "MPI_Waitall"},
		peers.Local:     {"MPI_Isend", "MPI_Irecv", "MPI_Iallreduce", "MPI_Put", "MPI_Send_init", "MPI_Reduce_local"},
		peers.Polling:   {"MPI_Test", "MPI_Iprobe"},
	} {
		for _, name := range names {
			testkit.Equal(t, peers.Kind{Name: name, Role: role}, mpiFunction(name).Kind)
		}
	}
}

func TestMPIOnAnyThreadIsCommunicationButItsStartAndEnd(t *testing.T) {
	m := modeltest.Of(t, `mpi MPI_Init_thread 0 100
		mpi MPI_Allreduce 200 300
		mpi MPI_Bcast 250 350 tid=2
		mpi MPI_Finalize 500 600`)
	testkit.Equal(t, interval.Set{{Start: 200 * us, End: 350 * us}}, InMPI(m.Facts, 0))
	testkit.Equal(t, interval.Span{Start: 100 * us, End: 500 * us}, Running(m.Facts, 0))
	testkit.Equal(t, true, Any(m.Facts, nil))
	testkit.Equal(t, false, Any(modeltest.Of(t, "mpi MPI_Init 0 100").Facts, nil))
}

func TestAWaitCompletesTheCallsWithItsRequests(t *testing.T) {
	party := OfProcess(modeltest.Of(t, `rank 1
		communicator 9 4 rank=1 local=1
		mpi MPI_Irecv 0 1 comm=9 peer=0 tag=5 request=70
		mpi MPI_Isend 2 3 comm=9 peer=2 tag=5 request=71
		mpi MPI_Isend 4 5 comm=9 peer=3 tag=6 request=72
		mpi MPI_Wait 10 20 request=71
		mpi MPI_Waitall 30 40 request=70
		mpi MPI_Waitall 30 40 request=72
		mpi MPI_Allreduce 50 60 comm=9`).Facts, 0)
	all := peers.Group{Root: world, Size: 4}
	direct := func(from, to, tag int64) peers.Channel {
		return peers.Channel{Group: all, Direct: true, From: from, To: to, Tag: tag}
	}
	testkit.Equal(t, []peers.Link{
		{Channel: direct(0, 1, 5), Place: 1, Posted: 0, Done: 4},
		{Channel: direct(1, 2, 5), Place: 1, Posted: 1, Done: 3},
		{Channel: direct(1, 3, 6), Place: 1, Posted: 2, Done: 4},
		{Channel: peers.Channel{Group: all}, Place: 1, Posted: 5, Done: 5}, // the two rows of MPI_Waitall are one call
	}, party.Links)
	testkit.Equal(t, 4, party.JobSize)
}

func TestACommunicatorIsKnownByItsRootOrNotAtAll(t *testing.T) {
	party := OfProcess(modeltest.Of(t, `rank 3
		communicator 10 2 rank=3 local=1 parent=9 root=2 rootid=7
		communicator 11 2 rank=3 local=0 parent=9
		mpi MPI_Allreduce 0 10 comm=11
		mpi MPI_Allreduce 20 30 comm=10`).Facts, 0)
	pair := peers.Channel{Group: peers.Group{Root: 2, ID: 7, Size: 2}}
	testkit.Equal(t, []peers.Link{{Channel: pair, Place: 1, Posted: 1, Done: 1}}, party.Links)
}
