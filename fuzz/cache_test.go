package fuzz_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/rollcheck/rollcheck/fuzz"
	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/revision"
	"github.com/rollcheck/rollcheck/sim"
)

// cacheOperator is the commonest sort of operator, and unlike the reference one:
// it gives each Cache a ConfigMap and a StatefulSet, and leaves the rollout to
// Kubernetes.
type cacheOperator struct {
	client.Client
	live client.Reader
	// forgetsSettings leaves the settings' checksum out of the pod template.
	forgetsSettings bool
	// quorum is the fewest replicas that it does anything for.
	quorum int32
}

type cacheSpec struct {
	Replicas int32                  `json:"replicas"`
	Paused   bool                   `json:"paused"`
	Settings map[string]string      `json:"settings"`
	Template corev1.PodTemplateSpec `json:"template"`
}

func cacheOptions(operator cacheOperator) fuzz.Options {
	return fuzz.Options{Samples: []string{"testdata/cache/sample.yaml"}, Sim: sim.Options{
		Declarations: []sim.Declaration{{Kind: "Cache", Hold: ".spec.paused"}},
		Releases: []*sim.Release{{Name: "current", Install: []string{"testdata/cache/crd.yaml"}, Setup: func(mgr ctrl.Manager) error {
			r := operator
			r.Client, r.live = mgr.GetClient(), mgr.GetAPIReader()
			return ctrl.NewControllerManagedBy(mgr).For(newCache()).Owns(&appsv1.StatefulSet{}).Owns(&corev1.ConfigMap{}).Complete(r)
		}}},
	}}
}

var forgetsSettings = flag.Bool("forgets-settings", false, "give the StatefulSet operator a bug")

func FuzzStatefulSetOperator(f *testing.F) {
	if *forgetsSettings {
		fuzz.Target(f, forgetful)
	} else {
		fuzz.Target(f, cacheOptions(cacheOperator{}))
	}
}

func newCache() *unstructured.Unstructured {
	cache := &unstructured.Unstructured{}
	cache.SetGroupVersionKind(schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Cache"})
	return cache
}

func (r cacheOperator) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cache := newCache()
	if err := r.live.Get(ctx, request.NamespacedName, cache); err != nil || cache.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var spec cacheSpec
	content, _, _ := unstructured.NestedMap(cache.Object, "spec")
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(content, &spec); err != nil || spec.Replicas < r.quorum {
		return ctrl.Result{}, err
	}
	named := metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name}

	// The settings go first, so that no pod restarts into the old ones.
	settings := &corev1.ConfigMap{ObjectMeta: named}
	if _, err := controllerutil.CreateOrUpdate(ctx, r.Client, settings, func() error {
		settings.Data = spec.Settings
		return ctrl.SetControllerReference(cache, settings, r.Scheme())
	}); err != nil {
		return ctrl.Result{}, err
	}
	servers := &appsv1.StatefulSet{ObjectMeta: named}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, servers, func() error {
		r.shape(servers, spec)
		return ctrl.SetControllerReference(cache, servers, r.Scheme())
	})
	return ctrl.Result{}, err
}

func (r cacheOperator) shape(servers *appsv1.StatefulSet, spec cacheSpec) {
	selector := labels.Set{"example.com/cache": servers.Name}
	template := spec.Template
	template.Labels = labels.Merge(template.Labels, selector)
	for i := range template.Spec.Containers {
		from := corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: servers.Name}}}
		template.Spec.Containers[i].EnvFrom = append(template.Spec.Containers[i].EnvFrom, from)
	}
	if !r.forgetsSettings && len(spec.Settings) > 0 {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "example.com/settings-checksum", checksum(spec.Settings))
	}
	// The StatefulSet rolls if its template is so much as respelled, so that is
	// written in one spelling, and only when its meaning changes.
	template.Spec = *revision.MeaningOf([]v1alpha1.Role{{Template: template}})[0].Pod
	if sum := checksum(template); servers.Annotations["example.com/template"] != sum {
		metav1.SetMetaDataAnnotation(&servers.ObjectMeta, "example.com/template", sum)
		servers.Spec.Template = template
	}
	servers.Spec.Replicas, servers.Spec.Selector = &spec.Replicas, &metav1.LabelSelector{MatchLabels: selector}
	// With OrderedReady, correcting a bad image would not replace the broken pod.
	servers.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	strategy := appsv1.RollingUpdateStatefulSetStrategyType
	if spec.Paused {
		strategy = appsv1.OnDeleteStatefulSetStrategyType
	}
	if servers.Spec.UpdateStrategy.Type != strategy {
		servers.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: strategy}
	}
}

func checksum(value any) string {
	text, _ := json.Marshal(value) // They are all plain data.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}
