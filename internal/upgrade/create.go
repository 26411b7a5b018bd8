package upgrade

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/actor/typed"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/step"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// richSuffix ends the name of a sample's richer variant.
const richSuffix = "-rich"

// install applies the samples, and a richer variant of each that has one.
type install []*unstructured.Unstructured

func (install) String() string { return "apply the samples" }

func (samples install) Do(w *step.World) error {
	// Samples are often written for a namespace that they do not make.
	for _, o := range samples {
		if name := o.GetNamespace(); name != "" && w.Record.Get(typed.Namespaces.Key("", name)) == nil {
			namespace := &unstructured.Unstructured{}
			namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
			namespace.SetName(name)
			if err := (step.Install{namespace}).Do(w); err != nil {
				return err
			}
		}
	}
	if err := (&step.Apply{Objects: samples}).Do(w); err != nil {
		return err
	}
	for _, o := range samples {
		if rich := variant(w, o, o.GetName()+richSuffix); rich != nil {
			attempt(w, "a richer variant of "+o.GetName(), step.Install{rich})
		}
	}
	return nil
}

// variant returns a richer sample under another name, or nil.
func variant(w *step.World, sample *unstructured.Unstructured, name string) *unstructured.Unstructured {
	return richer(renamed(sample, name), versionOf(w, sample.GroupVersionKind()), w.Accepts)
}

// proofLimit is how long a release has to make a pod for a new object.
const proofLimit = 30 * time.Minute

// copies makes new objects like the first ones. The release that runs must give
// them pods, or "it restarted nothing" would be empty.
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
	made := map[string]bool{}
	for _, life := range v.originals() {
		key, kind := life.Key, life.Key.GroupKind.String()
		key.Name += fmt.Sprint("-", c.number)
		if made[kind] && (!c.all || len(c.samples) == 0) || v.Find(key, v.now) != nil {
			continue
		}
		if another := c.like(w, v, life, key.Name); another != nil && attempt(w, "a second object like "+life.Key.Name, step.Install{another}) {
			made[kind] = true
		}
	}
	if len(made) == 0 || w.Clock.RunUntil(w.Paced(proofLimit), newPods(w, v)) {
		return nil
	}
	return fmt.Errorf("release %s gave it no pods, so it never showed that it was reconciling%s", v.SettingAt(v.now).Release, look(w).lastComplaint(v.now))
}

// like returns an object as the user would write it, without the defaults of the
// release that it was made under, and with another name.
func (c copies) like(w *step.World, v view, life *timeline.Life, name string) *unstructured.Unstructured {
	for _, o := range c.samples {
		switch key := keyOf(o); {
		case key.GroupKind != life.Key.GroupKind || life.Key.Namespace != "" && key.Namespace != life.Key.Namespace:
		case key.Name == life.Key.Name:
			return renamed(o, name)
		case key.Name+richSuffix == life.Key.Name:
			return variant(w, o, name)
		}
	}
	if !isCustom(life) {
		return nil
	}
	return renamed(v.InputsAt(v.installed).Get(life.Key), name)
}

// newPods returns a test for a pod that belongs to none of the objects in v.
func newPods(w *step.World, v view) func() bool {
	seen := len(v.History)
	return func() bool {
		h := w.Record.History()
		created := slices.ContainsFunc(h[seen:], func(e history.Event) bool {
			write, _ := e.Fact.(history.Write)
			return write.Key.GroupKind == typed.Pods.GroupKind() && write.Before == nil
		})
		seen = len(h)
		return created && slices.ContainsFunc(timeline.New(h).Pods, func(pod *timeline.Life) bool {
			return pod.Created > v.now && (pod.Root.Kind == "" || v.Find(pod.Root, v.now) == nil)
		})
	}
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
				if item == old && (key == "labels" || key == "matchLabels" || key == "selector") {
					value[field] = name
				}
				follow(field, item)
			}
		}
	}
	follow("", o.Object)
	return o
}
