package chart

import (
	"context"
	"encoding/base64"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// cluster is what a template can learn of the cluster: its capabilities, and by lookup the
// objects of the release before. Charts use lookup to keep a password that they once
// generated. Without an answer they would make another, and seem to restart pods.
type cluster struct {
	capabilities *chartutil.Capabilities
	builtIn      *resource.Set
	objects      []*unstructured.Unstructured
}

func newCluster(release manifest.HelmRelease, definitions []*unstructured.Unstructured) (*cluster, error) {
	version, err := kinds.ParseVersion(release.Kubernetes)
	if err != nil {
		return nil, err
	}
	reported, err := chartutil.ParseKubeVersion(version.String())
	if err != nil {
		return nil, err
	}
	c := &cluster{builtIn: resource.NewSet(version), objects: slices.Concat(release.Installed, definitions)}
	c.capabilities = chartutil.DefaultCapabilities.Copy()
	c.capabilities.KubeVersion, c.capabilities.APIVersions = *reported, c.apiVersions()
	return c, nil
}

// apiVersions has those that are served, as GROUP/VERSION and GROUP/VERSION/KIND. Helm's own
// default has every version that ever was, and would have a chart choose one that is gone.
func (c *cluster) apiVersions() (served chartutil.VersionSet) {
	add := func(kind schema.GroupVersionKind) {
		served = append(served, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
	}
	for kind := range resource.Scheme.AllKnownTypes() {
		if t := c.builtIn.ForKind(kind.GroupKind()); t != nil && t.GroupVersionKind == kind {
			add(kind)
		}
	}
	for _, o := range c.objects {
		if o.GetKind() != "CustomResourceDefinition" {
			continue
		}
		kind := schema.GroupKind{Group: tree.As[string](o.Object, "spec", "group"), Kind: tree.As[string](o.Object, "spec", "names", "kind")}
		for _, version := range tree.As[tree.List](o.Object, "spec", "versions") {
			add(kind.WithVersion(tree.As[string](version, "name")))
		}
	}
	slices.Sort(served)
	return slices.Compact(served)
}

// isNamespaced takes it that a custom kind is. The install drops a namespace that is out of place.
func (c *cluster) isNamespaced(kind schema.GroupKind) bool {
	t := c.builtIn.ForKind(kind)
	return t == nil || t.Namespaced
}

// GetClientFor makes it an engine.ClientProvider.
func (c *cluster) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	wanted := schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()
	client := among(c.objects, func(o *unstructured.Unstructured) bool { return o.GroupVersionKind().GroupKind() == wanted })
	return client, c.isNamespaced(wanted), nil
}

// lookup is a client for some objects. It has the methods that Helm's engine calls.
type lookup struct {
	dynamic.ResourceInterface
	objects []*unstructured.Unstructured
}

func among(objects []*unstructured.Unstructured, matches func(*unstructured.Unstructured) bool) lookup {
	return lookup{objects: slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool { return !matches(o) })}
}

func (l lookup) Namespace(name string) dynamic.ResourceInterface {
	return among(l.objects, func(o *unstructured.Unstructured) bool { return o.GetNamespace() == name })
}

func (l lookup) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	for _, o := range l.objects {
		if o.GetName() == name {
			return asStored(o), nil
		}
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
}

func (l lookup) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	list := &unstructured.UnstructuredList{}
	for _, o := range l.objects {
		list.Items = append(list.Items, *asStored(o))
	}
	return list, nil
}

// asStored returns a copy in which a Secret's stringData has become data.
func asStored(o *unstructured.Unstructured) *unstructured.Unstructured {
	o = o.DeepCopy()
	if o.GetKind() != "Secret" {
		return o
	}
	for key, text := range tree.As[tree.Map](o.Object, "stringData") {
		tree.Set(o.Object, tree.Path{"data", key}, base64.StdEncoding.EncodeToString([]byte(tree.As[string](text))))
	}
	delete(o.Object, "stringData")
	return o
}
