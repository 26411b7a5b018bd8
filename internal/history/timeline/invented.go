package timeline

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// IsInvented tells whether an object is rollcheck's own variant or copy of one of the user's.
func (t *Timeline) IsInvented(key kube.Key) bool {
	return slices.ContainsFunc(t.History, func(e history.Event) bool {
		fact, ok := e.Fact.(history.Invented)
		return ok && fact.Key == key
	})
}
