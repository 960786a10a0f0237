package trace

import (
	"fmt"
	"maps"
	"slices"
)

// MPICommunicator is one rank's record of a group of ranks. A field that was not recorded is -1.
type MPICommunicator struct {
	// Rank is the rank in the whole job that knows the group by Handle, and LocalRank its number in the group.
	Rank, Handle, LocalRank int64
	// Size is the number of ranks in the group.
	Size int64
	// Parent is the handle of the group that it was made from, or 0 if MPI began with it.
	Parent int64
	// Root and RootID are the same on all ranks of a group: its first rank, and that rank's id for it.
	Root, RootID int64
}

// mpiJobFamily is what says how the processes of an MPI job belong together.
type mpiJobFamily struct {
	ranks, communicators *source
	// rankOf is by processKey.
	rankOf map[int64]int64
}

const (
	rankThread = iota
	rankNumber
)

var rankColumns = []column{
	rankThread: {name: "globalTid", optional: true},
	rankNumber: {name: "rank", optional: true},
}

const (
	groupRank = iota
	groupHandle
	groupLocalRank
	groupSize
	groupParent
	groupRoot
	groupRootID
)

var groupColumns = []column{
	groupRank:      {name: "rank", optional: true},
	groupHandle:    {name: "commHandle", optional: true},
	groupLocalRank: {name: "localRank", optional: true},
	groupSize:      {name: "size", optional: true},
	groupParent:    {name: "parentHandle", optional: true},
	groupRoot:      {name: "groupRoot", optional: true},
	groupRootID:    {name: "groupRootUid", optional: true},
}

func (*mpiJobFamily) part() Parts { return MPICalls }

func (f *mpiJobFamily) plan(l *loader) (err error) {
	if f.ranks, err = l.plan("MPI_RANKS", rankColumns); err != nil {
		return err
	}
	f.communicators, err = l.plan("MPI_COMMUNICATORS", groupColumns)
	return err
}

func (f *mpiJobFamily) read(l *loader) error {
	f.rankOf = map[int64]int64{}
	err := f.ranks.eachInOrder(l.ctx, func(r row) {
		if rank := r[rankNumber].IntOr(notRecorded); rank >= 0 && !r[rankThread].IsNull() {
			f.rankOf[processKey(r[rankThread].Int)] = rank
		}
	})
	if err != nil {
		return err
	}
	l.trace.MPICommunicators, err = collect(l, f.communicators, stateless(decodeCommunicator))
	return err
}

func decodeCommunicator(r row, group *MPICommunicator) bool {
	*group = MPICommunicator{
		Rank:      r[groupRank].IntOr(notRecorded),
		Handle:    r[groupHandle].IntOr(notRecorded),
		LocalRank: r[groupLocalRank].IntOr(notRecorded),
		Size:      r[groupSize].IntOr(notRecorded),
		Parent:    r[groupParent].IntOr(notRecorded),
		Root:      r[groupRoot].IntOr(notRecorded),
		RootID:    r[groupRootID].IntOr(notRecorded),
	}
	return true
}

// finish passes over a rank whose process has no event.
func (f *mpiJobFamily) finish(l *loader, ids *numbering) {
	ranks := map[int32]int64{}
	for key, rank := range f.rankOf {
		if process, hasEvents := ids.processes[key]; hasEvents {
			ranks[process] = rank
		}
	}
	if len(ranks) > 0 {
		l.trace.MPIRanks = ranks
	}
}

func (*mpiJobFamily) check(t *Trace) error {
	for _, process := range slices.Sorted(maps.Keys(t.MPIRanks)) {
		if err := t.checkProcess(process); err != nil {
			return fmt.Errorf("MPIRanks %w", err)
		}
	}
	return nil
}
