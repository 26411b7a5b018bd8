package engine

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// render renders a chart as an install, or as an upgrade of the release before.
func (r *Release) render(ctx context.Context, chart string, progress io.Writer) (rendered manifest.Rendered, err error) {
	if r.Render == nil {
		return rendered, fmt.Errorf("%s is a Helm chart, which only the rollcheck command renders; give what helm template --include-crds prints", chart)
	}
	version := kinds.DefaultVersion
	if r.Kubernetes != "" {
		if version, err = kinds.ParseVersion(r.Kubernetes); err != nil {
			return rendered, err
		}
	}
	release := manifest.HelmRelease{Name: r.Helm.Release, Values: r.Helm.Values, Set: r.Helm.Set, Kubernetes: version.String()}
	if namespace, name, both := strings.Cut(r.Helm.Release, "/"); both {
		release.Namespace, release.Name = namespace, name
	}
	if r.previous != nil {
		if release.Installed, err = r.previous.Manifests(ctx, progress); err != nil {
			return rendered, err
		}
	}
	return r.Render(ctx, chart, release)
}

// definitionsAfterUpgrade returns the CRDs that a release with a chart runs with, beside any
// among its other objects. Helm reads a chart's crds folder only on the first install, so after
// an upgrade they are those of the release before.
func (r *Release) definitionsAfterUpgrade(own manifest.Rendered) []*unstructured.Unstructured {
	wanted := without(own.Definitions, own.Objects)
	if r.previous == nil {
		return wanted
	}
	// Rendering the chart had the manifests of the release before read.
	var kept []*unstructured.Unstructured
	for _, o := range without(r.previous.manifests, own.Objects) {
		if o.GetKind() == definitionKind {
			kept = append(kept, o)
		}
	}
	if r.Helm.UpgradeCRDs {
		return slices.Concat(without(kept, wanted), wanted)
	}
	var differences []string
	for _, definition := range wanted {
		i := indexOf(kept, definition)
		if i < 0 {
			differences = append(differences, definition.GetName()+" is not installed")
		} else if !tree.Equal(kept[i].Object["spec"], definition.Object["spec"]) {
			differences = append(differences, definition.GetName()+" is not updated")
		}
	}
	if len(differences) > 0 {
		r.note("Helm leaves crds/ as they were on an upgrade, so for %s, %s; if you apply them yourself, give --helm-upgrade-crds",
			r.Name, strings.Join(differences, ", "))
	}
	return kept
}

const definitionKind = "CustomResourceDefinition"

// without leaves out the objects that others take the place of.
func without(objects, others []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool { return indexOf(others, o) >= 0 })
}

func indexOf(objects []*unstructured.Unstructured, like *unstructured.Unstructured) int {
	return slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return kube.KeyOf(o) == kube.KeyOf(like) })
}
