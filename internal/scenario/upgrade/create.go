package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/scenario/prerequisite"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// richSuffix ends the name of a sample's richer variant.
const richSuffix = "-rich"

// install applies the samples, and the variants of each: a richer one, and one for each other
// strategy of rollout.
type install step.Apply

func (install) String() string { return "apply the samples" }

func (i install) Do(w *step.World) error {
	samples := i.Objects
	if err := supplyPrerequisites(w, samples); err != nil {
		return err
	}
	if err := (*step.Apply)(&i).Do(w); err != nil {
		v := look(w)
		return fmt.Errorf("under release %s, the oldest: %w", v.SettingAt(v.now).Release, err)
	}
	refused := refusals{what: "a richer variant of"}
	for _, o := range samples {
		fields := specSchema(w.Definition(o.GroupVersionKind()))
		rich := richer(renamed(o, o.GetName()+richSuffix), fields, w.Accepts)
		if rich != nil {
			refused.add(o.GetName(), invent(w, rich))
		}
		for _, other := range otherStrategies(cmp.Or(rich, o), o.GetName(), fields, w.Accepts) {
			refused.add(o.GetName(), invent(w, other))
		}
	}
	refused.remark(w)
	return nil
}

// supplyPrerequisites makes what the samples name and the cluster lacks.
func supplyPrerequisites(w *step.World, samples []*unstructured.Unstructured) error {
	var classes []string
	for _, o := range prerequisite.Of(samples, nil) {
		if w.Record.Get(kube.KeyOf(o)) != nil {
			continue
		}
		if err := (step.Install{o}).Do(w); err != nil {
			return fmt.Errorf("making %s, which a sample names: %w", kube.KeyOf(o), err)
		}
		if o.GetKind() != typed.Namespaces.Kind {
			classes = append(classes, kube.KeyOf(o).String())
		}
	}
	if len(classes) > 0 {
		w.Record.Record(history.Remark{Text: "made for the samples that name them: " + strings.Join(classes, ", ")})
	}
	return nil
}

// invent creates an object that the user did not write.
func invent(w *step.World, o *unstructured.Unstructured) error {
	err := step.Install{o}.Do(w)
	if err == nil {
		key := keyOf(o)
		if w.Record.Get(key) == nil {
			key.Namespace = ""
		}
		w.Record.Record(history.Invented{Key: key})
	}
	return err
}

// copies makes new objects like the first ones. A release that cannot is broken, and
// what the new release makes is what a rollback is most likely to restart.
type copies struct {
	// samples is empty for stored state, whose own objects are then copied.
	samples []*unstructured.Unstructured
	number  int
	// all copies every sample, since the way back is to be tried on them too.
	all bool
}

func (c copies) String() string {
	if c.all {
		return "make new objects"
	}
	return "make a new object"
}

func (c copies) Do(w *step.World) error {
	v := look(w)
	made, refused := map[schema.GroupKind]bool{}, refusals{what: "a second object like"}
	for _, life := range v.originals() {
		key, kind := life.Key, life.Key.GroupKind
		key.Name += fmt.Sprint("-", c.number)
		// A part of the original may have that name, as the third pod of demo is demo-2.
		if v.hasPartCalled(life.Key, key.Name) {
			key.Name += "b"
		}
		onePerKind := !c.all || len(c.samples) == 0
		enough := made[kind] && onePerKind
		if enough || v.Find(key, v.now) != nil {
			continue
		}
		if another := c.like(w, v, life, key.Name); another != nil {
			err := invent(w, another)
			refused.add(life.Key.Name, err)
			made[kind] = made[kind] || err == nil
		}
	}
	refused.remark(w)
	return nil
}

// hasPartCalled tells whether anything under an object but a pod has a name. Pods alone do
// not collide, since those of the copy have a further number.
func (v view) hasPartCalled(root kube.Key, name string) bool {
	return slices.ContainsFunc(v.Lives, func(life *timeline.Life) bool {
		return life.Root == root && life.Key.Name == name && !life.IsPod() && life.Exists(v.now)
	})
}

// like returns an object as the user would write it, without the defaults of the
// release that it was made under, and with another name.
func (c copies) like(w *step.World, v view, life *timeline.Life, name string) *unstructured.Unstructured {
	for _, o := range c.samples {
		key := keyOf(o)
		elsewhere := life.Key.Namespace != "" && key.Namespace != life.Key.Namespace
		switch {
		case key.GroupKind != life.Key.GroupKind || elsewhere:
		case key.Name == life.Key.Name:
			return renamed(o, name)
		case key.Name+richSuffix == life.Key.Name:
			// It has only the fields of the oldest release. A rollback is bound to take a newer
			// one out of the pods, and no operator could help that.
			return richer(renamed(o, name), specSchema(v.Definition(o, v.installed)), w.Accepts)
		}
	}
	if !life.IsCustom() || v.IsInvented(life.Key) {
		return nil
	}
	return renamed(v.InputsAt(v.installed).Get(life.Key), name)
}

// renamed returns a copy under another name. Labels and selectors that repeat the
// name follow it, so that the two objects do not claim each other's pods.
func renamed(o *unstructured.Unstructured, name string) *unstructured.Unstructured {
	old := kube.KeyOf(o).Name
	o = o.DeepCopy()
	o.SetName(name)
	var follow func(key string, value any)
	follow = func(key string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				follow(key, item)
			}
		case map[string]any:
			for field, item := range value {
				if item == old && slices.Contains([]string{"labels", "matchLabels", "selector"}, key) {
					value[field] = name
				}
				follow(field, item)
			}
		}
	}
	follow("", o.Object)
	return o
}
