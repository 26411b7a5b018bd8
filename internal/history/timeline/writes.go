package timeline

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// writeIndex has the moments of the substantial writes. With it, a question about each of
// many top-level objects does not cost a reading of the whole history.
type writeIndex struct {
	// toInputs has the user's that create or change an input.
	toInputs []int
	byRoot   map[kube.Key][]int
}

func (t *Timeline) indexWrites() writeIndex {
	index := writeIndex{byRoot: map[kube.Key][]int{}}
	for at, e := range t.History {
		w, ok := e.Fact.(history.Write)
		if !ok {
			continue
		}
		life := t.Of(w.Object().GetUID())
		if life == nil || !w.Substantial() {
			continue
		}
		index.byRoot[life.Root] = append(index.byRoot[life.Root], at)
		if w.Actor == history.User && life.IsInput() && !w.Removes() {
			index.toInputs = append(index.toInputs, at)
		}
	}
	return index
}

// NextInputWrite returns the first moment, from one on, at which the user creates or changes
// any input. It is Never if there is none.
func (t *Timeline) NextInputWrite(from int) int {
	moments := t.writes().toInputs
	if i, _ := slices.BinarySearch(moments, from); i < len(moments) {
		return moments[i]
	}
	return Never
}

// WritesUnder returns the moments of the substantial writes to a top-level object or to what it owns.
func (t *Timeline) WritesUnder(root kube.Key) []int { return t.writes().byRoot[root] }
