package crd

import (
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// The minor versions from which these features are on by default, by the
// feature gate reference: CRDValidationRatcheting, CustomResourceFieldSelectors.
const (
	ratchetingSince       = 30
	selectableFieldsSince = 31
)

// Kind describes the objects of v, as that Kubernetes version treats them.
func (v *Version) Kind(kubernetes kinds.Version) kinds.Kind {
	spec := v.Definition.Spec
	k := kinds.Kind{
		GroupVersionKind:     v.Definition.GroupKind().WithVersion(v.Name),
		Resource:             spec.Names.Plural,
		ShortNames:           spec.Names.ShortNames,
		Categories:           spec.Names.Categories,
		Namespaced:           spec.Scope == apiextensionsv1.NamespaceScoped,
		Status:               v.hasStatus(),
		Scale:                v.Scale() != nil,
		NeedsResourceVersion: true,
		Default:              func(o kube.Object) { v.setDefaults(content(o)) },
		Validate: func(o, old kube.Object) field.ErrorList {
			return v.validate(content(o), content(old), false, kubernetes)
		},
		ValidateStatus: func(o, old kube.Object) field.ErrorList {
			return v.validate(content(o), content(old), true, kubernetes)
		},
		NewGeneration: func(o, old kube.Object) bool { return !SameBeyondMetadata(content(o), content(old)) },
	}
	if kubernetes.AtLeast(selectableFieldsSince) && len(v.SelectableFields) > 0 {
		k.Fields = v.fields
	}
	return k
}

func content(o kube.Object) map[string]any {
	if o == nil {
		return nil
	}
	return o.(*unstructured.Unstructured).Object
}

// SameBeyondMetadata tells whether two objects differ in metadata at most.
func SameBeyondMetadata(a, b map[string]any) bool {
	for key, value := range a {
		if other, ok := b[key]; key != "metadata" && (!ok || !tree.Equal(value, other)) {
			return false
		}
	}
	return len(a) == len(b)
}

// Coerce drops what the schema does not know and normalises metadata, that of
// embedded resources too. It returns the paths of the dropped fields.
func (v *Version) Coerce(u *unstructured.Unstructured) (unknown []string, err error) {
	meta, found, unknown, err := objectmeta.GetObjectMetaWithOptions(u.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return nil, err
	}
	var fieldErr *field.Error
	v.besideSettledSpec(u.Object, func() {
		unknown = append(unknown, v.prune(u.Object, true)...)
		var embedded []string
		fieldErr, embedded = objectmeta.CoerceWithOptions(nil, u.Object, v.structural, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
		unknown = append(unknown, embedded...)
	})
	if fieldErr != nil {
		return nil, fieldErr
	}
	if found {
		err = objectmeta.SetObjectMeta(u.Object, meta)
	}
	return unknown, err
}

func (v *Version) setDefaults(object map[string]any) {
	if !v.besideSettledSpec(object, func() {
		v.prune(object, false)
		defaulting.Default(object, v.structural)
	}) && object["spec"] != nil {
		v.settledSpec.Store(new(runtime.DeepCopyJSONValue(object["spec"])))
	}
}

// besideSettledSpec calls f, and tells whether it spared it the spec. Every write of
// an object's status repeats a spec that has been pruned and defaulted already.
func (v *Version) besideSettledSpec(object map[string]any, f func()) (spared bool) {
	spec, settled := object["spec"], v.settledSpec.Load()
	spared = settled != nil && tree.Equal(spec, *settled)
	if spared {
		delete(object, "spec")
		defer func() { object["spec"] = spec }()
	}
	f()
	return spared
}

func (v *Version) prune(object map[string]any, track bool) []string {
	unknown := pruning.PruneWithOptions(object, v.structural, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: track})
	// Coerce sees to the metadata, which with its managedFields is most of an object.
	if metadata, ok := object["metadata"].(tree.Map); ok {
		delete(object, "metadata")
		defer func() { object["metadata"] = metadata }()
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, v.structural)
	return unknown
}

func (v *Version) fields(o kube.Object) fields.Set {
	set := fields.Set{}
	for _, f := range v.SelectableFields {
		text := ""
		if value, _, _ := unstructured.NestedFieldNoCopy(content(o), SplitPath(f.JSONPath)...); value != nil {
			text = fmt.Sprint(value)
		}
		set[strings.TrimPrefix(f.JSONPath, ".")] = text
	}
	return set
}

// SplitPath splits a definition's simple JSON path, such as ".spec.replicas".
func SplitPath(path string) []string {
	return strings.Split(strings.TrimPrefix(path, "."), ".")
}
