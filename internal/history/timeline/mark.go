package timeline

import (
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Mark is the annotation by which rollcheck writes to an object without changing its spec.
const Mark = "rollcheck.dev/written-under"

var markPath = fieldpath.Child(".metadata.annotations", Mark)

// IsMark tells whether a change is of the Mark. The annotations may have been absent.
func IsMark(c fieldpath.Change) bool { return c.Path == markPath || c.Path == ".metadata.annotations" }

// isIdleMark tells whether a write of the user's changes only the Mark, and the operator
// then writes nothing in that step. That is no edit, and so needs no twin.
func (t *Timeline) isIdleMark(at int, w history.Write) bool {
	if w.Before == nil || w.After == nil || w.Before.GetAnnotations()[Mark] == w.After.GetAnnotations()[Mark] {
		return false
	}
	changes := fieldpath.Diff(fieldpath.Flatten(portable(w.Before)), fieldpath.Flatten(portable(w.After)))
	if slices.ContainsFunc(changes, func(c fieldpath.Change) bool { return !IsMark(c) }) {
		return false
	}
	for _, e := range t.History[at:] {
		switch fact := e.Fact.(type) {
		case history.Step:
			return true
		case history.Write:
			if history.IsOperator(fact.Actor) && fact.Substantial() {
				return false
			}
		}
	}
	return true
}
