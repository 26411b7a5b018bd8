package engine

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
)

// renderByName takes a chart's contents from its name. In "a1+B2.tgz", the crds folder has
// the CRD a as of version 1, and a template has the CRD b as of version 2.
func renderByName(_ context.Context, chart string, _ manifest.HelmRelease) (rendered manifest.Rendered, _ error) {
	for word := range strings.SplitSeq(strings.TrimSuffix(chart, ".tgz"), "+") {
		o := &unstructured.Unstructured{Object: map[string]any{"kind": definitionKind, "spec": word[1:]}}
		o.SetName(strings.ToLower(word[:1]))
		if o.GetName() == word[:1] {
			rendered.Definitions = append(rendered.Definitions, o)
		} else {
			rendered.Objects = append(rendered.Objects, o)
		}
	}
	return rendered, nil
}

func TestAnUpgradeLeavesTheCRDsFolder(t *testing.T) {
	for _, c := range []struct {
		charts     string
		upgrade    bool
		want, note string
	}{
		{"a1", false, "a1", ""},
		{"a1 a1", false, "a1", ""},
		{"a1 a2+b2", false, "a1", "a is not updated, b is not installed"},
		{"a1 a2 a3", false, "a1", "a is not updated"},
		{"a1 a2+b2", true, "a2 b2", ""},
		{"A1 A2", false, "a2", ""},
		{"a1+B1 a1+B2", false, "a1 b2", ""},
		{"a1 a2+A2", false, "a2", ""},
		{"a1 B2", false, "a1 b2", ""},
	} {
		file := config.Config{Helm: config.Helm{UpgradeCRDs: c.upgrade}}
		for chart := range strings.FieldsSeq(c.charts) {
			file.Releases = append(file.Releases, config.Release{Command: "true", Install: []string{chart + ".tgz"}})
		}
		releases := Options{}.With(file).Releases
		for _, r := range releases {
			r.Render = renderByName
		}
		newest := releases[len(releases)-1]
		manifests, err := newest.Manifests(t.Context(), nil)
		var got []string
		for _, o := range manifests {
			got = append(got, fmt.Sprint(o.GetName(), o.Object["spec"]))
		}
		notes := strings.Join(newest.notes, "\n")
		if err != nil || strings.Join(got, " ") != c.want || !strings.Contains(notes, c.note) || (notes == "") != (c.note == "") {
			t.Errorf("%+v: got %q, with the notes %q, %v", c, got, notes, err)
		}
	}
}
