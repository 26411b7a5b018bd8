package sim_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/rollcheck/rollcheck/sim"
)

type setup = func(ctrl.Manager) error

// around runs a habit before each reconcile of a correct toy.
func around(habit func(context.Context, *toy, ctrl.Request) ctrl.Result) setup {
	return func(mgr ctrl.Manager) error {
		t := toy{}.on(mgr)
		return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			result := habit(ctx, t, request)
			if _, err := t.Reconcile(ctx, request); err != nil {
				return ctrl.Result{}, err
			}
			return result, nil
		}))
	}
}

func before(habit func()) setup {
	return around(func(context.Context, *toy, ctrl.Request) ctrl.Result { habit(); return ctrl.Result{} })
}

func requeues(after time.Duration) setup {
	return around(func(context.Context, *toy, ctrl.Request) ctrl.Result { return ctrl.Result{RequeueAfter: after} })
}

// sharesMutex has two controllers and a predicate take one mutex, which is held
// across API calls and a habit.
func sharesMutex(mu *sync.Mutex, habit func(context.Context, *toy)) setup {
	return func(mgr ctrl.Manager) error {
		t := toy{}.on(mgr)
		locked := reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			mu.Lock()
			defer mu.Unlock()
			if habit != nil {
				habit(ctx, t)
			}
			return t.Reconcile(ctx, request)
		})
		filter := predicate.NewPredicateFuncs(func(client.Object) bool {
			if habit == nil {
				mu.Lock()
				defer mu.Unlock()
			}
			return true
		})
		return errors.Join(watchApps(mgr, locked),
			ctrl.NewControllerManagedBy(mgr).Named("second").For(newApp()).Owns(&corev1.Pod{}).WithEventFilter(filter).Complete(locked))
	}
}

func fansOutUnderMutex(mgr ctrl.Manager) error {
	var mu sync.Mutex
	return toy{fanOut: true, aroundCreate: func(create func() error) error {
		mu.Lock()
		defer mu.Unlock()
		return create()
	}}.setup(mgr)
}

func ownRequestType(mgr ctrl.Manager) error {
	t := toy{}.on(mgr)
	toDemo := handler.TypedEnqueueRequestsFromMapFunc(func(context.Context, client.Object) []string { return []string{"demo"} })
	return builder.TypedControllerManagedBy[string](mgr).Named("own").
		WatchesRawSource(source.TypedKind[client.Object](mgr.GetCache(), newApp(), toDemo)).
		WatchesRawSource(source.TypedKind[client.Object](mgr.GetCache(), &corev1.Pod{}, toDemo)).
		Complete(reconcile.TypedFunc[string](func(ctx context.Context, name string) (ctrl.Result, error) {
			return t.Reconcile(ctx, ctrl.Request{NamespacedName: types.NamespacedName{Namespace: "default", Name: name}})
		}))
}

func inBackground(work func(context.Context, ctrl.Manager) error) setup {
	return func(mgr ctrl.Manager) error {
		return errors.Join(toy{}.setup(mgr), mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return work(ctx, mgr) })))
	}
}

