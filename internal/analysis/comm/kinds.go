package comm

import (
	"regexp"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/peers"
)

var kindInName = regexp.MustCompile(`(?i)all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|send_?recv|` +
	`broadcast|reduce|gather|scatter|send|recv`)

var kernelKinds = []peers.Kind{
	{Name: "AllReduce", Role: peers.Symmetric},
	{Name: "AllGather", Role: peers.Symmetric},
	{Name: "ReduceScatter", Role: peers.Symmetric},
	{Name: "AllToAll", Role: peers.Symmetric},
	{Name: "Broadcast", Role: peers.Rooted},
	{Name: "Reduce", Role: peers.Rooted},
	{Name: "Gather", Role: peers.Rooted},
	{Name: "Scatter", Role: peers.Rooted},
	{Name: "SendRecv", Role: peers.Message},
	{Name: "Send", Role: peers.Message},
	{Name: "Recv", Role: peers.Message},
}

// kernelKind is the collective that a kernel's name tells of, or else has that name.
func kernelKind(name string) *peers.Kind {
	found := strings.ReplaceAll(kindInName.FindString(name), "_", "")
	for i := range kernelKinds {
		if strings.EqualFold(kernelKinds[i].Name, found) {
			return &kernelKinds[i]
		}
	}
	return &peers.Kind{Name: name, Role: peers.Symmetric}
}

// action is what an MPI function does with its arguments.
type action uint8

const (
	other action = iota
	collects
	sends
	receives
	swaps
	completes
	// These start and end MPI, or ask whether that happened. They are no communication.
	begins
	ends
	asks
)

// function is what is known of an MPI function.
type function struct {
	peers.Kind
	action action
	// blocks is false if a later call completes it.
	blocks bool
}

// These match a function's name in lower case, without "mpi_". The first that does applies.
var mpiRules = []struct {
	pattern *regexp.Regexp
	role    peers.Role
	action  action
}{
	{regexp.MustCompile(`^(initialized|finalized)`), peers.Local, asks},
	{regexp.MustCompile(`^init`), peers.Local, begins},
	{regexp.MustCompile(`^finalize`), peers.Local, ends},
	{regexp.MustCompile(`^(test|i?m?probe$|win_test|parrived|request_get_status)`), peers.Polling, other},
	{regexp.MustCompile(`^wait`), peers.Message, completes},
	{regexp.MustCompile(`^i?sendrecv`), peers.Message, swaps},
	{regexp.MustCompile(`^i?[bsr]?send(_c)?$`), peers.Message, sends},
	{regexp.MustCompile(`^i?m?recv(_c)?$`), peers.Message, receives},
	{regexp.MustCompile(`_init$|^(start|r?put|r?get|r?accumulate|pack|unpack|type_|wtime|request_free|` +
		`reduce_local|comm_(rank|size))`), peers.Local, other},
	{regexp.MustCompile(`^i?(all|barrier|reduce_scatter)`), peers.Symmetric, collects},
	{regexp.MustCompile(`^i?(bcast|reduce|gather|scatter|scan|exscan)`), peers.Rooted, collects},
}

// mpiFunction takes an unknown function for a collective, such as MPI_Comm_split or MPI_Win_fence.
func mpiFunction(name string) *function {
	bare := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "p"), "mpi_")
	f := &function{Kind: peers.Kind{Name: name, Role: peers.Rooted}, blocks: true}
	for _, rule := range mpiRules {
		if rule.pattern.MatchString(bare) {
			f.Role = rule.role
			f.action = rule.action
			break
		}
	}
	if f.action != other && strings.HasPrefix(bare, "i") {
		f.Role = peers.Local
		f.blocks = false
	}
	return f
}
