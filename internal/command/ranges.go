package command

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

var rangesCommand = &Command{
	Name: "ranges", Args: "[FILE...]", Several: true,
	Short: "GPU time, CPU-only time and idle time of each NVTX range",
	Long: "A range owns the GPU work that was launched inside it, whenever that work ran. " +
		"GPU busy is the time in which that work ran, and Wall is how long the range was open on the CPU.",
	Example: "nsysq ranges report.sqlite\nnsysq ranges --tree\nnsysq ranges --each --name '^step$' -o steps.csv",
	Tables:  []*table.Schema{&linkedRanges.named.Schema, &linkedRanges.each.Schema, &linkedRanges.tree.Schema, &totalsTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		var view rangesView
		var link bool
		flags.BoolVar(&view.each, "each", false, "a row per instance")
		flags.BoolVar(&view.tree, "tree", false, "a row per call path, indented, with self time")
		name := flagtype.Regexp(flags, "name", "only the rows whose name matches")
		domain := flagtype.New(flags, "domain", "NAME", "", `only the rows of this domain; "" is the default one`, func(s string) (string, error) { return s, nil })
		flags.BoolVar(&link, "link-backward", false, "count a backward operator's GPU work under the ranges around its forward operator")
		warmUp := newWarmUp(flags, "the `RANGE` whose first instances --skip drops; by default each outermost repeating one")
		return Analyser{Needs: func() (Needs, error) {
			if view.each && view.tree {
				return Needs{}, Usagef("--each and --tree are different views; choose one")
			}
			if warmUp.name != "" && !warmUp.skip.Given {
				return Needs{}, Usagef("here --range only says what --skip counts; to see one range, use --within or --name")
			}
			if name.Given || domain.Given {
				view.keep = func(l trace.Label) bool {
					return (name.Is == nil || name.Is.MatchString(l.Name)) && l.Domain == domain.Or(l.Domain)
				}
			}
			return Needs{LinkBackward: link}, nil
		}, Analyse: func(c *Capture) (*table.Result, error) {
			c, notes, err := warmUp.drop(c)
			if err != nil {
				return nil, err
			}
			result := view.answer(c)
			result.Notes = append(notes, result.Notes...)
			return result, nil
		}}
	},
}

type rangesView struct {
	each, tree bool
	keep       func(trace.Label) bool // nil keeps all
}

func (v rangesView) answer(c *Capture) *table.Result {
	defs := plainRanges
	if c.Linking() {
		defs = linkedRanges
	}
	var ranges *table.Table
	var report stats.Report
	switch {
	case v.each:
		ranges, report = v.instances(c, defs.each)
	case v.tree:
		var nodes []stats.Node
		nodes, report = stats.Tree(c.Attribution())
		ranges = defs.tree.Of(v.treeRows(nodes))
	default:
		var rows []stats.Range
		rows, report = stats.Ranges(c.Attribution())
		ranges = defs.named.Of(slices.DeleteFunc(rows, func(r stats.Range) bool { return v.keep != nil && !v.keep(r.Label) }))
	}
	ranges.Footnotes = rangeFootnotes(c)
	totals := totalsTable.Of([]totalsRow{{report.Totals}})
	result := &table.Result{Headline: c.headline("no GPU work"), Tables: []*table.Table{ranges, totals}, Warnings: warningsOf(report.Warnings)}
	totals.Quiet = true
	if t := report.Totals; t != nil {
		facts := []string{human.Plural(len(c.GPUs()), "GPU"), human.Plural(t.Ops, "op")}
		if t.Ops > 0 {
			facts = append(facts, human.Share(t.Attributed, t.OpTime)+" of GPU work inside ranges")
		}
		result.Headline, totals.Quiet = c.headline(facts...), t.Attributed == t.OpTime
	}
	switch {
	case ranges.Len > 0 && c.HasOps():
		result.Hints = []string{"Wall and GPU time overlap, and a range includes those inside it: add neither columns nor rows.",
			"GPU idle is only that between a range's own ops; `nsysq idle --by range` places all of it.",
			"`nsysq explain busy` defines a column; --columns all shows more."}
	case ranges.Len == 0 && len(c.Ranges) > 0:
		result.Notes = append(result.Notes, "No range matches --name and --domain; without them, all are listed.")
	case ranges.Len == 0 && len(c.Trace.Ranges) > 0:
		result.Notes = append(result.Notes, "No range lies in the selection.")
	}
	if c.Linking() {
		result.Notes = append(result.Notes, linkNote(c))
	}
	return result
}

