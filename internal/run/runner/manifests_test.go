package runner

import (
	"fmt"
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/command"
)

// install takes the kind of binding, and more of the operator's container.
const install = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: apps.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: App, plural: apps}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: operator}
rules: [{apiGroups: [example.com], resources: [apps], verbs: [list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: %s
metadata: {name: operator, namespace: own}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: operator}
subjects: [{kind: ServiceAccount, name: operator, namespace: own}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: operator, namespace: own}
spec: {template: {spec: {serviceAccountName: operator, containers: [{name: manager, %s}]}}}
`

func TestSamplesGoWhereTheOperatorWatches(t *testing.T) {
	const (
		everywhere = "ClusterRoleBinding"
		downward   = "valueFrom: {fieldRef: {fieldPath: metadata.namespace}}"
	)
	for name, c := range map[string]struct {
		binding, container string
		given              []string
		want               string
	}{
		"anywhere":           {binding: everywhere, want: "default"},
		"by its role":        {binding: "RoleBinding", want: "own"},
		"by a variable":      {binding: everywhere, container: "env: [{name: WATCH_NAMESPACE, " + downward + "}]", want: "own"},
		"by another's value": {binding: everywhere, container: "env: [{name: OWN, " + downward + "}], args: ['--watch-namespace=$(OWN)']", want: "own"},
		"by a flag":          {binding: everywhere, container: "args: [--namespaces, 'a,b']", want: "a"},
		"default among them": {binding: everywhere, container: "args: [--namespaces, 'a,default']", want: "default"},
		"only its own name":  {binding: everywhere, container: "env: [{name: POD_NAMESPACE, " + downward + "}]", want: "default"},
		"as the user says": {
			binding: everywhere, container: "env: [{name: WATCH_NAMESPACE, " + downward + "}]", given: []string{"WATCH_NAMESPACE="}, want: "default",
		},
	} {
		manifests, err := manifest.Parse("install", fmt.Appendf(nil, install, c.binding, c.container))
		if err != nil {
			t.Fatal(err)
		}
		program, err := command.NewProgram(build.Command{Args: []string{"manager"}, Env: c.given}, manifests, "")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := SampleNamespace(manifests, program); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}
