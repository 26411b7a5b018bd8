package snapshot

import (
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/serve"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// server has the objects of testdata/cluster.yaml, and notes what it is asked.
type server struct {
	api http.Handler
	// stored has what a snapshot should.
	stored []kube.Key
	// forbidden is a resource that may not be listed.
	forbidden string

	mu       sync.Mutex
	requests []*http.Request
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Clone(r.Context()))
	s.mu.Unlock()
	if path.Base(r.URL.Path) == s.forbidden {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	s.api.ServeHTTP(w, r)
}

func open(t *testing.T, forbidden string) (*Cluster, *server) {
	t.Helper()
	simulated, err := cluster.New(cluster.Options{})
	check(t, err)
	objects, err := manifest.Files{}.Read("testdata/cluster.yaml")
	check(t, err)
	s := &server{api: simulated.API, forbidden: forbidden}
	for i, o := range objects {
		check(t, simulated.API.Restore(t.Context(), o))
		if i > 0 && !strings.HasPrefix(o.GetName(), "other") {
			s.stored = append(s.stored, kube.KeyOf(o))
		}
	}
	endpoint, err := serve.Listen(s)
	check(t, err)
	t.Cleanup(func() { check(t, endpoint.Close()) })
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	check(t, endpoint.WriteKubeconfig(kubeconfig))
	t.Setenv("KUBECONFIG", kubeconfig)
	c, err := Open(t.Context(), "rollcheck")
	check(t, err)
	return c, s
}

func TestASnapshotHasAllThatGoesWithTheOperatorsObjects(t *testing.T) {
	c, s := open(t, "")
	taken, err := c.Take(t.Context(), Scope{})
	check(t, err)
	var keys []kube.Key
	for _, o := range taken.Objects {
		keys = append(keys, kube.KeyOf(o))
		if strings.HasPrefix(o.GetName(), "other") {
			t.Errorf("it has %s", kube.KeyOf(o))
		}
		if o.GetKind() == "Database" && o.GetAPIVersion() != "example.com/v1beta1" {
			t.Errorf("the Database is of %s, and not of the version that is stored", o.GetAPIVersion())
		}
	}
	for _, key := range append(s.stored, kube.Key{GroupKind: nodeKind, Name: "node-a"}) {
		if !slices.Contains(keys, key) {
			t.Errorf("it lacks %s", key)
		}
	}
}

func TestASnapshotMakesNoWriteAndReadsNoOtherSecret(t *testing.T) {
	c, s := open(t, "")
	_, err := c.Take(t.Context(), Scope{})
	check(t, err)
	// Not even a write that is asked for gets out.
	pods := c.objects.Resource(schema.GroupVersionResource{Version: "v1", Resource: "pods"})
	if err := pods.Namespace("shop").Delete(t.Context(), "db-0", metav1.DeleteOptions{}); err == nil {
		t.Error("a pod was deleted")
	}
	var secrets []string
	for _, r := range s.requests {
		if r.Method != http.MethodGet {
			t.Errorf("it sent %s %s", r.Method, r.URL)
		}
		if strings.Contains(r.URL.Path, "/secrets") && !strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadata") {
			secrets = append(secrets, path.Base(r.URL.Path))
		}
	}
	slices.Sort(secrets)
	if want := []string{"licence", "login", "orders-root"}; !slices.Equal(secrets, want) {
		t.Errorf("it read the Secrets %v, want %v", secrets, want)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for _, c := range []struct {
		forbidden string
		scope     Scope
		want      string
	}{
		{"secrets", Scope{}, "note: the snapshot could not list secrets;"},
		{"statefulsets", Scope{}, "name them with --namespace"},
		{"databases", Scope{}, "name them with --namespace"},
		{"", Scope{Kinds: []string{"Databse"}}, `no kind or API group "Databse"`},
		{"", Scope{Namespaces: []string{"other"}}, "no custom object owns a pod"},
		{"", Scope{Groups: []string{"example.org"}}, "no object of example.org"},
		{"", Scope{Kinds: []string{"configmaps"}}, "owns a pod; if the operator's workloads name no owner"},
	} {
		cluster, _ := open(t, c.forbidden)
		taken, err := cluster.Take(t.Context(), c.scope)
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = "note: " + strings.Join(taken.Notes, "\n")
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
