package apiserver_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

func TestReinstallDoesWhatAnAdministratorWould(t *testing.T) {
	release := func(kind, version, selector string) *apiserver.Bundle {
		plural := strings.ToLower(kind) + "s"
		definition := func(kind, plural, short, version string) string {
			return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ` + plural + `.example.com},
spec: {group: example.com, scope: Namespaced, names: {kind: ` + kind + `, plural: ` + plural + `, shortNames: [` + short + `]},
versions: [{name: ` + version + `, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
		}
		return must(bundle(definition(kind, plural, "ct", "v1"), definition("App", "apps", "ap", version),
			`{apiVersion: v1, kind: Secret, metadata: {name: cert, labels: {release: `+selector+`}}}`,
			`{apiVersion: apps/v1, kind: Deployment, metadata: {name: op}, spec: {selector: {matchLabels: {app: `+selector+`}},
template: {metadata: {labels: {app: `+selector+`}}, spec: {containers: [{name: op, image: op}]}}}}`))
	}
	old, next, server := release("Topology", "v1", "old"), release("Binding", "v2", "new"), apiserver.New(apiserver.Options{})
	ok(old.Install(t.Context(), server))
	must(typed.Update(t.Context(), server, typed.Secrets.Get(server, "default", "cert"), func(s *corev1.Secret) {
		s.Data = map[string][]byte{"tls.crt": []byte("made by the operator")}
	}))

	remarks := must(next.Replace(t.Context(), server, old))
	equal(t, "remarks", len(remarks), 3)
	for i, want := range []string{
		`topologys.example.com has the name "ct" too`, "refuses the CRD apps.example.com", "Deployment default/op (spec.selector cannot change)",
	} {
		equal(t, remarks[i], strings.Contains(remarks[i], want), true)
	}
	equal(t, "the selector", typed.Deployments.Get(server, "default", "op").Spec.Selector.MatchLabels["app"], "new")
	equal(t, "the certificate", string(typed.Secrets.Get(server, "default", "cert").Data["tls.crt"]), "made by the operator")
}
