package queries_test

import (
	"fmt"

	"github.com/nsysq/nsysq/queries"
)

func Example() {
	if query, ok := queries.Find("streams"); ok {
		fmt.Println(query.Summary)
	}
	// Output: Ops and their summed duration on each stream.
}
