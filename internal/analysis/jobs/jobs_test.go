package jobs

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestGroup(t *testing.T) {
	const (
		// Each communicates for a second, from 0, 0.6, 1.2 and 60 s after the first.
		nccl    = "kernel 0 1000000 nccl=1\n"
		first   = nccl + "session 1800000000000000000\n"
		second  = nccl + "session 1800000000600000000\n"
		third   = nccl + "session 1800000001200000000\n"
		later   = nccl + "session 1800000060000000000\n"
		silent  = "kernel 0 1000000\nsession 1800000000000000000"
		rank0   = "mpi MPI_Init 0 1\nrank 0\n"
		rank1   = "mpi MPI_Init 0 1 pid=2\nrank 1 pid=2\n"
		allOfIt = first + rank0 + rank1 + "communicator 9 2"
	)
	for name, c := range map[string]struct {
		scripts []string
		as      As
		want    [][]int
	}{
		"by wall clock":           {[]string{first, later, second, later}, Auto, [][]int{{0, 2}, {1, 3}}},
		"no chain":                {[]string{first, second, third}, Auto, [][]int{{0, 1}, {2}}},
		"without communication":   {[]string{silent, silent, first}, Auto, [][]int{{0}, {1}, {2}}},
		"without a clock":         {[]string{nccl, nccl}, Auto, [][]int{{0}, {1}}},
		"by MPI's numbers":        {[]string{rank0, rank1, rank0, rank1}, Auto, [][]int{{0, 1}, {2, 3}}},
		"one number at one time":  {[]string{first + rank0, first + rank0}, Auto, [][]int{{0}, {1}}},
		"numbers at other times":  {[]string{first + rank0, later + rank1}, Auto, [][]int{{0}, {1}}},
		"an MPI job that is full": {[]string{allOfIt, first}, Auto, [][]int{{0}, {1}}},
		"told to be a job":        {[]string{silent, later}, OneJob, [][]int{{0, 1}}},
		"told to be runs":         {[]string{first, second}, Runs, [][]int{{0}, {1}}},
	} {
		t.Run(name, func(t *testing.T) {
			indices := []int{0, 1, 2, 3}[:len(c.scripts)]
			signOf := func(i int) Sign { return SignOf(modeltest.Of(t, c.scripts[i]).Facts, nil) }
			testkit.Equal(t, c.want, Group(indices, c.as, signOf))
		})
	}
}
