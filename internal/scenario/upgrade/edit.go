package upgrade

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// fieldEdit changes a field that an earlier release handed on to pods. If the new release
// applies under another field manager, the old one still owns that field: a removal then
// leaves it in place, and an edit conflicts.
type fieldEdit string

const (
	removeField fieldEdit = "remove a field"
	editField   fieldEdit = "edit a field"
)

func (e fieldEdit) String() string { return string(e) }

func (e fieldEdit) Do(w *step.World) error {
	v, refused := look(w), refusals{what: "an edit of"}
	for _, life := range v.editable() {
		before := fieldpath.Content(life.At(v.now))
		patch := tree.Diff(before, e.applyTo(before, v.settingsOf(life)))
		if len(patch) == 0 {
			continue
		}
		text, err := json.Marshal(patch)
		if err != nil {
			return err
		}
		refused.add(life.Key.Name, (&step.Patch{Object: refOf(life.Key), JSON: text}).Do(w))
	}
	refused.remark(w)
	return nil
}

// applyTo returns a copy of an object in which one setting of each workload is changed.
func (e fieldEdit) applyTo(object tree.Map, settings []setting) tree.Map {
	if e == editField {
		settings = slices.DeleteFunc(settings, func(s setting) bool { return s.value == "" })
	}
	// rollcheck's own go first, since the operator reads no meaning into them. One that
	// has no value can only be removed, and leaves the others to be edited.
	preferred := slices.Clone(settings)
	slices.SortStableFunc(preferred, func(a, b setting) int { return a.rank() - b.rank() })
	names, reached := sets.New[string](), sets.New[kube.Key]()
	for _, s := range preferred {
		if !reached.IsSuperset(s.workloads) {
			names.Insert(s.name)
			reached = reached.Union(s.workloads)
		}
	}

	object = tree.Clone(object)
	// A removal moves the items after it.
	for _, s := range slices.Backward(settings) {
		switch {
		case !names.Has(s.name):
		case e == removeField:
			tree.Remove(object, s.path)
		default:
			tree.Set(object, s.valuePath, s.value+"-edited")
		}
	}
	return object
}

// editable returns each sample's richer variant, or the sample if it has none.
func (v view) editable() []*timeline.Life {
	originals := v.originals()
	return slices.DeleteFunc(slices.Clone(originals), func(life *timeline.Life) bool {
		rich := life.Key
		rich.Name += richSuffix
		hasRicher := slices.ContainsFunc(originals, func(other *timeline.Life) bool { return other.Key == rich })
		triesStrategy := v.IsInvented(life.Key) && !strings.HasSuffix(life.Key.Name, richSuffix)
		return hasRicher || triesStrategy || !life.IsCustom()
	})
}

// setting is a part of a spec that pods have as a variable, an annotation, a label or a toleration.
type setting struct {
	path, valuePath tree.Path
	name, value     string
	// workloads are those whose pods have it.
	workloads sets.Set[kube.Key]
}

func (s setting) isOurs() bool { return strings.HasPrefix(strings.ToLower(s.name), "rollcheck") }

func (s setting) rank() int {
	switch {
	case s.isOurs() && s.value == "":
		return 0
	case s.isOurs():
		return 1
	}
	return 2
}

// settingsOf returns those that the user wrote, and that can change without breaking the object.
func (v view) settingsOf(life *timeline.Life) (settings []setting) {
	written, selecting := v.InputsAt(life.Created).Get(life.Key).Object, v.selectingLabels()
	for _, s := range settingsIn(fieldpath.Content(life.At(v.now))) {
		_, err := strconv.ParseFloat(s.value, 64)
		mayBeAmount := err == nil
		if mayBeAmount || tree.Get(written, s.path.Parent()...) == nil || selecting.Has(s.name) {
			continue
		}
		for _, pod := range v.Running(life.Key, v.now) {
			if s.isIn(pod.Pod(v.now)) {
				s.workloads.Insert(pod.Workload)
			}
		}
		if s.workloads.Len() > 0 {
			settings = append(settings, s)
		}
	}
	return settings
}

// settingsIn finds them by their shape, in the order in which they are written.
func settingsIn(object tree.Map) (settings []setting) {
	tree.Walk(object["spec"], func(within tree.Path, value any) bool {
		path := tree.Path{"spec"}.To(within...)
		s := setting{path: path, valuePath: path, workloads: sets.New[kube.Key]()}
		_, inList := tree.Get(object, path.Parent()...).(tree.List)
		switch {
		case !inList:
			s.name, s.value = path.Last(), tree.As[string](value)
			if s.value == "" {
				return true
			}
		case path.Parent().Last() == "tolerations":
			s.name = tree.As[string](value, "key")
		case tree.Get(value, "value") != nil || tree.Get(value, "valueFrom") != nil:
			s.name, s.value, s.valuePath = tree.As[string](value, "name"), tree.As[string](value, "value"), path.To("value")
		default:
			return true
		}
		settings = append(settings, s)
		return false
	})
	return settings
}

func (s setting) isIn(pod *corev1.Pod) bool {
	if s.value != "" && (pod.Labels[s.name] == s.value || pod.Annotations[s.name] == s.value) {
		return true
	}
	// A pod may need the user's tolerations to have a node at all.
	if s.isOurs() && slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == s.name }) {
		return true
	}
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Env, func(e corev1.EnvVar) bool { return e.Name == s.name && e.Value == s.value })
	})
}

// selectingLabels returns those by which any Service or workload finds its pods.
func (v view) selectingLabels() sets.Set[string] {
	labels := sets.New[string]()
	for _, life := range v.Lives {
		mayHaveSelector := life.Key.Kind == "Service" || life.Key.Group == "apps" || life.IsCustom()
		if !mayHaveSelector || !life.Exists(v.now) {
			continue
		}
		selector := tree.As[tree.Map](fieldpath.Content(life.At(v.now)), "spec", "selector")
		labels = labels.Union(sets.KeySet(selector)).Union(sets.KeySet(tree.As[tree.Map](selector, "matchLabels")))
	}
	return labels
}
