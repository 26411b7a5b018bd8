// Command store is a small database operator, and rollcheck's second test subject. It is
// unlike the reference operator in the ways that matter to the checks: it runs as a
// command, makes several workloads, rolls OnDelete StatefulSets itself, and has Services,
// claims and a generated Secret.
//
// A Store has a StatefulSet for each of its racks, and a Deployment for its gateway. The
// variables in settings.go choose among correct designs, or switch in one of flaws.go.
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	ctrl.SetLogger(zap.New())
	if err := run(ctrl.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	settings, err := readSettings()
	if err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(config, ctrl.Options{Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	r := &reconciler{
		Client: mgr.GetClient(), live: mgr.GetAPIReader(), config: config, settings: settings,
		synced: map[types.UID]time.Time{}, noticed: map[edit]time.Time{},
	}
	go r.loadProxy(ctx)

	watches := ctrl.NewControllerManagedBy(mgr).For(newStore()).
		Owns(&appsv1.StatefulSet{}).Owns(&appsv1.Deployment{}).Owns(&corev1.Service{}).Owns(&corev1.ConfigMap{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(storeByLabel)).
		Watches(&corev1.PersistentVolumeClaim{}, handler.EnqueueRequestsFromMapFunc(storeByLabel))
	if settings.style != polling {
		watches = watches.Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.storesBeside))
	}
	if err := watches.Complete(r); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// storeByLabel leads from a pod or a claim, which a StatefulSet made, to its Store.
func storeByLabel(_ context.Context, o client.Object) []ctrl.Request {
	name := o.GetLabels()[storeLabel]
	if name == "" {
		return nil
	}
	return []ctrl.Request{{NamespacedName: types.NamespacedName{Namespace: o.GetNamespace(), Name: name}}}
}

// storesBeside leads from a Secret to every Store that may use it. A handler cannot fail,
// so it keeps trying: giving up would lose the event.
func (r *reconciler) storesBeside(ctx context.Context, secret client.Object) (requests []ctrl.Request) {
	var stores unstructured.UnstructuredList
	stores.SetGroupVersionKind(storeKind)
	for ctx.Err() == nil && r.List(ctx, &stores, client.InNamespace(secret.GetNamespace())) != nil {
		time.Sleep(10 * time.Millisecond)
	}
	for _, store := range stores.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&store)})
	}
	return requests
}
