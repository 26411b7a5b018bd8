package timeline

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sort"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Inputs is the user's objects, in a form that a fresh cluster accepts. They are
// taken from what was stored, defaults included, but have only the user's own
// changes: nothing that the operator or a built-in wrote into them since.
type Inputs struct {
	objects map[kube.Key]*unstructured.Unstructured
	created map[kube.Key]int
	digest  *[sha256.Size]byte
}

// Edit is a change of the inputs: all that one step wrote at once.
type Edit struct {
	At            int
	Before, After *Inputs
	// Restarts is the object whose pods the edit asks to restart, if any.
	Restarts kube.Key
	// Changes is what differs in the objects that are in both Before and After.
	Changes []fieldpath.Change
	// AddsOrRemoves is set if some object is in only one of them.
	AddsOrRemoves bool
}

// Get returns one input, or nil.
func (in *Inputs) Get(key kube.Key) *unstructured.Unstructured { return in.objects[key] }

// Keys returns the inputs' keys in an order to install them in: namespaces and
// CRDs, then what workloads refer to, then custom resources.
func (in *Inputs) Keys() []kube.Key {
	rank := func(k kube.Key) int {
		builtIn := k.Group == "" || strings.HasSuffix(k.Group, ".k8s.io")
		switch {
		case k.Namespace == "" && builtIn:
			return 0
		case k.Group == "" && k.Kind != "Pod":
			return 1
		}
		return 2
	}
	return slices.SortedFunc(maps.Keys(in.objects), func(a, b kube.Key) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(in.created[a], in.created[b]))
	})
}

// Objects returns the inputs in the order of Keys.
func (in *Inputs) Objects() (objects []*unstructured.Unstructured) {
	for _, key := range in.Keys() {
		objects = append(objects, in.objects[key])
	}
	return objects
}

// Digest is equal for equal inputs.
func (in *Inputs) Digest() [sha256.Size]byte {
	if in.digest == nil {
		text, _ := json.Marshal(in.Objects()) // They came from JSON.
		in.digest = new(sha256.Sum256(text))
	}
	return *in.digest
}

// InputsAt returns the inputs in force at a moment.
func (t *Timeline) InputsAt(at int) *Inputs {
	if edits := t.EditsUpTo(at); len(edits) > 0 {
		return edits[len(edits)-1].After
	}
	return &Inputs{}
}

// EditsUpTo returns the edits made by a moment.
func (t *Timeline) EditsUpTo(at int) []*Edit {
	return t.Edits[:sort.Search(len(t.Edits), func(i int) bool { return t.Edits[i].At > at })]
}

// InputsBetween returns the inputs in force at any time from one moment to
// another.
func (t *Timeline) InputsBetween(from, to int) []*Inputs {
	all := []*Inputs{t.InputsAt(from)}
	for _, e := range t.EditsUpTo(to)[len(t.EditsUpTo(from)):] {
		all = append(all, e.After)
	}
	return all
}

// IsInput tells whether the user's writes to an object count as edits. What the
// operator's manifests install counts, since that is where its settings live.
func (l *Life) IsInput() bool { return l.Creator == history.User || l.Creator == history.Installer }

func (t *Timeline) findEdits() {
	var open *Edit // the edit that further writes of this step would join
	for at, e := range t.History {
		switch fact := e.Fact.(type) {
		case history.Step:
			open = nil
		case history.RestartRequest:
			if n := len(t.Edits); n > 0 && t.Edits[n-1].After.Get(fact.Key) != t.Edits[n-1].Before.Get(fact.Key) {
				t.Edits[n-1].Restarts = fact.Key
			}
		case history.Write:
			life := t.Of(fact.Object().GetUID())
			removedByKubernetes := fact.Removes() && !history.IsOperator(fact.Actor)
			usersDoing := fact.Actor == history.User || removedByKubernetes
			if life != nil && life.IsInput() && usersDoing && !t.isIdleMark(at, fact) {
				open = t.edit(open, at, fact)
			} else if fact.Actor != history.User && life != nil {
				open = nil
			}
		}
	}
	for _, e := range t.Edits {
		e.compare()
	}
}

// edit applies a write to the inputs, and returns the edit that it is part of.
func (t *Timeline) edit(open *Edit, at int, w history.Write) *Edit {
	now := t.InputsAt(at)
	old := now.Get(w.Key)
	var input *unstructured.Unstructured
	switch {
	case w.After == nil || w.After.GetDeletionTimestamp() != nil:
	case old == nil:
		input = &unstructured.Unstructured{Object: portable(w.After)}
	default:
		input = &unstructured.Unstructured{Object: carry(old.Object, portable(w.Before), portable(w.After))}
	}
	if reflect.DeepEqual(old, input) {
		return open
	}
	if open == nil {
		open = &Edit{At: at, Before: now, After: &Inputs{objects: map[kube.Key]*unstructured.Unstructured{}, created: map[kube.Key]int{}}}
		maps.Copy(open.After.objects, now.objects)
		maps.Copy(open.After.created, now.created)
		t.Edits = append(t.Edits, open)
	}
	open.After.objects[w.Key] = input
	if input == nil {
		delete(open.After.objects, w.Key)
	} else if old == nil {
		open.After.created[w.Key] = at
	}
	return open
}

func (e *Edit) compare() {
	e.AddsOrRemoves = len(e.Before.objects) != len(e.After.objects)
	for _, key := range e.After.Keys() {
		switch before, after := e.Before.Get(key), e.After.Get(key); {
		case before == nil:
			e.AddsOrRemoves = true
		case before != after:
			e.Changes = append(e.Changes, fieldpath.Diff(fieldpath.Flatten(before.Object), fieldpath.Flatten(after.Object))...)
		}
	}
}
