// Package controller reconciles KeyStores.
package controller

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	datav1 "example.com/keystore/api/v1"
)

const fieldOwner = client.FieldOwner("keystore-controller")

// KeyStoreReconciler gives each KeyStore a ConfigMap and a StatefulSet.
type KeyStoreReconciler struct {
	client.Client
}

// +kubebuilder:rbac:groups=data.example.com,resources=keystores,verbs=get;list;watch
// +kubebuilder:rbac:groups=data.example.com,resources=keystores/status,verbs=update
// +kubebuilder:rbac:groups=apps,resources=statefulsets,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;patch

// Reconcile applies both objects server-side, so that the fields which others
// set are never taken for drift.
func (r *KeyStoreReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var store datav1.KeyStore
	if err := r.Get(ctx, req.NamespacedName, &store); err != nil || store.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}

	// The settings go first, so that no pod restarts into the old ones.
	settings := corev1ac.ConfigMap(store.Name, store.Namespace).WithOwnerReferences(ownedBy(&store)).WithData(store.Spec.Settings)
	if err := r.Apply(ctx, settings, fieldOwner, client.ForceOwnership); err != nil {
		return ctrl.Result{}, fmt.Errorf("applying the ConfigMap: %w", err)
	}
	data, err := json.Marshal(settings.Data)
	if err != nil {
		return ctrl.Result{}, err
	}
	servers := statefulSetFor(&store, fmt.Sprintf("%x", sha256.Sum256(data)))
	if err := r.Apply(ctx, servers, fieldOwner, client.ForceOwnership); err != nil {
		return ctrl.Result{}, fmt.Errorf("applying the StatefulSet: %w", err)
	}

	var status datav1.KeyStoreStatus
	if servers.Status != nil {
		status.ReadyReplicas = ptr.Deref(servers.Status.ReadyReplicas, 0)
	}
	if status == store.Status {
		return ctrl.Result{}, nil
	}
	store.Status = status
	return ctrl.Result{}, r.Status().Update(ctx, &store)
}

func statefulSetFor(store *datav1.KeyStore, settingsChecksum string) *appsv1ac.StatefulSetApplyConfiguration {
	labels := map[string]string{"app.kubernetes.io/name": "keystore", "app.kubernetes.io/instance": store.Name}
	server := corev1ac.Container().WithName("server").WithImage(store.Spec.Image).
		WithEnvFrom(corev1ac.EnvFromSource().WithConfigMapRef(corev1ac.ConfigMapEnvSource().WithName(store.Name)))
	template := corev1ac.PodTemplateSpec().WithLabels(labels).
		// The environment is read at start, so new settings must change the template.
		WithAnnotations(map[string]string{"data.example.com/settings": settingsChecksum}).
		WithSpec(corev1ac.PodSpec().WithContainers(server))

	return appsv1ac.StatefulSet(store.Name, store.Namespace).WithOwnerReferences(ownedBy(store)).
		WithSpec(appsv1ac.StatefulSetSpec().
			WithReplicas(ptr.Deref(store.Spec.Replicas, 1)).
			// With OrderedReady, correcting a bad image would not replace the broken pod.
			WithPodManagementPolicy(appsv1.ParallelPodManagement).
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(template))
}

func ownedBy(store *datav1.KeyStore) *metav1ac.OwnerReferenceApplyConfiguration {
	return metav1ac.OwnerReference().WithAPIVersion(datav1.GroupVersion.String()).WithKind("KeyStore").
		WithName(store.Name).WithUID(store.UID).WithController(true)
}

// SetupWithManager starts the controller with mgr.
func (r *KeyStoreReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&datav1.KeyStore{}).
		Owns(&appsv1.StatefulSet{}).
		Owns(&corev1.ConfigMap{}).
		Complete(r)
}
