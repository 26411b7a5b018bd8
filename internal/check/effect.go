package check

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/effective"
	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/timeline"
	"github.com/rollcheck/rollcheck/internal/twin"
)

// effect is what an edit means for the pods under one top-level object.
type effect struct {
	*twin.Pairing
	// resizes is set if the edit changes only numbers, and with them the number
	// of pods; scales, if those numbers are replica counts.
	resizes, scales bool
	// restartsAll is set if it asks for a restart that the twins do not show.
	restartsAll bool

	label   string
	changed sets.Set[string] // the groups that it changes, by name
	// obscured has the groups that it may change in members that neither twin got to make.
	obscured sets.Set[string]
}

type effectKey struct {
	*timeline.Edit
	history.Setting
	root kube.Key
}

func (j *judge) effect(e *timeline.Edit, setting history.Setting, root kube.Key) *effect {
	key := effectKey{e, setting, root}
	if j.effects[key] != nil {
		return j.effects[key]
	}
	after := j.twin(setting, e.After).Under(root)
	before := j.twin(setting, e.Before).Under(root)
	// A paused or suspended object may have no pods in a twin, yet keep live
	// ones. What is edited meanwhile shows against the last twin that had some.
	for _, earlier := range slices.Backward(j.EditsUpTo(e.At - 1)) {
		if before.Len() > 0 || after.Len() == 0 {
			break
		}
		before = j.twin(setting, earlier.Before).Under(root)
	}
	f := &effect{Pairing: twin.Pairs(before, after), label: j.declaration(root).GroupLabel, changed: sets.New[string]()}
	f.resizes = before.Len() != after.Len() && onlyChanges(e, isNumber)
	f.scales = f.resizes && onlyChanges(e, isReplicaCount)
	for _, pair := range f.Pairs {
		if !f.scales && slices.ContainsFunc(pair.Changes, j.isReal) {
			f.changed.Insert(f.groupOf(pair))
		}
	}
	if f.noteNewMembers(); !f.scales && editsSpec(e, root) {
		f.obscured = f.stuck(before).Intersection(f.stuck(after))
	}
	f.restartsAll = e.Restarts == root && len(f.changed) == 0
	j.effects[key] = f
	return f
}

// noteNewMembers counts a declared group as changed if it gains or loses pods.
func (f *effect) noteNewMembers() {
	if f.label == "" {
		return
	}
	after := f.After.Sizes(f.label)
	for name, size := range f.Before.Sizes(f.label) {
		if after[name] == 0 {
			continue
		}
		if after[name] != size || slices.ContainsFunc(f.Pairs, func(p *twin.Pair) bool { return p.After == nil && f.groupOf(p) == name }) {
			f.changed.Insert(name)
		}
	}
}

// stuck returns the groups with a pod that never comes up, and that others may wait for.
func (f *effect) stuck(family *twin.Family) sets.Set[string] {
	groups := sets.New[string]()
	for _, p := range family.Pods {
		if !p.Up() {
			groups.Insert(p.Object.Labels[f.label])
		}
	}
	return groups
}

func editsSpec(e *timeline.Edit, root kube.Key) bool {
	before, after := e.Before.Get(root), e.After.Get(root)
	return before != nil && after != nil && !reflect.DeepEqual(before.Object["spec"], after.Object["spec"])
}

func (f *effect) groupOf(pair *twin.Pair) string { return pair.Either().Object.Labels[f.label] }

// changesGroupOf tells whether the edit is a reason to restart a pair's group.
func (f *effect) changesGroupOf(pair *twin.Pair) bool {
	return f.restartsAll || pair != nil && (f.changed.Has(f.groupOf(pair)) || f.obscured.Has(f.groupOf(pair)))
}

func onlyChanges(e *timeline.Edit, like func(fieldpath.Change) bool) bool {
	return !e.AddsOrRemoves && !slices.ContainsFunc(e.Changes, func(c fieldpath.Change) bool { return !like(c) })
}

func isNumber(c fieldpath.Change) bool {
	for _, v := range []fieldpath.Value{c.Old, c.New} {
		if _, err := strconv.Atoi(v.Text); v.Set && err != nil {
			return false
		}
	}
	return true
}

var replicaCount = regexp.MustCompile(`(?i)(replica|instances)[^.]*$`)

func isReplicaCount(c fieldpath.Change) bool { return replicaCount.MatchString(c.Path) }

// isReal is false for a change of a digest that the user did not write.
func (j *judge) isReal(c fieldpath.Change) bool {
	digest := false
	for _, v := range []fieldpath.Value{c.Old, c.New} {
		if v.Set && effective.LooksLikeDigest(c.Path, v.Text) {
			// A short value, such as "2", may be in the inputs by chance.
			const distinctive = 6
			if j.written().Has(v.Text) && (len(v.Text) >= distinctive || j.written().Has(effective.MetadataKey(c.Path))) {
				return true
			}
			digest = true
		}
	}
	return !digest
}

// isPlacement tells whether a change is from one node or zone to another, or
// between none and one that the user never named. A fresh install may well place a
// pod elsewhere than where it came to live, or have no volume yet to pin it to.
func (j *judge) isPlacement(c fieldpath.Change, root kube.Key) bool {
	if c.Old.Set && c.New.Set {
		return j.places().Has(unlisted(c.Old.Text)) && j.places().Has(unlisted(c.New.Text))
	}
	place := unlisted(c.Old.Text + c.New.Text)
	return j.places().Has(place) && !slices.ContainsFunc(j.Edits, func(e *timeline.Edit) bool { return j.stringsOf(root, e.At).Has(place) })
}

var listOfOne = regexp.MustCompile(`^\["([^"]*)"\]$`)

func unlisted(text string) string { return listOfOne.ReplaceAllString(text, "$1") }

func (j *judge) findPlaces() sets.Set[string] {
	places := sets.New[string]()
	for _, life := range j.Lives {
		if node, ok := life.At(0).(*corev1.Node); ok {
			places.Insert(node.Name, node.Labels[corev1.LabelTopologyZone])
		}
	}
	return places.Delete("")
}

func (j *judge) findWritten() sets.Set[string] {
	written := sets.New[string]()
	for _, e := range j.Edits {
		for _, key := range e.After.Keys() {
			if o := e.After.Get(key); o != e.Before.Get(key) {
				collectStrings(o.Object, written)
			}
		}
	}
	return written
}

// stringsOf returns every string in one input at a moment.
func (j *judge) stringsOf(key kube.Key, at int) sets.Set[string] {
	found := sets.New[string]()
	if input := j.InputsAt(at).Get(key); input != nil {
		collectStrings(input.Object, found)
	}
	return found
}

// collectStrings adds values as they are, and keys as paths.
func collectStrings(value any, into sets.Set[string]) {
	switch value := value.(type) {
	case string:
		into.Insert(value)
	case []any:
		for _, item := range value {
			collectStrings(item, into)
		}
	case map[string]any:
		for key, item := range value {
			into.Insert(fieldpath.Child("", key))
			collectStrings(item, into)
		}
	}
}
