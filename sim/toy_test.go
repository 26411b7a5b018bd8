package sim_test

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/rollcheck/rollcheck/sim"
)

// toy is a small operator, unlike the reference one, for tests to give habits
// and faults to. It runs an App's replicas as pods, and replaces one at a time.
type toy struct {
	client.Client
	live client.Reader

	// generateNames leaves pod names to the API server.
	generateNames bool
	// fanOut creates pods from a goroutine each.
	fanOut bool
	// single creates one pod in each reconcile.
	single bool
	// allAtOnce replaces every outdated pod in one go.
	allAtOnce bool
	// salt goes into the hash that says whether a pod is outdated.
	salt string
	// shape adds to a pod before it is hashed, and stamp after.
	shape, stamp func(context.Context, *toy, *unstructured.Unstructured, *corev1.Pod)
	// aroundCreate wraps each creation of a pod.
	aroundCreate func(create func() error) error
}

var appKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "App"}

func newApp() *unstructured.Unstructured {
	app := &unstructured.Unstructured{}
	app.SetGroupVersionKind(appKind)
	return app
}

func specOf(app *unstructured.Unstructured, field string) string {
	value, _, _ := unstructured.NestedString(app.Object, "spec", field)
	return value
}

func (t toy) on(mgr ctrl.Manager) *toy {
	t.Client, t.live = mgr.GetClient(), mgr.GetAPIReader()
	return &t
}

func (t toy) setup(mgr ctrl.Manager) error { return watchApps(mgr, t.on(mgr)) }

func watchApps(mgr ctrl.Manager, r reconcile.Reconciler) error {
	return ctrl.NewControllerManagedBy(mgr).For(newApp()).Owns(&corev1.Pod{}).Complete(r)
}

func (t *toy) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	app := newApp()
	if err := t.live.Get(ctx, request.NamespacedName, app); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var list corev1.PodList
	if err := t.live.List(ctx, &list, client.MatchingLabels{"app": app.GetName()}); err != nil {
		return ctrl.Result{}, err
	}
	pods, want := list.Items, t.pod(ctx, app)
	replicas, _, _ := unstructured.NestedInt64(app.Object, "spec", "replicas")
	switch {
	case slices.ContainsFunc(pods, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil }):
		return ctrl.Result{}, nil
	case len(pods) > int(replicas):
		return ctrl.Result{}, t.Delete(ctx, &pods[len(pods)-1])
	case len(pods) < int(replicas):
		return ctrl.Result{}, t.create(ctx, want, pods, int(replicas))
	}
	return ctrl.Result{}, t.roll(ctx, want, pods)
}

func (t *toy) pod(ctx context.Context, app *unstructured.Unstructured) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: app.GetName() + "-", Namespace: app.GetNamespace(), Labels: map[string]string{"app": app.GetName()},
			Annotations: map[string]string{}, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(app, appKind)},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: specOf(app, "image")}}},
	}
	if t.shape != nil {
		t.shape(ctx, t, app, pod)
	}
	pod.Labels["hash"] = fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, t.salt, pod.Spec.String(), pod.Annotations)))
	if t.stamp != nil {
		t.stamp(ctx, t, app, pod)
	}
	return pod
}

func (t *toy) create(ctx context.Context, want *corev1.Pod, pods []corev1.Pod, replicas int) error {
	errs := make([]error, replicas)
	var all sync.WaitGroup
	for i := range replicas {
		pod := want.DeepCopy()
		if !t.generateNames {
			pod.Name = fmt.Sprint(pod.GenerateName, i)
		}
		if t.generateNames && i < len(pods) || slices.ContainsFunc(pods, func(p corev1.Pod) bool { return p.Name == pod.Name }) {
			continue
		}
		all.Go(func() {
			if create := func() error { return t.Create(ctx, pod) }; t.aroundCreate != nil {
				errs[i] = t.aroundCreate(create)
			} else {
				errs[i] = create()
			}
		})
		if !t.fanOut {
			all.Wait()
		}
		if t.single {
			break
		}
	}
	all.Wait()
	return errors.Join(errs...)
}

func (t *toy) roll(ctx context.Context, want *corev1.Pod, pods []corev1.Pod) error {
	unready := func(p corev1.Pod) bool {
		return !slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
	}
	for _, pod := range pods {
		if pod.Labels["hash"] == want.Labels["hash"] || !unready(pod) && slices.ContainsFunc(pods, unready) {
			continue
		}
		if err := t.Delete(ctx, &pod); err != nil || !t.allAtOnce {
			return err
		}
	}
	return nil
}

// releases names its arguments v1, v2 and so on.
func releases(setups ...func(ctrl.Manager) error) (options sim.Options) {
	for i, setup := range setups {
		options.Releases = append(options.Releases, &sim.Release{Name: fmt.Sprint("v", i+1), Install: []string{"testdata/crd.yaml"}, Setup: setup})
	}
	return options
}

func run(t *testing.T, s *sim.Scenario, options sim.Options) *sim.Result {
	t.Helper()
	result, err := sim.Run(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// story returns a scenario that installs v1 and an App, then takes more steps.
func story(t *testing.T, steps string) *sim.Scenario {
	t.Helper()
	return parse(t, `
- release: v1
- apply: {apiVersion: example.com/v1, kind: App, metadata: {name: demo}, spec: {replicas: 3, image: "app:1"}}`+steps)
}

func parse(t *testing.T, steps string) *sim.Scenario {
	t.Helper()
	s, err := sim.Parse("story.yaml", []byte("version: 1\nsteps:"+strings.ReplaceAll(steps, "\t", "")))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantOutcome(t *testing.T, result *sim.Result, verdict sim.Verdict, texts ...string) {
	t.Helper()
	if result.Verdict != verdict || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(result.String(), text) }) {
		t.Fatalf("want %s and %q, got:\n%s", verdict, texts, result)
	}
}
