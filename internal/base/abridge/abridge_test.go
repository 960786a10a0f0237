package abridge

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestOneCutsTheMiddle(t *testing.T) {
	testkit.Equal(t, "0123456789", One("0123456789", 10))
	testkit.Equal(t, "01234…789", One("0123456789", 9))
	testkit.Equal(t, "…", One("0123456789", 1))
	testkit.Equal(t, "一二…六", One("一二三四五六", 8))
}

func TestApartKeepsWhatDiffers(t *testing.T) {
	got := Apart([]string{
		"sm80_xmma_gemm_tn_tile64x256_stage3_ffma_cublas",
		"sm80_xmma_gemm_tn_tile128x32_stage3_ffma_cublas",
		"sm80_xmma_gemm_nn_tile64x256_stage3_ffma_cublas",
		"short",
	}, 24)
	want := []string{"sm80_xm…m_tn_tile64x256…", "sm80_xm…m_tn_tile128x32…", "sm80_xmma_gemm_nn_tile6…", "short"}
	testkit.Equal(t, want, got)
}

func TestApartCutsTheMiddleWhereThatLosesNothing(t *testing.T) {
	testkit.Equal(t, []string{"a_0123…9_x", "b_0123…9_x"}, Apart([]string{"a_0123456789_x", "b_0123456789_x"}, 10))
}

func TestApartFitsAndTellsApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"gemm", "gemv", "日本語", "日本人", "tile128x64", "tile128x32", "é"}
	for range 300 {
		var names []string
		common := strings.Repeat("kernel_", random.IntN(8))
		for range 4 {
			names = append(names, common+words[random.IntN(len(words))]+"_"+common+words[random.IntN(len(words))]+common)
		}
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		width := 1 + random.IntN(50)
		got := Apart(names, width)
		for _, name := range got {
			if ansi.StringWidth(name) > width || !utf8.ValidString(name) {
				t.Fatalf("%q does not fit %d", name, width)
			}
		}
		if width >= 30 && len(slices.Compact(slices.Sorted(slices.Values(got)))) < len(names) {
			t.Fatalf("%q became %q", names, got)
		}
	}
}
