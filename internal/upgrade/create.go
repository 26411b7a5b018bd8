package upgrade

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/actor/typed"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/step"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// richSuffix ends the name of a sample's richer variant.
const richSuffix = "-rich"

// install applies the samples, and a richer variant of each that has one.
type install step.Apply

func (install) String() string { return "apply the samples" }

func (i install) Do(w *step.World) error {
	samples := i.Objects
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
	if err := (*step.Apply)(&i).Do(w); err != nil {
		v := look(w)
		return fmt.Errorf("under release %s, the oldest: %w", v.SettingAt(v.now).Release, err)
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
	return richer(renamed(sample, name), w.Definition(sample.GroupVersionKind()), w.Accepts)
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
	made := map[schema.GroupKind]bool{}
	for _, life := range v.originals() {
		key, kind := life.Key, life.Key.GroupKind
		key.Name += fmt.Sprint("-", c.number)
		if made[kind] && (!c.all || len(c.samples) == 0) || v.Find(key, v.now) != nil {
			continue
		}
		if another := c.like(w, v, life, key.Name); another != nil && attempt(w, "a second object like "+life.Key.Name, step.Install{another}) {
			made[kind] = true
		}
	}
	if len(made) == 0 || w.Clock.RunUntil(w.Paced(proofLimit), havePods(w, v, made)) {
		return nil
	}
	var idle []string
	for kind := range made {
		idle = append(idle, kind.Kind)
	}
	slices.Sort(idle)
	return fmt.Errorf("release %s gave a new %s no pods, so it never showed that it was reconciling%s",
		v.SettingAt(v.now).Release, strings.Join(idle, " and a new "), look(w).lastComplaint(v.now))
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

// havePods returns a test that takes a kind out of waiting once an object of it
// that is not in v has a pod, and is true when none is left.
func havePods(w *step.World, v view, waiting map[schema.GroupKind]bool) func() bool {
	seen := len(v.History)
	return func() bool {
		h := w.Record.History()
		created := slices.ContainsFunc(h[seen:], func(e history.Event) bool {
			write, _ := e.Fact.(history.Write)
			return write.Key.GroupKind == typed.Pods.GroupKind() && write.Before == nil
		})
		if seen = len(h); !created {
			return false
		}
		for _, pod := range timeline.New(h).Pods {
			switch {
			case pod.Created <= v.now:
			case pod.Root.Kind == "":
				clear(waiting) // It names no owner, so it may be anyone's.
			case v.Find(pod.Root, v.now) == nil:
				delete(waiting, pod.Root.GroupKind)
			}
		}
		return len(waiting) == 0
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
