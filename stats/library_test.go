package stats_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

var (
	goBlock     = regexp.MustCompile("(?ms)^```go\n(.*?)^```$")
	exampleBody = regexp.MustCompile(`(?ms)^func Example\w*\(\) \{\n(.*?)^\}$`)
	firstTab    = regexp.MustCompile(`(?m)^\t`)
)

// TestLibraryPageShowsOnlyExamples keeps the page true: each Go block is the whole body of an example that runs.
func TestLibraryPageShowsOnlyExamples(t *testing.T) {
	bodies := map[string]bool{}
	for _, path := range []string{"../nvtx/example_test.go", "example_test.go"} {
		for _, example := range exampleBody.FindAllStringSubmatch(readText(t, path), -1) {
			bodies[firstTab.ReplaceAllString(example[1], "")] = true
		}
	}
	blocks := goBlock.FindAllStringSubmatch(readText(t, "../docs/library.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("docs/library.md has no Go block")
	}
	for _, block := range blocks {
		switch code := block[1]; {
		case !bodies[code]:
			t.Errorf("this block of docs/library.md is not the body of an example in nvtx or stats:\n%s", code)
		case !strings.Contains(code, "// Output:"):
			t.Errorf("this block of docs/library.md has no Output comment, so it never runs:\n%s", code)
		}
	}
}

// readText gives a file with LF line ends, however git checked it out.
func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
