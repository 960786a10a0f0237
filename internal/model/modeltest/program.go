package modeltest

import (
	"fmt"
	"regexp"
	"strings"
)

// Program writes the script of a CUDA program, in which each launch takes 1 µs and the GPU starts an op as soon
// as it can. Times are microseconds.
type Program struct {
	// Now is the thread's time.
	Now int
	// Where goes on every line, such as "tid=2 device=1".
	Where string
	*machine
}

// machine is what the threads of a program share.
type machine struct {
	script   strings.Builder
	freeAt   map[string]int // by the options that name a stream
	launches int
}

// NewProgram starts at time 0.
func NewProgram() *Program { return &Program{machine: &machine{freeAt: map[string]int{}}} }

// Thread is another thread or process that starts now. It has streams of its own.
func (p *Program) Thread(where string) *Program {
	return &Program{Now: p.Now, Where: where, machine: p.machine}
}

var deviceOption = regexp.MustCompile(`device=\d+`)

// onCPU is Where for a line that is no op.
func (p *Program) onCPU() string { return deviceOption.ReplaceAllString(p.Where, "") }

// String is the script so far, of all threads.
func (p *Program) String() string { return p.script.String() }

// Kernel launches one. The name may be followed by options, such as "gemm grid=4".
func (p *Program) Kernel(name string, length int) {
	p.Op("cudaLaunchKernel", "kernel", length, "name="+name)
}

// Op launches an op of any kind, on the stream that its options name.
func (p *Program) Op(call, kind string, length int, options string) {
	_, stream, _ := strings.Cut(options, "stream=")
	stream = p.Where + "/" + stream
	p.launches++
	fmt.Fprintf(&p.script, "call %s %d %d id=%d %s\n", call, p.Now, p.Now+1, p.launches, p.onCPU())
	p.Now++
	start := max(p.Now, p.freeAt[stream])
	p.freeAt[stream] = start + length
	fmt.Fprintf(&p.script, "%s %d %d id=%d %s %s\n", kind, start, start+length, p.launches, p.Where, options)
}

// Sync waits for the thread's default stream.
func (p *Program) Sync() {
	end := max(p.Now, p.freeAt[p.Where+"/"])
	fmt.Fprintf(&p.script, "call cudaStreamSynchronize %d %d %s\n", p.Now, end, p.onCPU())
	p.Now = end
}

// Run is a kernel and the wait for it, which take 1 µs more than its length.
func (p *Program) Run(name string, length int) {
	p.Kernel(name, length)
	p.Sync()
}

// Range marks what the body does.
func (p *Program) Range(name string, body func()) {
	start := p.Now
	body()
	fmt.Fprintf(&p.script, "range %q %d %d %s\n", name, start, p.Now, p.onCPU())
}

// RunIn is a range around one Run.
func (p *Program) RunIn(rangeName, kernel string, length int) {
	p.Range(rangeName, func() { p.Run(kernel, length) })
}
