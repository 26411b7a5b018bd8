// Package chart renders Helm charts with Helm's own loader and template engine, in the steps
// that helm install and helm upgrade take. Only the rollcheck command links it.
package chart

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

// Render is a manifest.Renderer.
func Render(ctx context.Context, path string, release manifest.HelmRelease) (manifest.Rendered, error) {
	rendered, err := render(ctx, path, release)
	if err != nil {
		return manifest.Rendered{}, fmt.Errorf("chart %s: %w", path, err)
	}
	return rendered, nil
}

func render(ctx context.Context, path string, release manifest.HelmRelease) (rendered manifest.Rendered, err error) {
	values, err := readValues(release)
	if err != nil {
		return rendered, err
	}
	c, err := load(ctx, path)
	if err != nil {
		return rendered, err
	}
	if err := checkInstallable(c, release.Kubernetes); err != nil {
		return rendered, err
	}
	// This drops the subcharts that the values turn off, and so their CRDs.
	if err := chartutil.ProcessDependenciesWithMerge(c, values); err != nil {
		return rendered, err
	}
	for _, definitions := range c.CRDObjects() {
		more, err := manifest.Parse(definitions.Filename, definitions.File.Data)
		if err != nil {
			return rendered, err
		}
		rendered.Definitions = append(rendered.Definitions, more...)
	}
	release.Name = cmp.Or(release.Name, c.Name())
	release.Namespace = cmp.Or(release.Namespace, metav1.NamespaceDefault)
	cluster, err := newCluster(release, rendered.Definitions)
	if err != nil {
		return rendered, err
	}
	files, err := execute(c, values, release, cluster)
	if err != nil {
		return rendered, err
	}
	rendered.Objects, err = objectsIn(files)
	for _, o := range rendered.Objects {
		if o.GetNamespace() == "" && cluster.isNamespaced(o.GroupVersionKind().GroupKind()) {
			o.SetNamespace(release.Namespace)
		}
	}
	return rendered, err
}

func checkInstallable(c *chart.Chart, kubernetes string) error {
	if c.Metadata.Type == "library" {
		return fmt.Errorf("%s is a library, which Helm does not install", c.Name())
	}
	if wanted := c.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, kubernetes) {
		return fmt.Errorf("it needs Kubernetes %s, and not %s; choose a version with --kubernetes", wanted, kubernetes)
	}
	for _, dependency := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == dependency.Name }) {
			return fmt.Errorf("its charts folder lacks %s; run helm dependency build, or give the packed chart", dependency.Name)
		}
	}
	return nil
}

// execute returns the text of each template, by its name.
func execute(c *chart.Chart, values chartutil.Values, release manifest.HelmRelease, cluster *cluster) (map[string]string, error) {
	if err := chartutil.ValidateReleaseName(release.Name); err != nil {
		return nil, fmt.Errorf("the release name %q: %w", release.Name, err)
	}
	options := chartutil.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	if len(release.Installed) > 0 {
		options.Revision, options.IsInstall, options.IsUpgrade = 2, false, true
	}
	scope, err := chartutil.ToRenderValues(c, values, options, cluster.capabilities)
	if err != nil {
		return nil, err
	}
	return engine.RenderWithClientProvider(c, scope, cluster)
}

func objectsIn(files map[string]string) (objects []*unstructured.Unstructured, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		// Helm trims each document, and templates count on that.
		documents := releaseutil.SplitManifests(files[name])
		order := releaseutil.BySplitManifestsOrder(slices.Collect(maps.Keys(documents)))
		sort.Sort(order)
		for i, key := range order {
			more, err := manifest.Parse(fmt.Sprintf("%s, document %d as rendered", name, i+1), []byte(documents[key]+"\n"))
			if err != nil {
				return nil, err
			}
			objects = append(objects, more...)
		}
	}
	return slices.DeleteFunc(objects, isNeverApplied), nil
}

// isNeverApplied is true of the hooks for helm test, helm rollback and helm uninstall.
func isNeverApplied(o *unstructured.Unstructured) bool {
	hooks := manifest.HooksOf(o)
	comes := func(hook manifest.Hook) bool {
		return slices.Contains([]manifest.Hook{manifest.PreInstall, manifest.PostInstall, manifest.PreUpgrade, manifest.PostUpgrade}, hook)
	}
	return len(hooks) > 0 && !slices.ContainsFunc(hooks, comes)
}
