package main

import (
	"os"
)

// ballast counts as live heap, and is never touched, so it takes no memory.
var ballast []byte //nolint:unused // Being reachable is its whole job.

// tuneHeap makes collections rare while the heap is small, since runs make much
// short-lived garbage and keep little. A higher GOGC would do that too, but
// would multiply a large heap.
func tuneHeap() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 192<<20)
	}
}