func (v rangesView) instances(c *Capture, def *table.Def[stats.Instance]) (*table.Table, stats.Report) {
	all, report := stats.Each(c.Attribution())
	if v.keep == nil {
		return def.Lazy(all.Len(), all.At), report
	}
	wanted := make([]bool, len(c.Names))
	for i, label := range c.Names {
		wanted[i] = v.keep(label)
	}
	var kept []int32
	for i := range c.Ranges {
		if wanted[c.NameID(&c.Ranges[i])] {
			kept = append(kept, int32(i))
		}
	}
	return def.Lazy(len(kept), func(i int) stats.Instance { return all.At(int(kept[i])) }), report
}

// pathNames bounds a path's text, which would otherwise grow with the square of the depth.
const pathNames = 64

// treeRows keeps the nodes that match, and those above them.
func (v rangesView) treeRows(nodes []stats.Node) (rows []treeRow) {
	kept := make([]bool, len(nodes))
	for i, node := range slices.Backward(nodes) {
		if kept[i] = kept[i] || v.keep == nil || v.keep(node.Label); kept[i] && node.Parent >= 0 {
			kept[node.Parent] = true
		}
	}
	var names, keys []string
	for i, node := range nodes {
		if !kept[i] {
			continue
		}
		names, keys = append(names[:node.Depth], node.String()), append(keys[:node.Depth], labelKey(&node.Label))
		if node.Depth > 0 {
			keys[node.Depth] = keys[node.Depth-1] + "\x00" + keys[node.Depth]
		}
		row := treeRow{node, strings.Join(names[max(len(names)-pathNames, 0):], " > "), keys[node.Depth]}
		if len(names) > pathNames { // the key is bounded too, and keeps its order down to that depth
			row.path = "… > " + row.path
			row.key = fmt.Sprintf("%s\x00%09d%x", keys[pathNames-1], node.Depth, sha256.Sum256([]byte(row.key)))
			keys[node.Depth] = row.key
		}
		rows = append(rows, row)
	}
	return rows
}

func rangeFootnotes(c *Capture) func(table.Row) []string {
	autograd := c.ThreadNames(func(thread int32) bool { return c.Autograd[thread] })
	missed := "Leaves out work that other threads launched meanwhile (column other_threads); --scope process counts it."
	if c.Scope == model.Thread && autograd != "" {
		missed = "Leaves out work that other threads launched meanwhile, such as PyTorch's backward pass on " + autograd + "; --scope auto counts that."
	}
	return func(r table.Row) (notes []string) {
		notes = lostFootnote(r)
		if r.GetIfAny("unclosed").Int > 0 {
			notes = append(notes, "Includes an instance that never closed, counted to the end of the capture.")
		}
		if r.GetIfAny("autograd_ns").Int > 0 {
			notes = append(notes, "Includes work launched by "+cmp.Or(autograd, "autograd threads")+"; --scope thread shows what Nsight Systems does.")
		}
		// Other threads nearly always launch something meanwhile; it is worth a note once it is a tenth of the row.
		if other := r.GetIfAny("other_threads_ns").Int; other > r.GetIfAny("busy_ns").Int/10 {
			notes = append(notes, missed)
		}
		return notes
	}
}

func linkNote(c *Capture) string {
	var ops int
	var time int64
	for i := range c.Trace.Ops {
		if c.Linked(i) && c.OpSelected(i) {
			ops, time = ops+1, time+model.OpSpan(&c.Trace.Ops[i]).Len()
		}
	}
	if ops == 0 {
		return "Nothing was linked: no backward operator shares a seq with a forward one. Capture both passes under torch.autograd.profiler.emit_nvtx()."
	}
	return fmt.Sprintf("Moved %s (%s) from backward operators to the ranges around their forward operators; the backward ranges keep only the rest.",
		human.Plural(ops, "op"), human.Duration(time))
}
