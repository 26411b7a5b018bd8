package chart

import (
	"encoding/base64"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

const demo = "testdata/demo"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// summary has each object, and what the chart's ConfigMap says.
func summary(t *testing.T, path string, release manifest.HelmRelease) string {
	t.Helper()
	if release.Kubernetes == "" {
		release.Kubernetes = "1.34.3"
	}
	rendered, err := Render(t.Context(), path, release)
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprint(len(rendered.Definitions), " CRD")
	for _, o := range rendered.Objects {
		text += fmt.Sprintf("; %s %s/%s %s", o.GetKind(), o.GetNamespace(), o.GetName(), tree.As[string](o.Object, "data", "says"))
	}
	return text
}

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "values.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const asItIs = "1 CRD; ClusterRole /demo ; ConfigMap default/demo a=1 b=2 v1.34.3 widgets=true old=false upgrade=false; Secret default/demo ; Job default/migrate "

func TestAChartIsRenderedAsHelmWould(t *testing.T) {
	type release = manifest.HelmRelease
	for name, c := range map[string]struct {
		release release
		want    string
	}{
		"as it is":          {release{}, asItIs},
		"files merge":       {release{Values: []string{file(t, "\ufeffsay: {a: 3, b: 4}\r\n"), file(t, "say: {b: 5}")}}, "a=3 b=5"},
		"a setting wins":    {release{Set: []string{"say.a=6"}, Values: []string{file(t, "say: {a: 3}")}}, "a=6 b=2"},
		"null removes":      {release{Values: []string{file(t, "say: {a: null}")}}, "a= b=2"},
		"under a name":      {release{Name: "db", Namespace: "ops"}, "ClusterRole /db ; ConfigMap ops/db"},
		"with its subchart": {release{Set: []string{"extra.enabled=true"}}, "ServiceAccount default/extra"},
		"an old cluster":    {release{Kubernetes: "1.29.4"}, "it needs Kubernetes >=1.30.0-0, and not 1.29.4"},
		"a bad setting":     {release{Set: []string{"say.a=hunter2,x"}}, "the setting of say.a is not KEY=VALUE"},
		"a bad file":        {release{Values: []string{file(t, "a: b\nc: [")}}, "values.yaml: error converting YAML to JSON: yaml: line 2"},
		"a missing value":   {release{Set: []string{"say.b=null"}}, "b is needed"},
	} {
		if got := summary(t, demo, c.release); !strings.Contains(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAnUpgradeLooksUpWhatWasInstalled(t *testing.T) {
	password := func(r manifest.Rendered) string {
		return tree.As[string](r.Objects[2].Object, "stringData", "password")
	}
	release := manifest.HelmRelease{Kubernetes: "1.34.3"}
	first, another := must(Render(t.Context(), demo, release)), must(Render(t.Context(), demo, release))
	release.Installed = first.Objects
	upgraded := must(Render(t.Context(), demo, release))
	if password(first) == password(another) || password(first) != password(upgraded) {
		t.Errorf("an install has %q, another %q, and the first one's upgrade %q", password(first), password(another), password(upgraded))
	}
	if got := summary(t, demo, release); !strings.Contains(got, "upgrade=true") {
		t.Error("it is not rendered as an upgrade: ", got)
	}
}

func TestAChartComesFromAnArchiveOrARegistry(t *testing.T) {
	archive := must(chartutil.Save(must(loader.Load(demo)), t.TempDir()))
	store := registry.New(registry.Logger(log.New(t.Output(), "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "open" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		store.ServeHTTP(w, r)
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	artifact := must(mutate.AppendLayers(empty.Image, static.NewLayer(must(os.ReadFile(archive)), chartLayer)))
	login := remote.WithAuth(&authn.Basic{Username: "me", Password: "open"})
	if err := errors.Join(
		remote.Write(must(name.ParseReference(host+"/demo:1.0.0_b")), artifact, login),
		remote.Write(must(name.ParseReference(host+"/image:1")), empty.Image, login),
	); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("HELM_REGISTRY_CONFIG", file(t, "{}"))
	if got := summary(t, "oci://"+host+"/demo:1.0.0+b", manifest.HelmRelease{}); !strings.Contains(got, "refuses access") {
		t.Error("with no login: ", got)
	}
	t.Setenv("HELM_REGISTRY_CONFIG", file(t, fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("me:open")))))
	for path, want := range map[string]string{
		archive:                           asItIs,
		demo + "/Chart.yaml":              asItIs,
		"oci://" + host + "/demo:1.0.0+b": asItIs,
		"oci://" + host + "/demo:2.0.0":   "has no 2.0.0 in demo",
		"oci://" + host + "/demo":         "give its version",
		"oci://" + host + "/image:1":      "it is not a Helm chart",
		"absent.tgz":                      "no such file",
	} {
		if got := summary(t, path, manifest.HelmRelease{}); !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", path, got, want)
		}
	}
}
