// Package classes reads from a kernel's name what it does, in what precision, and whether on tensor cores.
// An export records none of that. What a name does not tell stays unknown.
package classes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// The classes that other code asks for. The rules have more.
const (
	Gemm          = "gemm"
	Convolution   = "convolution"
	Attention     = "attention"
	Communication = "communication"
	Other         = "other"
)

// Cores says whether tensor cores are used.
type Cores uint8

// The answers.
const (
	Untold Cores = iota
	Plain
	Tensor
)

// Kind is what kernels are grouped by. Its Precision is "" if the name does not tell.
type Kind struct {
	Class, Precision string
	Cores            Cores
}

// String is such as "gemm (fp32, no tensor cores)". It speaks of tensor cores only where they could be used.
func (k Kind) String() string {
	var details []string
	if k.Precision != "" {
		details = append(details, k.Precision)
	}
	switch {
	case k.Cores == Tensor:
		details = append(details, "tensor cores")
	case k.Cores == Plain && k.multipliesMatrices():
		details = append(details, "no tensor cores")
	}
	if details == nil {
		return k.Class
	}
	return k.Class + " (" + strings.Join(details, ", ") + ")"
}

func (k Kind) multipliesMatrices() bool { return k.Class == Gemm || k.Class == Convolution }

// Reading is what one name says.
type Reading struct {
	Kind
	// Evidence has the parts of the name that decided, with commas between them.
	Evidence string
	// CouldUseTF32 is set for a product of FP32 matrices without tensor cores.
	CouldUseTF32 bool
	// ShowsTF32 is set if it was built for a GPU that has TF32: Ampere, or a later one.
	ShowsTF32 bool
}

// Override is a rule of the user's.
type Override struct {
	Pattern *regexp.Regexp
	Class   string
}

// WithComm adds the user's pattern for communication kernels, unless it is nil.
func WithComm(overrides []Override, comm *regexp.Regexp) []Override {
	if comm == nil {
		return overrides
	}
	return append(slices.Clone(overrides), Override{comm, Communication})
}

// Read tries the overrides first, on the short and the full name. They leave the precision and the cores as they are.
func Read(k symbol.Kernel, overrides []Override) Reading {
	name := &reader{Kernel: k, head: symbol.Head(k.Full)}
	class, cores := name.class(overrides)
	r := Reading{Kind: Kind{Class: class.is, Cores: cores}}
	if !class.hidesPrecision {
		r.Precision = name.precision(class)
	}
	r.Evidence = strings.Join(name.evidence, ", ")
	r.CouldUseTF32 = class.ofMatrices && r.Precision == "fp32" && r.Cores == Plain
	r.ShowsTF32 = builtForTF32.matches(name.head)
	return r
}

// OfShapes has an entry for each shape of a trace, which means nothing unless that is a kernel's.
func OfShapes(t *trace.Trace, overrides []Override) []Reading {
	known := map[symbol.Kernel]Reading{}
	readings := make([]Reading, len(t.Shapes))
	for i := range t.Shapes {
		k := symbol.Of(&t.Shapes[i])
		if _, ok := known[k]; !ok {
			known[k] = Read(k, overrides)
		}
		readings[i] = known[k]
	}
	return readings
}

// reader tries rules on one name, and keeps what they matched.
type reader struct {
	symbol.Kernel
	// head lacks the parameters: that a kernel takes a pointer to float says nothing of what it computes in.
	head     string
	evidence []string
}

func (r *reader) finds(p pattern, text string) bool {
	match, found := p.find(text)
	if !found {
		return false
	}
	part := strings.Trim(match, "_<>(), :")
	isKnown := slices.ContainsFunc(r.evidence, func(known string) bool { return strings.Contains(known, part) })
	if part != "" && !isKnown {
		r.evidence = slices.DeleteFunc(r.evidence, func(known string) bool { return strings.Contains(part, known) })
		r.evidence = append(r.evidence, part)
	}
	return true
}

func (r *reader) class(overrides []Override) (classRule, Cores) {
	rule := r.builtInClass()
	for _, o := range overrides {
		builtIn := r.evidence
		r.evidence = nil
		own := pattern{{Regexp: o.Pattern}}
		if r.finds(own, r.Short) || r.finds(own, r.Full) {
			rule.is = o.Class
			break
		}
		r.evidence = builtIn
	}
	if rule.cores != Untold {
		return rule, rule.cores
	}
	for _, c := range coreRules {
		if r.finds(c.pattern, r.head) {
			return rule, c.cores
		}
	}
	return rule, Untold
}

func (r *reader) builtInClass() classRule {
	for _, rule := range libraryRules {
		if r.finds(rule.pattern, r.head) {
			return rule
		}
	}
	words := wordsOf(r.Short)
	for _, rule := range wordRules {
		if r.finds(rule.pattern, words) {
			return rule
		}
	}
	return classRule{is: Other}
}

var camelHump = regexp.MustCompile(`([a-z\d])([A-Z])`)

// wordsOf writes "FusedLayerNorm" as "_fused_layer_norm_".
func wordsOf(function string) string {
	return "_" + strings.ToLower(camelHump.ReplaceAllString(function, "${1}_$2")) + "_"
}

// precision goes by the first template argument that is a type of data, and else by the name's own words.
func (r *reader) precision(class classRule) string {
	multiplies := class.ofMatrices || class.is == Gemm || class.is == Convolution || class.is == Attention
	typed, word := firstType(r.Full)
	// In a product, float may be the type of the sum alone.
	if word == "" || multiplies && typed.precision == "fp32" {
		named := slices.DeleteFunc(slices.Clone(precisionRules), func(rule precisionRule) bool {
			return !rule.pattern.matches(r.head)
		})
		// Of the two types in convert_f32_to_f16, nothing says which is the input's.
		if len(named) == 1 || len(named) > 1 && multiplies {
			r.finds(named[0].pattern, r.head)
			return named[0].precision
		}
	}
	if typed.precision != "" {
		r.finds(typed.pattern, word)
	}
	return typed.precision
}

// firstType gives no word if no argument is a type of data.
func firstType(full string) (rule precisionRule, word string) {
	for _, word := range symbol.Arguments(full) {
		for _, rule := range typeRules {
			if rule.pattern.matches(word) {
				return rule, word
			}
		}
	}
	return precisionRule{}, ""
}
