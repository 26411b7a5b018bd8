package timeline

import (
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// writeIndex has the moments of the substantial writes. With it, a question about each of
// many top-level objects does not cost a reading of the whole history.
type writeIndex struct {
	byUser []int
	// byOthers is by top-level object.
	byOthers map[kube.Key][]int
}

func (t *Timeline) indexWrites() writeIndex {
	index := writeIndex{byOthers: map[kube.Key][]int{}}
	for at, e := range t.History {
		w, ok := e.Fact.(history.Write)
		if !ok {
			continue
		}
		life := t.Of(w.Object().GetUID())
		switch {
		case life == nil || !w.Substantial():
		case w.Actor == history.User:
			index.byUser = append(index.byUser, at)
		default:
			index.byOthers[life.Root] = append(index.byOthers[life.Root], at)
		}
	}
	return index
}

// UserWrites returns the moments of the user's substantial writes, to whatever object.
func (t *Timeline) UserWrites() []int { return t.writes().byUser }

// WritesUnder returns those of everyone else's, to a top-level object or to what it owns.
func (t *Timeline) WritesUnder(root kube.Key) []int { return t.writes().byOthers[root] }
