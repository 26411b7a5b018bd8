package check

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/replicas"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// effect is what an edit means for the pods under one top-level object.
type effect struct {
	*twin.Pairing
	// resizes is set if the edit changes only numbers, and with them the number
	// of pods; scales, if those numbers are replica counts.
	resizes, scales bool
	// restartsAll is set if it asks for a restart that the twins do not show.
	restartsAll bool

	declared declare.Declaration
	// changed has the groups whose pods it changes, by name.
	changed sets.Set[string]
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
	f := &effect{Pairing: twin.Pairs(before, after), declared: j.declaration(root), changed: sets.New[string]()}
	f.resizes = before.Len() != after.Len() && onlyChanges(e, isNumber)
	f.scales = f.resizes && onlyChanges(e, func(c fieldpath.Change) bool { return j.isCount(c, e, root, f.Pairing) })
	// A change of count is no reason to restart the pods that stay.
	if !f.scales {
		for _, pair := range f.Pairs {
			if slices.ContainsFunc(pair.Changes, j.isReal) {
				f.changed.Insert(f.groupOf(pair))
			}
		}
		if editsSpec(e, root) {
			f.obscured = j.stuckGroups(before, root, e.At-1).Intersection(j.stuckGroups(after, root, e.At))
		}
	}
	f.noteNewMembers()
	f.restartsAll = e.Restarts == root && len(f.changed) == 0
	j.effects[key] = f
	return f
}

// noteNewMembers counts a declared group as changed if it gains or loses pods.
func (f *effect) noteNewMembers() {
	label := f.declared.GroupLabel
	if label == "" {
		return
	}
	after := f.After.Sizes(label)
	for name, size := range f.Before.Sizes(label) {
		losesMember := slices.ContainsFunc(f.Pairs, func(p *twin.Pair) bool { return p.After == nil && f.groupOf(p) == name })
		membersChange := after[name] != size || losesMember
		if after[name] > 0 && membersChange {
			f.changed.Insert(name)
		}
	}
}

// stuckGroups returns the groups with a pod that cannot start through no fault of the
// operator's, and that others may wait for.
func (j *judge) stuckGroups(family *twin.Family, root kube.Key, at int) sets.Set[string] {
	groups := sets.New[string]()
	for _, p := range family.Pods {
		if j.statedObstacle(p.Object, root, at) != noObstacle {
			groups.Insert(groupName(j.declaration(root), p.Object.Labels, p.Workload))
		}
	}
	return groups
}

func editsSpec(e *timeline.Edit, root kube.Key) bool {
	before, after := e.Before.Get(root), e.After.Get(root)
	return before != nil && after != nil && !reflect.DeepEqual(before.Object["spec"], after.Object["spec"])
}

func (f *effect) groupOf(pair *twin.Pair) string {
	pod := pair.Either()
	return groupName(f.declared, pod.Object.Labels, pod.Workload)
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

// counter returns the finder of the count of a top-level object's replicas.
func (j *judge) counter(o kube.Object, at int) replicas.Finder {
	return replicas.For(j.declaration(kube.KeyOf(o)), j.Definition(o, at))
}

// isCount tells whether a number that an edit changes is a count of replicas.
func (j *judge) isCount(c fieldpath.Change, e *timeline.Edit, root kube.Key, twins *twin.Pairing) bool {
	change := replicas.Change{Path: c.Path}
	after := twins.After.Replicas()
	for workload, before := range twins.Before.Replicas() {
		if strconv.Itoa(before) == c.Old.Text && strconv.Itoa(after[workload]) == c.New.Text {
			change.Mirrored = true
		}
	}
	input := e.After.Get(root)
	if input == nil {
		// The pods name no owner, so nothing is stated of them.
		return replicas.Finder{}.Scales(nil, change)
	}
	return j.counter(input, e.At).Scales(input.Object, change)
}

// isReal is false for a change of a digest that the user did not write.
func (j *judge) isReal(c fieldpath.Change) bool {
	digest := false
	for _, v := range []fieldpath.Value{c.Old, c.New} {
		if !v.Set || !effective.LooksLikeDigest(c.Path, v.Text) {
			continue
		}
		// A short value, such as "2", may be in the inputs by chance.
		const distinctive = 6
		telling := len(v.Text) >= distinctive || j.written().keys.Has(effective.MetadataKey(c.Path))
		if telling && j.written().values.Has(v.Text) {
			return true
		}
		digest = true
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
	return j.places().Has(place) && !slices.ContainsFunc(j.Edits, func(e *timeline.Edit) bool { return j.writtenIn(root, e.At).values.Has(place) })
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
