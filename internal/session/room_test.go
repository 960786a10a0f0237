package session

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestAJobsLimitCountsIfItIsBelowTheMachines(t *testing.T) {
	const gigabyte = 1e9
	onCluster := room{needed: 25 * gigabyte, supply: supply{machine: 512 * gigabyte, job: 8 * gigabyte}}
	testkit.Equal(t, []bool{true, false}, []bool{onCluster.lacks(0.33), onCluster.lacks(0.31)})
	testkit.Equal(t, "which takes about 25.0 GB or more, and this job or container may use 8.0 GB", onCluster.words(1))

	for _, job := range []int64{0, 32 * gigabyte} {
		onLaptop := room{needed: 25 * gigabyte, supply: supply{machine: 16 * gigabyte, job: job}}
		testkit.Equal(t, []bool{true, false}, []bool{onLaptop.lacks(0.65), onLaptop.lacks(0.63)})
		testkit.Equal(t, "which takes about 25.0 GB or more, and this machine has 16.0 GB", onLaptop.words(1))
	}
	testkit.Equal(t, false, room{needed: 25 * gigabyte}.lacks(1))
}
