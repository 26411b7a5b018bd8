package timeline

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// IsInvented tells whether an object is rollcheck's own variant or copy of one of the user's.
func (t *Timeline) IsInvented(key kube.Key) bool { return t.invented().Has(key) }

func (t *Timeline) findInvented() sets.Set[kube.Key] {
	keys := sets.New[kube.Key]()
	for _, e := range t.History {
		if fact, ok := e.Fact.(history.Invented); ok {
			keys.Insert(fact.Key)
		}
	}
	return keys
}
