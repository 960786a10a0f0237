package stats

import "fmt"

// The String method of an embedded label would hide all numbers from package fmt. These bring them back for %+v.

// Format implements [fmt.Formatter].
func (r Range) Format(f fmt.State, verb rune) { r.format(f, verb, "") }

// Format implements [fmt.Formatter].
func (n Node) Format(f fmt.State, verb rune) {
	n.format(f, verb, fmt.Sprintf(" Parent:%d Depth:%d", n.Parent, n.Depth))
}

// Format implements [fmt.Formatter].
func (in Instance) Format(f fmt.State, verb rune) {
	in.format(f, verb, fmt.Sprintf(" PID:%d TID:%d Start:%d", in.PID, in.TID, in.Start))
}

// format takes the further fields of a type that embeds the range.
func (r Range) format(f fmt.State, verb rune, further string) {
	if withFields := verb == 'v' && (f.Flag('+') || f.Flag('#')); !withFields {
		fmt.Fprintf(f, fmt.FormatString(f, verb), r.String())
		return
	}
	fmt.Fprintf(f, "{Domain:%s Name:%s Count:%d Unclosed:%d Wall:%d Work:%+v%s}",
		r.Domain, r.Name, r.Count, r.Unclosed, r.Wall, r.Work, further)
}
