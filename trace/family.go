package trace

// A family is one sort of event, and the tables that hold it. A value serves one Load, and keeps whatever the
// family needs between the steps. Each step is taken for all families before the next begins.
//
// To read a further table:
//
//  1. Give Trace a field for the events, and Parts a constant, in trace.go.
//  2. Write a family in a file of its own; allocations.go is a short one to copy.
//  3. List it in newFamilies.
//
// A missing step does not compile, and the tests in family_test.go fail for a field that is not filled or checked.
// A further table of ops or of MPI calls needs only an entry in opTables or mpiTables.
type family interface {
	// part is what Options.Parts must include for the family to be loaded.
	part() Parts
	// plan calls loader.plan for each table. It reads no rows, so that a limit can refuse a file at once.
	plan(l *loader) error
	// read decodes the rows, with provisional ids, and says which strings they need.
	read(l *loader) error
	// finish gives the events their final ids and names, and puts them in order. All families do so at the same
	// time, so each may touch only its own fields of the Trace.
	finish(l *loader, ids *numbering)
	// check is the family's share of [Trace.Check].
	check(t *Trace) error
}

// A reserver is a family with so many events that their room is made before any row is read, unless a window is
// asked for. Go clears a whole new slice if it begins in memory that was used before, such as a scanner's buffer. That
// runs on one core, and took a tenth of a load whenever it happened. Fresh memory needs no clearing.
type reserver interface {
	reserve(l *loader)
}

// A connector is a family that has more to do once it can see the finished events of the others.
type connector interface {
	connect(l *loader, ids *numbering)
}

// newFamilies lists the families in the order in which they are read, connected and checked.
func newFamilies() []family {
	return []family{
		new(cudaFamily),
		new(rangeFamily),
		new(osCallFamily),
		new(mpiFamily),
		new(mpiJobFamily),
		new(stallFamily),
		new(allocationFamily),
		new(backtraceFamily),
		new(nodeFamily),
		new(dependencyFamily),
		new(sampleFamily),
		new(directiveFamily),
	}
}
