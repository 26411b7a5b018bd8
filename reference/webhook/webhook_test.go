package webhook

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

func parse(t *testing.T, name, spec string) *v1alpha1.GroupSet {
	t.Helper()
	set := &v1alpha1.GroupSet{}
	set.Name = name
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &set.Spec); err != nil {
		t.Fatal(err)
	}
	return set
}

func TestDefault(t *testing.T) {
	for _, tc := range []struct {
		start      v1alpha1.StartPolicy
		spec, want string
	}{
		{"", "roles: [{name: a}]", "1 "},
		{v1alpha1.StartInOrder, "roles: [{name: a}], rollout: {maxSurge: 1}", "0 InOrder"},
		{v1alpha1.StartInOrder, "roles: [{name: a, start: Immediately}], rollout: {maxUnavailable: 2}", "2 Immediately"},
	} {
		set := parse(t, "demo", tc.spec)
		if err := (Webhook{tc.start}).Default(t.Context(), set); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%d %s", *set.Spec.Rollout.MaxUnavailable, set.Spec.Roles[0].Start); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.spec, got, tc.want)
		}
	}
}

func TestValidate(t *testing.T) {
	const good = "{name: a, template: {spec: {containers: [{name: app}]}}}"
	if _, err := (Webhook{}).ValidateCreate(t.Context(), parse(t, "demo", "roles: ["+good+"]")); err != nil {
		t.Errorf("a valid set is refused: %v", err)
	}
	for _, tc := range []struct{ name, roles, want string }{
		{"de.mo", good, "metadata.name"},
		{"demo", good + "," + good, "spec.roles[1].name: Duplicate"},
		{"demo", "{name: a}", "containers: Required"},
		{"demo", "{template: {spec: {restartPolicy: Never}}}", "restartPolicy: Unsupported"},
		{"demo", "{template: {spec: {activeDeadlineSeconds: 1}}}", "activeDeadlineSeconds: Forbidden"},
		{"demo", "{template: {metadata: {labels: {a: 'b c'}}}}", "labels: Invalid"},
		{"demo", "{template: {metadata: {labels: {reference.rollcheck.dev/set: x}}}}", "labels[reference.rollcheck.dev/set]: Forbidden"},
		{"demo", "{claims: [{name: d}], template: {spec: {volumes: [{name: d}]}}}", "volumes[0].name: Invalid"},
	} {
		set := parse(t, tc.name, "roles: ["+tc.roles+"]")
		if _, err := (Webhook{}).ValidateUpdate(t.Context(), &v1alpha1.GroupSet{}, set); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", tc.roles, err, tc.want)
		}
		if _, err := (Webhook{}).ValidateUpdate(t.Context(), set, set); err != nil {
			t.Errorf("%s: an unchanged spec is refused: %v", tc.roles, err)
		}
	}
}
