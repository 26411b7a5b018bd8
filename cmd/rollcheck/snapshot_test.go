package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/serve"
	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

const password = "sw0rdf1sh"

// storedUnderV2 returns the state of a cluster with one GroupSet, and its Secret.
func storedUnderV2(t *testing.T) []byte {
	t.Helper()
	scenario := fmt.Sprintf(`
version: 1
steps:
- release: v2
- apply: {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %s}}
- apply:
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec: {roles: [{name: db, template: {spec: {containers: [{name: db, image: "db:1", envFrom: [{secretRef: {name: login}}]}]}}}]}
`, password)
	result := must(sim.Run(t.Context(), must(sim.Parse("stored.yaml", []byte(scenario))), must(harness.Options(""))))
	var state bytes.Buffer
	if err := result.WriteState(&state, true); err != nil {
		t.Fatal(err)
	}
	return state.Bytes()
}

// serveAsContext makes a cluster that has a state's objects the context "rollcheck".
func serveAsContext(t *testing.T, state []byte) {
	t.Helper()
	api := must(cluster.New(cluster.Options{})).API
	objects := must(manifest.Parse("state.yaml", state))
	for _, o := range must(manifest.Files{FS: reference.Manifests}.Read("config/v2")) {
		if o.GetKind() == "CustomResourceDefinition" {
			must(api.Create(t.Context(), o))
		}
	}
	for _, o := range objects {
		if api.Get(kube.KeyOf(o)) != nil {
			continue
		}
		if err := api.Restore(t.Context(), o); err != nil {
			t.Fatal(err)
		}
	}
	endpoint := must(serve.Listen(api))
	t.Cleanup(func() { _ = endpoint.Close() })
	if err := endpoint.WriteKubeconfig("kubeconfig"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", "kubeconfig")
}

func TestAClustersObjectsGiveAPlan(t *testing.T) {
	t.Chdir(t.TempDir())
	serveAsContext(t, storedUnderV2(t))
	const upgrade = "upgrade --from v3 --watch 1m "
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"snapshot prod.yaml", 2, "name the cluster with --context"},
		{"snapshot prod.yaml --context rolcheck", 2, `unknown context "rolcheck"`},
		{"snapshot . --context rollcheck", 2, "cannot be replaced"},
		{"snapshot prod.yaml --context rollcheck", 0, "1  Secret\n"},
		{upgrade + "--reference --state prod.yaml --namespace shop", 2, "need --state context:NAME"},
		{upgrade + "--reference --state prod.yaml", 0, "plan: stored state → v3 restarts 0 of 1 pods, in 0 of 1 objects"},
		{upgrade + "--flaw hash-sees-default --state context:rollcheck", 1, "restarts 1 of 1 pods, in 1 of 1 objects\n    1 pod, after \"write each object unchanged\": only a hash changed"},
	} {
		status, stdout, stderr := command(t, c.line)
		if status != c.status || !strings.Contains(stdout+stderr, c.want) {
			t.Fatalf("%s: want status %d and %q, got %d:\n%s%s", c.line, c.status, c.want, status, stdout, stderr)
		}
	}

	encoded := []byte(base64.StdEncoding.EncodeToString([]byte(password)))
	if bytes.Contains(must(os.ReadFile("prod.yaml")), encoded) || must(os.Stat("prod.yaml")).Mode().Perm() != 0o600 {
		t.Error("the file has the password, or others may read it")
	}
	runArgs(t, 0, "snapshot", "prod.yaml", "--context", "rollcheck", "--with-secrets")
	if !bytes.Contains(must(os.ReadFile("prod.yaml")), encoded) {
		t.Error("the file lacks the password, though that was asked for")
	}
}
