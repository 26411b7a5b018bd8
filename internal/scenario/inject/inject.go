// Package inject changes pods as a managed cluster does: by a new default in
// the API server, or by admission.
package inject

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Injection is one change. Exactly one of its first three fields is set.
type Injection struct {
	Default   *Default                     `json:"default,omitempty"`
	Sidecar   *corev1.Container            `json:"sidecar,omitempty"`
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
	Kinds     []string                     `json:"kinds,omitempty"`
}

// Default is fields to fill where they are unset.
type Default struct {
	Pod       map[string]any `json:"pod,omitempty"`
	Container map[string]any `json:"container,omitempty"`
	// Within limits Container to the containers that have this path.
	Within string `json:"within,omitempty"`
}

var withPodSpec = []string{"Pod", "PodTemplate", "ReplicationController", "ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}

func (i Injection) String() string {
	what := "resources"
	switch {
	case i.Default != nil:
		what = "a default"
	case i.Sidecar != nil:
		what = "the sidecar " + i.Sidecar.Name
	}
	if len(i.Kinds) > 0 {
		what += " into " + strings.Join(i.Kinds, ", ")
	}
	return "inject " + what
}

// Validate checks that the injection does one thing, to fields that exist.
func (i Injection) Validate() error {
	for _, kind := range i.Kinds {
		if err := strict.OneOf("kind with a pod spec", kind, withPodSpec...); err != nil {
			return err
		}
	}
	set := slices.DeleteFunc([]bool{i.Default != nil, i.Sidecar != nil, i.Resources != nil}, func(is bool) bool { return !is })
	switch {
	case len(set) != 1:
		return errors.New("give exactly one of default, sidecar and resources")
	case i.Sidecar != nil && (i.Sidecar.Name == "" || i.Sidecar.Image == ""):
		return errors.New("a sidecar needs a name and an image")
	case i.Default != nil:
		return i.Default.validate()
	}
	return nil
}

func (d *Default) validate() error {
	if len(d.Pod)+len(d.Container) == 0 {
		return errors.New("a default needs fields under pod or container")
	}
	convert := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation
	err := errors.Join(convert(d.Pod, &corev1.PodSpec{}, true), convert(d.Container, &corev1.Container{}, true))
	if err == nil && d.Within != "" {
		err = fieldpath.Validate(d.Within)
	}
	return err
}

// AffectedKinds is Kinds, or its default.
func (i Injection) AffectedKinds() []string {
	switch {
	case len(i.Kinds) > 0:
		return i.Kinds
	case i.Default != nil:
		return withPodSpec
	}
	return []string{"Pod"}
}

// Mutate changes an object in place. Doing it twice changes nothing more.
func (i Injection) Mutate(o kube.Object) {
	for _, spec := range kinds.PodSpecs(o) {
		switch {
		case i.Default != nil:
			i.Default.fillSpec(spec)
		case i.Resources != nil:
			for c := range spec.Containers {
				r := &spec.Containers[c].Resources
				r.Requests, r.Limits = overwrite(r.Requests, i.Resources.Requests), overwrite(r.Limits, i.Resources.Limits)
			}
		case !slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == i.Sidecar.Name }):
			spec.Containers = append(spec.Containers, *i.Sidecar.DeepCopy())
		}
	}
}

func overwrite(list, with corev1.ResourceList) corev1.ResourceList {
	if list == nil {
		return with.DeepCopy()
	}
	maps.Copy(list, with.DeepCopy())
	return list
}

func (d *Default) fillSpec(spec *corev1.PodSpec) {
	fillStruct(spec, d.Pod, "")
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for c := range containers {
			fillStruct(&containers[c], d.Container, d.Within)
		}
	}
}

func fillStruct[T corev1.PodSpec | corev1.Container](target *T, defaults map[string]any, within string) {
	if len(defaults) == 0 {
		return
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(target)
	if err == nil && (within == "" || fieldpath.Get(content, within) != nil) {
		fill(content, defaults)
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(content, target)
	}
	if err != nil {
		panic(fmt.Sprintf("a validated default does not fit a %T: %v", *target, err))
	}
}

func fill(content, defaults map[string]any) {
	for name, value := range defaults {
		inner, nested := content[name].(map[string]any)
		if innerDefaults, ok := value.(map[string]any); nested && ok {
			fill(inner, innerDefaults)
		} else if content[name] == nil {
			content[name] = value
		}
	}
}
