// Package prerequisite makes what samples take for granted. They are written for a reader whose
// cluster has a namespace called prod, a storage class called fast or nodes labelled disk=ssd,
// and do not bring those.
package prerequisite

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/volume"
)

// kind is a cluster-wide one whose objects samples name.
type kind struct {
	apiVersion, name string
	// namedAt tells whether the text at a path is the name of one.
	namedAt func(tree.Path) bool
	// builtIn is true of the names that every cluster has.
	builtIn func(name string) bool
	// content is all but the metadata.
	content tree.Map
}

var standard = volume.StandardClass()

var kinds = []kind{{
	apiVersion: "v1", name: "Namespace",
	namedAt: func(path tree.Path) bool { return slices.Equal(path, tree.Path{"metadata", "namespace"}) },
	builtIn: func(name string) bool { return name == corev1.NamespaceDefault || strings.HasPrefix(name, "kube-") },
}, {
	apiVersion: "storage.k8s.io/v1", name: "StorageClass",
	namedAt: field("storageClassName", "storageClass"),
	builtIn: func(name string) bool { return name == standard.Name },
	content: tree.Map{"provisioner": standard.Provisioner, "volumeBindingMode": string(*standard.VolumeBindingMode), "allowVolumeExpansion": true},
}, {
	apiVersion: "scheduling.k8s.io/v1", name: "PriorityClass",
	namedAt: field("priorityClassName"),
	builtIn: func(name string) bool { return strings.HasPrefix(name, "system-") },
	content: tree.Map{"value": int64(0)},
}, {
	apiVersion: "node.k8s.io/v1", name: "RuntimeClass",
	namedAt: field("runtimeClassName"),
	builtIn: func(string) bool { return false },
	content: tree.Map{"handler": "runc"},
}}

func field(names ...string) func(tree.Path) bool {
	return func(path tree.Path) bool { return slices.Contains(names, path.Last()) }
}

// Of returns the objects that the samples name, and that neither they nor the manifests have.
func Of(samples, manifests []*unstructured.Unstructured) (missing []*unstructured.Unstructured) {
	for _, k := range kinds {
		for _, name := range sets.List(k.namedBy(samples).Difference(k.providedBy(slices.Concat(samples, manifests)))) {
			o := &unstructured.Unstructured{Object: tree.Map{"apiVersion": k.apiVersion, "kind": k.name}}
			maps.Copy(o.Object, k.content)
			o.SetName(name)
			missing = append(missing, o)
		}
	}
	return missing
}

func (k kind) namedBy(samples []*unstructured.Unstructured) sets.Set[string] {
	names := sets.New[string]()
	for _, o := range samples {
		tree.Walk(o.Object, func(path tree.Path, value any) bool {
			name := tree.As[string](value)
			if k.namedAt(path) && !k.builtIn(name) && len(validation.IsDNS1123Subdomain(name)) == 0 {
				names.Insert(name)
			}
			return true
		})
	}
	return names
}

func (k kind) providedBy(objects []*unstructured.Unstructured) sets.Set[string] {
	names := sets.New[string]()
	for _, o := range objects {
		switch {
		case o.GetKind() == k.name:
			names.Insert(o.GetName())
		case o.GetKind() == "PersistentVolume" && k.name == "StorageClass":
			// Claims bind to such volumes with no class of that name.
			names.Insert(tree.As[string](o.Object, "spec", "storageClassName"))
		}
	}
	return names
}
