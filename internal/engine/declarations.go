package engine

import (
	"context"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// declarable is one version of a kind that may have pods. A built-in kind has no schema.
type declarable struct {
	kind   schema.GroupVersionKind
	schema *apiextensionsv1.JSONSchemaProps
}

func builtInKinds() (all []declarable) {
	for groupVersion, kinds := range map[schema.GroupVersion][]string{
		{Version: "v1"}:                 {"Pod", "ReplicationController"},
		{Group: "apps", Version: "v1"}:  {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"},
		{Group: "batch", Version: "v1"}: {"Job", "CronJob"},
	} {
		for _, kind := range kinds {
			all = append(all, declarable{kind: groupVersion.WithKind(kind)})
		}
	}
	return all
}

func kindsOf(crd *apiextensionsv1.CustomResourceDefinition) (all []declarable) {
	for _, v := range crd.Spec.Versions {
		d := declarable{kind: schema.GroupVersionKind{Group: crd.Spec.Group, Version: v.Name, Kind: crd.Spec.Names.Kind}}
		if v.Schema != nil {
			d.schema = v.Schema.OpenAPIV3Schema
		}
		all = append(all, d)
	}
	return all
}

func kindsIn(manifests []*unstructured.Unstructured) (all []declarable) {
	for _, o := range manifests {
		var crd apiextensionsv1.CustomResourceDefinition
		// The install reports a CRD that does not decode.
		if o.GetKind() == "CustomResourceDefinition" && runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &crd) == nil {
			all = append(all, kindsOf(&crd)...)
		}
	}
	return all
}

// checkDeclarations fails for a kind or a path that nothing has. Such a declaration
// would switch its check off in silence.
func (p *plan) checkDeclarations(ctx context.Context, installed []*Release) error {
	if len(p.judging.Declarations) == 0 {
		return nil
	}
	known := builtInKinds()
	for _, next := range p.story.Steps {
		if apply, ok := next.Action.(*step.Apply); ok {
			known = append(known, kindsIn(apply.Objects)...)
		}
	}
	for _, r := range installed {
		known = append(known, r.kinds...)
	}
	err := checkDeclarations(p.judging.Declarations, known)
	// It may be for a release that this scenario does not install.
	for i := 0; err != nil && i < len(p.Releases); i++ {
		if err := p.Releases[i].check(ctx, p.Progress); err != nil {
			return err
		}
		known = append(known, p.Releases[i].kinds...)
		err = checkDeclarations(p.judging.Declarations, known)
	}
	return err
}

func checkDeclarations(declarations []declare.Declaration, known []declarable) error {
	for _, d := range declarations {
		versions := slices.DeleteFunc(slices.Clone(known), func(k declarable) bool { return !d.Names(k.kind.GroupKind()) })
		if len(versions) == 0 {
			return fmt.Errorf("declaration of %s: %w", d.Kind, strict.Unknown("kind", d.Kind, kindNames(known)))
		}
		for _, value := range d.Values() {
			for _, path := range value.Paths() {
				if err := checkPath(path, versions); err != nil {
					return fmt.Errorf("declaration of %s, at %s: %w", d.Kind, path, err)
				}
			}
		}
	}
	return nil
}

func kindNames(known []declarable) (names []string) {
	for _, k := range known {
		names = append(names, k.kind.Kind, k.kind.GroupKind().String())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// checkPath is content if any version of the kind, in any release, has the path.
func checkPath(path string, versions []declarable) (err error) {
	for _, v := range versions {
		if err = manifest.UnknownPath(v.kind, v.schema, path); err == nil {
			break
		}
	}
	return err
}
