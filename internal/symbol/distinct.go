package symbol

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/abridge"
)

// longest is the most columns that a distinct name takes.
const longest = 60

var (
	// plainWord is a keyword or a type of number.
	plainWord = regexp.MustCompile(`^(void|const|lambda|true|false|bool|char|short|int|long|signed|unsigned|` +
		`float|double|u?int\d+_t|(__)?(nv_)?([hH]alf|[bB][fF]loat16|tfloat32|float_e\dm\d)\d?(_t)?|` +
		`float\d|double\d|complex|T\d+)$`)
	// wrapper is a template with which a library runs, or describes the data of, what really tells.
	wrapper = regexp.MustCompile(`^(` + strings.Join([]string{
		`gpu_\w*kernel\w*`, `[AB]?(Unary|Binary)Functor`, `ReduceOp`, `func_wrapper_t`, // PyTorch
		`(Unary|Binary|Ternary|Pointwise)Op\w*Functor`, `\w*Metadata`, `OpaqueType`, `\w*OffsetCalculator`,
		`(Load|Store)With\w*Cast`, `[aA]rray`, `tuple`,
		`\w*([pP]olicy|_traits|Params)\w*`, `\w*Agent`, `\w*_iterator`, `device_ptr`, `op_wrapper`, // CUB and Thrust
		`(unary|binary)_transform_f(unctor)?`, `for_each_f`, `wrapped_function`, `cublas\w*`,
		`\w*_tag`, `identity_decomposer_t`, `ScanTileState`, `functor`, `Cta_tile`,
		`Parallel(For|Reduce|Scan)`, `enable_sm\w*`, // Kokkos and FlashAttention
	}, "|") + `)$`)
	// filler is what PyTorch puts around the name of an operation.
	filler = regexp.MustCompile(`^(gpu_kernel_impl)$|^gpu_kernel_impl_(nocast)$|` +
		`\B(?:_kernel_cuda|_kernel_impl|_cuda_out|CUDAKernelImpl)$`)
)

// tellingPart is the first template argument that says what a kernel does, or "".
func tellingPart(k Kernel) string {
	for _, word := range Arguments(k.Full) {
		if !isNumber(word) && !plainWord.MatchString(word) && !wrapper.MatchString(word) && word != k.Short {
			return word
		}
	}
	return ""
}

// Telling is the short name with its telling part. It is the same in every export, but several kernels may share it.
func (k Kernel) Telling() string { return newDraft(k).String() }

// draft is a kernel's name so far.
type draft struct {
	Kernel
	parts []string
}

func newDraft(k Kernel) *draft {
	d := &draft{Kernel: k}
	// A short name that is no bare function is all that there is, or is not C++.
	if !strings.ContainsAny(k.Short, "<([") {
		d.add(tellingPart(k))
	}
	return d
}

func (d *draft) add(part string) {
	if part != "" {
		d.parts = append(d.parts, filler.ReplaceAllString(part, "$1$2"))
	}
}

func (d *draft) String() string {
	if len(d.parts) == 0 {
		return d.Short
	}
	return d.Short + "<" + strings.Join(d.parts, ", ") + ">"
}

// Distinguish gives each kernel a short name that no different one has. It starts from the telling name. Those that
// share one get the word at which they first differ, until none do:
//
//	map<4, BinaryFunctor<float, Mul>>    map<Mul>    map<Mul, BinaryFunctor>
//	map<4, AUnaryFunctor<float, Mul>>    map<Mul>    map<Mul, AUnaryFunctor>    map<Mul, AUnaryFunctor, float>
//	map<2, AUnaryFunctor<long, Mul>>     map<Mul>    map<Mul, AUnaryFunctor>    map<Mul, AUnaryFunctor, long>
func Distinguish(kernels []Kernel) []string {
	drafts := map[Kernel]*draft{}
	for _, k := range kernels {
		if drafts[k] == nil {
			drafts[k] = newDraft(k)
		}
	}
	all := slices.SortedFunc(maps.Values(drafts), func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.Full, b.Full), cmp.Compare(a.Short, b.Short))
	})
	for _, wordsOf := range []func(full string) []string{namedArguments, Arguments, allWords} {
		for _, alike := range groupBy(all, (*draft).String) {
			if len(alike) > 1 {
				separate(spell(alike, wordsOf))
			}
		}
	}
	final := finish(all)
	names := make([]string, len(kernels))
	for i, k := range kernels {
		names[i] = final[k]
	}
	return names
}

// namedArguments has each once, and no numbers: "float" against "long" says more than 4 against 2.
func namedArguments(full string) []string {
	var named []string
	for _, word := range Arguments(full) {
		if !isNumber(word) && !slices.Contains(named, word) {
			named = append(named, word)
		}
	}
	return named
}

// spelling is a draft, and the words that are left to compare.
type spelling struct {
	*draft
	words []string
}

func spell(drafts []*draft, wordsOf func(full string) []string) []spelling {
	var spellings []spelling
	for _, d := range drafts {
		spellings = append(spellings, spelling{d, wordsOf(d.Full)})
	}
	return spellings
}

func (s spelling) next() string {
	if len(s.words) == 0 {
		return ""
	}
	return s.words[0]
}

func separate(alike []spelling) {
	if len(alike) == 1 {
		return
	}
	groups := groupBy(alike, spelling.next)
	for word, group := range groups {
		if word == "" {
			continue
		}
		for i := range group {
			group[i].words = group[i].words[1:]
			if len(groups) > 1 {
				group[i].add(word)
			}
		}
		separate(group)
	}
}

// finish cuts the names to length, and numbers those that differ in no word, such as f(int) and f(int *).
func finish(drafts []*draft) map[Kernel]string {
	var names []string
	for _, d := range drafts {
		name := d.String()
		if len(name) > longest && len(d.parts) > 0 {
			name = strings.Replace(name, "_kernel<", "<", 1)
		}
		names = append(names, name)
	}
	final := map[Kernel]string{}
	uses := map[string]int{}
	for i, name := range abridge.Apart(names, longest) {
		uses[name]++
		if uses[name] > 1 {
			suffix := fmt.Sprintf(" (%d)", uses[name])
			name = abridge.One(name, longest-len(suffix)) + suffix
		}
		final[drafts[i].Kernel] = name
	}
	return final
}

// groupBy keeps the order within each group.
func groupBy[T any](items []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		k := key(item)
		groups[k] = append(groups[k], item)
	}
	return groups
}
