package symbol

import "testing"

func TestBaseName(t *testing.T) {
	for full, want := range map[string]string{
		"sgemm_128x64": "sgemm_128x64",
		"void at::native::reduce<(int)4, F<float>::operator ()(int) const>(int, T2)": "at::native::reduce",
		"void a::<unnamed>::k<float>(float *)":                                       "a::(anonymous)::k",
		"(anonymous namespace)::k(int)":                                              "(anonymous)::k",
		"[CUDA memcpy Host-to-Device]":                                               "[CUDA memcpy Host-to-Device]",
	} {
		if got := BaseName(full); got != want {
			t.Errorf("%s: %s", full, got)
		}
	}
}
