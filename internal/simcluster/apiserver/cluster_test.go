package apiserver_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

// cluster is a server with real clients in front of it, and its observer.
type cluster struct {
	*kubernetes.Clientset
	ctx     context.Context
	server  *apiserver.Server
	config  *rest.Config
	dynamic *dynamic.DynamicClient
	pods    typedcorev1.PodInterface

	writes     []kube.Write
	refusals   []kube.Refusal
	unmodelled []string
	warnings   []string
}

func (c *cluster) Wrote(w kube.Write)        { c.writes = append(c.writes, w) }
func (c *cluster) Refused(r kube.Refusal)    { c.refusals = append(c.refusals, r) }
func (c *cluster) Unmodelled(_, what string) { c.unmodelled = append(c.unmodelled, what) }

func (c *cluster) HandleWarningHeader(_ int, _, text string) { c.warnings = append(c.warnings, text) }

func newCluster(tb testing.TB, options apiserver.Options) *cluster {
	tb.Helper()
	c := &cluster{ctx: tb.Context()}
	options.Observer = c
	c.server = apiserver.New(options)
	c.config = &rest.Config{Host: "https://cluster.invalid", Transport: memwire.Transport(c.server), QPS: -1, UserAgent: "tester/1", WarningHandler: c}
	c.Clientset, c.dynamic = kubernetes.NewForConfigOrDie(c.config), dynamic.NewForConfigOrDie(c.config)
	c.pods = c.CoreV1().Pods("default")
	must(c.CoreV1().ServiceAccounts("default").Create(c.ctx, &corev1.ServiceAccount{ObjectMeta: named("default")}, create))
	c.writes = nil
	return c
}

// inCluster runs a test on virtual time against a new cluster.
func inCluster(t *testing.T, test func(*testing.T, *cluster)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newCluster(t, apiserver.Options{})) })
}

var (
	get    metav1.GetOptions
	list   metav1.ListOptions
	create metav1.CreateOptions
	update metav1.UpdateOptions
	patch  metav1.PatchOptions
	remove metav1.DeleteOptions
)

// must is for the steps that set a test up.
func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func refused(t *testing.T, what string, err error, want metav1.StatusReason) {
	t.Helper()
	if err == nil || apierrors.ReasonForError(err) != want {
		t.Errorf("%s: got %v with reason %q, want reason %q", what, err, apierrors.ReasonForError(err), want)
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func newPod(name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": "web"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "web:1"}}},
	}
}

func newDeployment(name string) *appsv1.Deployment {
	pod := newPod("")
	return &appsv1.Deployment{ObjectMeta: named(name), Spec: appsv1.DeploymentSpec{
		Selector: metav1.SetAsLabelSelector(pod.Labels),
		Template: corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec},
	}}
}

func parse(manifest string) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	ok(u.UnmarshalJSON(must(yaml.YAMLToJSON([]byte(manifest)))))
	return u
}

func managers(o metav1.Object) (names []string) {
	for _, entry := range o.GetManagedFields() {
		names = append(names, entry.Manager+" "+string(entry.Operation)+" "+entry.Subresource)
	}
	slices.Sort(names)
	return names
}
