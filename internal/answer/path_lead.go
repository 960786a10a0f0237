package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
)

// resourceWords has, for each resource, who binds a run and what the path is then spent on.
var resourceWords = [replay.ResourceCount]struct{ binds, spentOn string }{
	replay.TheGPU:  {"the GPU binds", "work on the GPU"},
	replay.Copies:  {"transfers bind", "copies"},
	replay.TheHost: {"the host binds", "time on the CPU"},
	replay.Network: {"communication binds", "communication"},
	replay.Pauses:  {"latency binds", "pauses between ops"},
}

func capitalised(sentence string) string { return strings.ToUpper(sentence[:1]) + sentence[1:] }

// bindsClause is as in "the GPU binds the run: 93% of the critical path is work on the GPU".
func bindsClause(times *replay.Times, what string) string {
	const notablePart = 5
	ranked := times.Ranked()
	first, second := ranked[0], ranked[1]
	whole := times.Sum()
	if 2*times.Of(first) < whole {
		what += " most"
	}
	clause := fmt.Sprintf("%s %s: %s of the critical path is %s", resourceWords[first].binds, what,
		human.Share(times.Of(first), whole), resourceWords[first].spentOn)
	if notablePart*times.Of(second) >= whole {
		clause += fmt.Sprintf(", and %s is %s", human.Share(times.Of(second), whole), resourceWords[second].spentOn)
	}
	return clause
}

func (r *run) pathLead(p located) []string {
	if p.Length == 0 {
		return nil
	}
	lead := r.bindsSentence(p.Path)
	if where := whereSentence(p); where != "" {
		lead += " " + where
	}
	return append([]string{lead}, r.steadyLead(p.Path, p.steady)...)
}

func (r *run) bindsSentence(p *replay.Path) string {
	if peer := r.peerSentence(p); peer != "" {
		return peer + " Along that path, " + bindsClause(&p.ByKind, "it") + "."
	}
	return capitalised(bindsClause(&p.ByKind, "the run")) + "."
}

// peerSentence is "" unless ranks wait for another during a quarter of the path.
func (r *run) peerSentence(p *replay.Path) string {
	const leastPart = 4
	var awaited int64
	for _, time := range p.Awaited {
		awaited += time
	}
	if leastPart*awaited < p.Length {
		return ""
	}
	worst := slices.MaxFunc(r.processRows(p), func(a, b pathProcessRow) int { return cmp.Compare(a.Awaited, b.Awaited) })
	who := fmt.Sprintf("process %d", worst.pid)
	if len(r.captures) > 1 {
		who = r.captures[worst.Export].Title
	}
	if worst.Awaited < awaited {
		who = fmt.Sprintf("one that is late, most of all %s (%s)", who, human.Share(worst.Awaited, p.Length))
	}
	return fmt.Sprintf("A peer binds the run: for %s of the critical path, the other ranks wait for %s.",
		human.Share(awaited, p.Length), who)
}

// whereSentence names the kernel or range with most of the resource that binds.
func whereSentence(p located) string {
	resource := p.ByKind.Ranked()[0]
	if resource == replay.TheGPU && len(p.kernels) > 0 && p.kernels[0].Time > p.ByKind[replay.WholeGraph] {
		top := p.kernels[0]
		return fmt.Sprintf("The kernel with most of the path is %s (%s).",
			human.Clip(top.Name), human.Share(top.Time, p.Length))
	}
	top := slices.MaxFunc(p.ranges, func(a, b replay.InRange) int {
		return cmp.Compare(a.ByKind.Of(resource), b.ByKind.Of(resource))
	})
	if top.Range == nil {
		return ""
	}
	return fmt.Sprintf("The range with most %s is %q (%s of the path).", resourceWords[resource].spentOn,
		human.Clip(top.Range.String()), human.Share(top.ByKind.Of(resource), p.Length))
}

// steadyLead keeps a long start-up from passing for the loop. It takes what unlikeSteps gives.
func (r *run) steadyLead(p *replay.Path, steady *replay.Times) []string {
	if steady == nil {
		return nil
	}
	return []string{fmt.Sprintf("The steps of %s after warm-up are %s of this time (--skip auto leaves out what comes "+
		"before them). There, %s.", r.loops[0].Mark, human.Share(steady.Sum(), p.Length), bindsClause(steady, "the run"))}
}

// stepsFirstLead is pathLead for a reader who was just told of the step.
func (r *run) stepsFirstLead(p located) []string {
	steady := p.steady
	if steady == nil {
		return r.pathLead(p)
	}
	return []string{
		"After warm-up, " + bindsClause(steady, "the steps") + ".",
		"The whole run differs. " + r.bindsSentence(p.Path),
	}
}

// unlikeSteps is the path's time in the steps after warm-up, or nil if they are bound as the whole run is.
func (r *run) unlikeSteps(p *replay.Path) *replay.Times {
	var kept []interval.Span
	for _, l := range r.loops {
		if l == nil {
			return nil
		}
		kept = append(kept, l.Extent())
	}
	steady := p.During(kept)
	if steady.Sum() == 0 || bindAlike(&steady, &p.ByKind) {
		return nil
	}
	return &steady
}

// bindAlike reports whether one resource binds two paths, with shares that are at most 20 points apart.
func bindAlike(a, b *replay.Times) bool {
	const furthest = 0.2
	resource := a.Ranked()[0]
	share := func(t *replay.Times) float64 { return float64(t.Of(resource)) / float64(t.Sum()) }
	return resource == b.Ranked()[0] && math.Abs(share(a)-share(b)) <= furthest
}