func TestHabitsThatMustWork(t *testing.T) {
	var global sync.Mutex
	var beats atomic.Int64
	for name, habit := range map[string]setup{
		"holds a mutex across API calls": sharesMutex(&global, nil),
		"sleeps holding a mutex":         sharesMutex(new(sync.Mutex), func(context.Context, *toy) { time.Sleep(time.Second) }),
		"starts an informer holding a mutex": sharesMutex(new(sync.Mutex), func(ctx context.Context, t *toy) {
			_ = t.List(ctx, &corev1.ServiceList{})
		}),
		"fans out":               toy{fanOut: true}.setup,
		"fans out under a mutex": fansOutUnderMutex,
		"sleeps":                 before(func() { time.Sleep(5 * time.Second) }),
		"sleeps for long":        before(func() { time.Sleep(45 * time.Minute) }),
		"requeues for ever":      requeues(10 * time.Second),
		"requeues at once":       requeues(time.Nanosecond),
		"writes a heartbeat that wakes itself": around(func(ctx context.Context, t *toy, r ctrl.Request) ctrl.Result {
			app := newApp()
			app.SetNamespace(r.Namespace)
			app.SetName(r.Name)
			_ = t.Status().Patch(ctx, app, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status":{"beat":%d}}`, beats.Add(1))))
			return ctrl.Result{}
		}),
		"leaks goroutines": before(func() {
			go func() { select {} }()
			go func() {
				for range time.Tick(time.Minute) {
					continue
				}
			}()
		}),
		"polls without pause, and never stops": inBackground(func(_ context.Context, mgr ctrl.Manager) error {
			for {
				_ = mgr.GetAPIReader().List(context.Background(), &corev1.ServiceList{})
			}
		}),
		"has its own request type": ownRequestType,
		"has many workers": func(mgr ctrl.Manager) error {
			return ctrl.NewControllerManagedBy(mgr).For(newApp()).Owns(&corev1.Pod{}).
				WithOptions(controller.Options{MaxConcurrentReconciles: 4}).Complete(toy{}.on(mgr))
		},
	} {
		t.Run(name, func(t *testing.T) { sim.Test(t, "testdata/app.yaml", 2, releases(habit)) })
	}
}

func TestHabitsThatMustEndWithAMessage(t *testing.T) {
	nothing := reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) { return ctrl.Result{}, nil })
	idle := func(mgr ctrl.Manager) error { return watchApps(mgr, nothing) }
	outside := make(chan struct{})
	for name, c := range map[string]struct {
		setups  []setup
		verdict sim.Verdict
		text    string
	}{
		"does nothing":             {[]setup{idle, idle}, sim.Inconclusive, "no pod was created"},
		"does nothing once new":    {[]setup{toy{}.setup, idle}, sim.Findings, "stranded: an object that the last release ran gets no pods"},
		"has no controller":        {[]setup{toy{}.setup, func(ctrl.Manager) error { return nil }}, sim.Findings, "stranded"},
		"fails in Setup":           {[]setup{func(ctrl.Manager) error { return errors.New("no licence") }, idle}, sim.Inconclusive, "does not start: in Setup: no licence"},
		"panics in Setup":          {[]setup{func(ctrl.Manager) error { panic("boom") }, idle}, sim.Findings, "crash: operator v1 panicked: boom"},
		"panics in Reconcile":      {[]setup{toy{}.setup, before(func() { panic("boom") })}, sim.Findings, "(habits_test.go:"},
		"never ends its reconcile": {[]setup{toy{}.setup, before(func() { select {} })}, sim.Findings, "a reconcile did not return"},
		"waits on the outside":     {[]setup{before(func() { <-outside }), idle}, sim.Inconclusive, "outside the simulation"},
		"deadlocks": {[]setup{before(func() {
			var mu sync.Mutex
			for {
				mu.Lock()
			}
		}), idle}, sim.Inconclusive, "waits for a mutex"},
		"panics in a predicate": {[]setup{toy{}.setup, func(mgr ctrl.Manager) error {
			return ctrl.NewControllerManagedBy(mgr).For(newApp()).Owns(&corev1.Pod{}).
				WithEventFilter(predicate.Funcs{DeleteFunc: func(event.DeleteEvent) bool { panic("boom") }}).Complete(toy{}.on(mgr))
		}}, sim.Findings, "crash: operator v2 panicked: boom"},
		"keeps exiting": {[]setup{toy{}.setup, inBackground(func(context.Context, ctrl.Manager) error {
			time.Sleep(time.Minute)
			return errors.New("lost the database")
		})}, sim.Findings, "keeps exiting: lost the database"},
		"writes for ever": {[]setup{toy{}.setup, around(func(ctx context.Context, t *toy, _ ctrl.Request) ctrl.Result {
			o := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}
			o.SetNamespace("default")
			o.SetGenerateName("litter-")
			_ = t.Create(ctx, o)
			return ctrl.Result{RequeueAfter: time.Minute}
		})}, sim.Findings, "writes never stop"},
	} {
		t.Run(name, func(t *testing.T) {
			steps := "\n- release: v2"
			if name == "panics in a predicate" {
				steps += "\n- kill: demo-0"
			}
			options := releases(c.setups...)
			if name == "waits on the outside" || name == "deadlocks" {
				options.Patience = 2 * time.Second
			}
			wantOutcome(t, run(t, story(t, steps), options), c.verdict, c.text)
		})
	}
}
