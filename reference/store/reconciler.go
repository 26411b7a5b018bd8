package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type reconciler struct {
	client.Client
	// live reads past the cache. Whatever decides a restart is read with it.
	live   client.Reader
	config *rest.Config
	settings
	// proxy is a setting for all gateways, and is nil until it has been loaded.
	proxy atomic.Pointer[string]
	// synced is when each Store last had its periodic sync in this process.
	synced map[types.UID]time.Time
	// noticed is when each edit was first seen.
	noticed map[edit]time.Time
}

// loadProxy reads the operator's own ConfigMap, once.
func (r *reconciler) loadProxy(ctx context.Context) {
	for ctx.Err() == nil {
		var config corev1.ConfigMap
		err := r.live.Get(ctx, client.ObjectKey{Namespace: "store-system", Name: "settings"}, &config)
		if client.IgnoreNotFound(err) == nil {
			r.proxy.Store(new(config.Data["proxy"]))
			return
		}
		time.Sleep(500 * time.Millisecond)
	}
}

// pass is one reconcile of one Store.
type pass struct {
	*reconciler
	store *unstructured.Unstructured
	spec  storeSpec
	// first is set if this process has not synced the Store yet, and due if its periodic
	// sync has come round.
	first, due bool
	// reconfigured is set if this pass has stored new settings.
	reconfigured bool
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	p := &pass{reconciler: r, store: newStore()}
	if err := r.live.Get(ctx, request.NamespacedName, p.store); err != nil || p.store.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	spec, _, _ := unstructured.NestedMap(p.store.Object, "spec")
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(spec, &p.spec); err != nil {
		return ctrl.Result{}, err
	}
	// A gateway built without the setting would be restarted once it is known.
	if r.proxy.Load() == nil {
		return ctrl.Result{RequeueAfter: 200 * time.Millisecond}, nil
	}
	if wait := r.deferral(p.store); wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	if r.flaw == slowReconcile {
		time.Sleep(2 * time.Second)
	}
	if r.flaw == rejectsLarge && p.spec.Config["cache"] == "large" {
		return ctrl.Result{}, errors.New("a large cache needs a licence")
	}

	lastSync, seen := r.synced[p.store.GetUID()]
	p.first, p.due = !seen, seen && time.Since(lastSync) >= r.syncPeriod
	if err := p.database(ctx); err != nil {
		return ctrl.Result{}, err
	}
	if err := p.gateway(ctx); err != nil {
		return ctrl.Result{}, err
	}
	if p.first || p.due {
		lastSync = time.Now()
		r.synced[p.store.GetUID()] = lastSync
	}
	return ctrl.Result{RequeueAfter: max(time.Millisecond, r.syncPeriod-time.Since(lastSync))}, nil
}

// edit is one generation of one Store.
type edit struct {
	store      types.UID
	generation int64
}

// deferral returns how much longer a Store's last edit is to lie.
func (r *reconciler) deferral(store client.Object) time.Duration {
	if r.style != deferring {
		return 0
	}
	last := edit{store.GetUID(), store.GetGeneration()}
	if r.noticed[last].IsZero() {
		r.noticed[last] = time.Now()
	}
	return time.Second - time.Since(r.noticed[last])
}

// named returns the metadata of one of the Store's objects.
func (p *pass) named(suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: p.store.GetNamespace(), Name: p.store.GetName() + "-" + suffix}
}

func (p *pass) labels(part string) map[string]string {
	return map[string]string{storeLabel: p.store.GetName(), partLabel: part}
}

// ensure reads an object, lets mutate change it, and writes it if that made a difference.
func (p *pass) ensure(ctx context.Context, o client.Object, mutate func()) error {
	err := p.live.Get(ctx, client.ObjectKeyFromObject(o), o)
	if apierrors.IsNotFound(err) {
		mutate()
		if err := ctrl.SetControllerReference(p.store, o, p.Scheme()); err != nil {
			return err
		}
		return p.Create(ctx, o)
	}
	if err != nil {
		return err
	}
	if !metav1.IsControlledBy(o, p.store) {
		return fmt.Errorf("%s is left from an earlier Store; waiting for it to go", o.GetName())
	}
	before := digest(o)
	mutate()
	if digest(o) == before {
		return nil
	}
	return p.Update(ctx, o)
}

func digest(values ...any) string {
	text, _ := json.Marshal(values) // They are all plain data.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}
