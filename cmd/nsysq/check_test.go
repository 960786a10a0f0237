package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/testkit"
)

var relative = regexp.MustCompile(`@\d+`)

// repeated writes a body twenty times, a period apart: @N is N µs into it, and # its number.
func repeated(period int, body string) (script string) {
	for i := range 20 {
		script += strings.ReplaceAll(relative.ReplaceAllStringFunc(body, func(time string) string {
			offset, _ := strconv.Atoi(time[1:])
			return fmt.Sprint(period*i + offset)
		}), "#", fmt.Sprint(i+1)) + "\n"
	}
	return script
}

func TestEachFaultIsFoundAndHealthIsNot(t *testing.T) {
	t.Parallel()
	const launch = "call cudaLaunchKernel @1 @6 id=#\n"
	healthy := repeated(1000, launch+"range step @0 @999\nkernel @10 @990 id=#\ncall cudaDeviceSynchronize @7 @995")
	scripts := map[string]string{
		"":                  healthy,
		"gpu-unused":        "call cudaGetDevice 0 5\nduration 9000",
		"lost-data":         healthy + "call cudaLaunchKernel 8 9 id=99",
		"gpu-idle":          repeated(1000, launch+"kernel @10 @300 id=#"),
		"empty-range":       healthy + "range outer 20000 25000\nrange inner 20001 24000",
		"closed-early":      repeated(1000, launch+"range step @0 @9\nkernel @10 @990 id=#"),
		"transfer-bound":    repeated(1000, launch+"memcpy @10 @800 id=#\nkernel @800 @999 id=#"),
		"pageable-copies":   repeated(1000, launch+"memcpy @10 @300 id=# src=0 bytes=1000000\nkernel @300 @999 id=#"),
		"sync-loop":         repeated(1000, launch+"kernel @10 @700 id=#\ncall cudaStreamSynchronize @7 @705"),
		"polling":           "call cudaLaunchKernel 0 1 id=1\nkernel 1 4000 id=1\n" + repeated(200, "call cudaEventQuery @2 @4 error=600"),
		"tiny-kernels":      repeated(100, "call cudaLaunchKernel @0 @99 id=#\nkernel @99 @158 id=#") + repeated(100, "call cudaLaunchKernel @2000 @2099 id=#00\nkernel @2099 @2158 id=#00"),
		"slow-first-call":   healthy + "call cudaMalloc -9000 -100\ncall cudaMalloc -90 -10",
		"profiler-overhead": repeated(1000, launch+"kernel @10 @800 id=#\noverhead @800 @999"),
	}
	for _, rule := range check.Rules {
		if scripts[rule.Code] == "" {
			t.Errorf("%s has no script", rule.Code)
		}
	}
	for want, script := range scripts {
		got := execute(t, in(filepath.Dir(testkit.Export(t, script)), "nsysq", "check", "--fail-on", "any", "--format", "csv", "--columns", "code"))
		if codes := strings.Fields(got.stdout)[1:]; !slices.Equal(codes, strings.Fields(want)) || (got.code == 3) != (want != "") {
			t.Errorf("want %q, got %q and exit %d", want, codes, got.code)
		}
	}
}
