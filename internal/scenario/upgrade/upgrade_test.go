package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

func app(t *testing.T, spec string) *unstructured.Unstructured {
	t.Helper()
	objects, err := manifest.Parse("app.yaml", []byte("apiVersion: example.com/v1\nkind: App\nmetadata: {name: demo}\nspec: "+spec))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func TestRicherVariants(t *testing.T) {
	const pod = "{template: {spec: {initContainers: [{name: init}], containers: [{name: app, env: [{name: OWN}], resources: {}}]}}}"
	for name, c := range map[string]struct {
		spec, schema, refused string
		has, lacks            []string
	}{
		"a pod template with no schema": {
			spec: pod,
			has:  []string{".volumes[rollcheck-scratch]", ".containers[app].volumeMounts", "[app].env[OWN]", "[app].env[ROLLCHECK_NODE]", ".spec.securityContext.fsGroup"},
			// It keeps what the sample says, and leaves init containers be.
			lacks: []string{"resources.limits", "[init].readinessProbe"},
		},
		"pod-level resources would be less than the containers'": {
			spec:   "{containers: [{name: app}]}",
			schema: "{resources: {properties: {limits: {}}}, containers: {items: {properties: {resources: {properties: {limits: {}}}}}}}",
			has:    []string{".containers[app].resources.limits"}, lacks: []string{".spec.resources"},
		},
		"fields of a pod's, outside any template": {
			spec:   "{replicas: 1}",
			schema: "{podSecurityContext: {properties: {fsGroup: {}}}, affinity: {type: string}, volumeMounts: {items: {properties: {mountPath: {}}}}}",
			has:    []string{".spec.podSecurityContext.fsGroup"}, lacks: []string{"affinity", "volumeMounts"},
		},
		"a CRD's own, smaller type": {
			spec:   "{replicas: 1}",
			schema: "{env: {items: {properties: {name: {}, value: {}, valueFrom: {properties: {fieldRef: {}}}}}}}",
			has:    []string{"ROLLCHECK_VARIANT", "ROLLCHECK_NODE"}, lacks: []string{"ROLLCHECK_MEMORY"},
		},
		"a volume that it has no place for": {
			spec:   "{replicas: 1}",
			schema: "{volumes: {items: {properties: {name: {}, emptyDir: {}}}}, volumeMounts: {items: {properties: {name: {}, mountPath: {}, readOnly: {}}}}}",
			has:    []string{"/rollcheck/scratch"}, lacks: []string{"rollcheck-settings"},
		},
		"what the operator refuses": {spec: pod, refused: "lifecycle", has: []string{"readinessProbe", "volumeMounts"}, lacks: []string{"lifecycle"}},
	} {
		var spec properties
		if err := yaml.Unmarshal([]byte(c.schema), &spec.Properties); err != nil {
			t.Fatal(err)
		}
		paths := func(o *unstructured.Unstructured) string { return fmt.Sprint(fieldpath.Flatten(o.Object)) }
		got := paths(richer(app(t, c.spec), spec, func(o *unstructured.Unstructured) bool {
			return c.refused == "" || !strings.Contains(paths(o), c.refused)
		}))
		for i, path := range append(c.has, c.lacks...) {
			if strings.Contains(got, path) != (i < len(c.has)) {
				t.Errorf("%s: wrong about %s in %s", name, path, got)
			}
		}
	}
}

func TestSamplesOfOneNameRunApart(t *testing.T) {
	settings := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}
	first, second := app(t, "{}"), app(t, "{}")
	got := batches([]*unstructured.Unstructured{settings, first, second})
	if len(got) != 2 || got[0][1] != first || got[1][0] != settings || got[1][1] != second {
		t.Errorf("got %v", got)
	}
}
