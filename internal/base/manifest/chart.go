package manifest

import (
	"context"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// OCIScheme begins the address of a chart in a registry.
const OCIScheme = "oci://"

// IsChart tells whether a path is that of a Helm chart: a folder, its Chart.yaml, an archive
// or an address in a registry. A chart is for Helm's library to read.
func (f Files) IsChart(name string) bool {
	const chartFile = "Chart.yaml"
	isArchive := strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
	if isArchive || strings.HasPrefix(name, OCIScheme) || path.Base(name) == chartFile {
		return true
	}
	file, err := f.open(path.Join(name, chartFile))
	if err != nil {
		return false
	}
	_ = file.Close() // It was not written to.
	return true
}

// Renderer does what helm template would.
type Renderer func(ctx context.Context, chart string, release HelmRelease) (Rendered, error)

// HelmRelease is all that a chart is rendered with.
type HelmRelease struct {
	// Name is the chart's own if it is empty, and Namespace "default".
	Name, Namespace string
	// Values are files, and Set has KEY=VALUE. Of either, the last wins.
	Values, Set []string
	// Kubernetes is the cluster's version, such as "1.34.3".
	Kubernetes string
	// Installed has the objects that the cluster has from an earlier release. If there are
	// any, this is an upgrade, and the chart's lookups find them.
	Installed []*unstructured.Unstructured
}

// Rendered is a chart's objects.
type Rendered struct {
	// Definitions are those of its crds folder, and Objects those of its templates.
	Definitions, Objects []*unstructured.Unstructured
}

// Hook is a moment at which Helm applies an object that is apart from the release.
type Hook string

// The hooks of an install and of an upgrade. Those of tests and of deletion never come.
const (
	PreInstall  Hook = "pre-install"
	PostInstall Hook = "post-install"
	PreUpgrade  Hook = "pre-upgrade"
	PostUpgrade Hook = "post-upgrade"
)

// HooksOf returns none for an ordinary object.
func HooksOf(o *unstructured.Unstructured) (hooks []Hook) {
	for word := range strings.SplitSeq(o.GetAnnotations()["helm.sh/hook"], ",") {
		if word = strings.TrimSpace(word); word != "" {
			hooks = append(hooks, Hook(strings.ToLower(word)))
		}
	}
	return hooks
}
