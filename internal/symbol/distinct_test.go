package symbol

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func distinguish(short string, fulls ...string) []string {
	var kernels []Kernel
	for _, full := range fulls {
		kernels = append(kernels, Kernel{short, full})
	}
	return Distinguish(kernels)
}

func TestHead(t *testing.T) {
	testkit.Equal(t, "void apply<4, scale::[lambda(float) #1]>",
		Head("void apply<(int)4, scale(int, double)::[lambda(float) (instance 1)]>(int, T2)"))
	testkit.Equal(t, "::k", Head("(anonymous namespace)::k(float *, void (*)(int))"))
}

func TestTheTellingPart(t *testing.T) {
	for full, want := range map[string]string{
		"std::enable_if<!T7, void>::type a::k<int, Op>(T)": "k<Op>",
		"void k<thrust::no_stencil_tag, square>(T)":        "k<square>",
		"k(float *)":                        "k",
		"void k<(int)128, float>(T2 *)":     "k",
		"void a::k<simt_sgemm_64>(T1::Par)": "k<simt_sgemm_64>",
		"void k<(int)4, at::BinaryFunctor<float, at::in::MulFunctor<float>>, std::array<char *, 3>>(int)": "k<MulFunctor>",
		"void k<at::exp_kernel_cuda(at::Iterator &)::[lambda() (instance 2)]::operator ()() const>(int)":  "k<exp>",
		"void k<advect(Field&)::{lambda(int)#2}>(Range)":                                                  "k<advect>",
	} {
		testkit.Equal(t, want, Kernel{"k", full}.Telling())
	}
}

func TestKernelsGainTheWordAtWhichTheyDiffer(t *testing.T) {
	testkit.Equal(t,
		[]string{"map<Mul, BinaryFunctor>", "map<Mul, AUnaryFunctor, float>", "map<Mul, AUnaryFunctor, long>", "map<Add>"},
		distinguish("map", "map<4, BinaryFunctor<float, Mul>>(int)", "map<4, AUnaryFunctor<float, Mul>>(int)",
			"map<2, AUnaryFunctor<long, Mul>>(int)", "map<4, Add<float>>(int)"))
	testkit.Equal(t, []string{"k<6>", "k<7>", "k<6>"}, distinguish("k", "k<float, 6>()", "k<float, 7>()", "k<float, 6>()"))
	testkit.Equal(t, []string{"k<f, #1>", "k<f, #2>"},
		distinguish("k", "k<f(int)::[lambda (instance 1)]>(T1)", "k<f(int)::[lambda (instance 2)]>(T1)"))
	testkit.Equal(t, []string{"k<float>", "k<double>"}, distinguish("k", "k(float *)", "k(double *)"))
	testkit.Equal(t, []string{"k<a>", "k<b>"}, distinguish("k", "a::k()", "b::k()"))
	testkit.Equal(t, []string{"k", "k (2)"}, distinguish("k", "k(int *)", "k(int)"))
}

func TestLongNamesAreCutAroundTheirDifference(t *testing.T) {
	padding := strings.Repeat("stage_", 12)
	first, second := padding+"tile64_"+padding, padding+"tile32_"+padding
	got := Distinguish([]Kernel{{first, first}, {second, second}})
	for i, want := range []string{"tile64", "tile32"} {
		testkit.Equal(t, true, strings.Contains(got[i], want) && len([]rune(got[i])) <= longest)
	}
}
