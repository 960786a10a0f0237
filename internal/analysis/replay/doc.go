// Package replay finds what held a run up, and predicts what a change would gain.
//
// It turns a capture into a graph. A point is an instant, such as the end of a call or the start of an op. An edge says
// that one point comes at least some time after another. Take a thread that launches a kernel, loads data, waits for
// the kernel and launches another:
//
//	time      0  5        30                100  103  108
//	thread    [launch][load][------- sync -------][launch]
//	GPU            [-------- kernel --------]              [-- kernel --]
//	               7                                       110          150
//
// The wait ends at 103. It has two edges: from the launch at 5, through 25 of loading, and from the kernel's end at
// 100. The second is ready last, so it binds, and keeps the 3 that were measured. The first keeps its 25, and gets what
// such a call usually takes, but never more than would fit. So every point is as late as its latest edge makes it.
//
// The critical path follows the binding edges back from the last op: kernel, latency, launch, latency, kernel, latency,
// launch. A replay shortens some edges and works all points out again. With kernels ten times as fast, the first ends
// at 16, and the loading now binds the wait. Since points only take the latest of their edges, shortening an edge never
// makes any point later.
//
// [Build] goes through these stages, each in a file of its own:
//
//	stops.go      finds the calls at which a thread launches or waits
//	threads.go    joins those, also from one thread to another that works for it
//	teams.go      finds the threads that work for another without saying so
//	streams.go    follows events and barriers
//	waits.go      says what each wait was for
//	ops.go        joins each op to its launch and its stream
//	resources.go  joins those that took turns on a GPU or a bus
//	queues.go     keeps a thread from running further ahead than a queue allows
//	meetings.go   joins the ranks
//	graph.go      puts the points in order, and gives the edges their lengths
package replay
