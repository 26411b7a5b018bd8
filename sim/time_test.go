package sim_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/rollcheck/rollcheck/sim"
)

// putsOff lets each edit of an App but the first lie for a while.
func putsOff(d time.Duration) setup {
	return func(mgr ctrl.Manager) error {
		operator, noticed := toy{}.on(mgr), map[int64]time.Time{1: {}}
		return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			app := newApp()
			if err := operator.live.Get(ctx, request.NamespacedName, app); err != nil {
				return ctrl.Result{}, err
			}
			if _, seen := noticed[app.GetGeneration()]; !seen {
				noticed[app.GetGeneration()] = time.Now()
			}
			if waited := time.Since(noticed[app.GetGeneration()]); waited < d {
				return ctrl.Result{RequeueAfter: d - waited}, nil
			}
			return operator.Reconcile(ctx, request)
		}))
	}
}

func TestALongRequeueIsWaitedFor(t *testing.T) {
	edit := story(t, `
- patch: {object: App/demo, merge: {spec: {image: "app:2"}}}`)
	for _, d := range []time.Duration{21 * time.Minute, 6 * time.Hour} {
		wantOutcome(t, run(t, edit, releases(putsOff(d))), sim.Passed, "3 disruptions")
	}
	wantOutcome(t, run(t, edit, releases(putsOff(48*time.Hour))), sim.Findings, "missed-rollout")
}

// turnsAfter hashes pods anew once it has run for a while. It finds that out only if it is
// woken, which it asks for or leaves to a resync.
func turnsAfter(d time.Duration, asksToBeWoken bool) setup {
	return func(mgr ctrl.Manager) error {
		operator, started := toy{}.on(mgr), time.Now()
		return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			left := d - time.Since(started)
			if left <= 0 {
				operator.salt = "turned"
			}
			result, err := operator.Reconcile(ctx, request)
			if asksToBeWoken && err == nil {
				result.RequeueAfter = max(left, 0)
			}
			return result, err
		}))
	}
}

func TestAnUpgradeWatchesForADay(t *testing.T) {
	samples := fstest.MapFS{"app.yaml": {Data: []byte(`{apiVersion: example.com/v1, kind: App, metadata: {name: demo}, spec: {replicas: 3, image: "app:1"}}`)}}
	for _, c := range []struct {
		after, watch  time.Duration
		asksToBeWoken bool
		when          string
	}{
		{after: 10 * time.Second, asksToBeWoken: true, when: "10s"},
		{after: 30 * time.Minute, asksToBeWoken: true, when: "30m0s"},
		{after: 11 * time.Hour, asksToBeWoken: true, when: "11h0m0s"},
		{after: 11 * time.Hour, when: "20h0m0s"},
		{after: 11 * time.Hour, watch: time.Hour},
		{after: 72 * time.Hour, watch: 96 * time.Hour, asksToBeWoken: true, when: "72h0m0s"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			options := releases(toy{}.setup, turnsAfter(c.after, c.asksToBeWoken))
			stories, err := sim.Upgrade{FS: samples, Samples: []string{"app.yaml"}, NoRollback: true, Watch: c.watch}.Scenarios(t.Context(), options)
			if err != nil {
				t.Fatal(err)
			}
			if result := run(t, stories[0], options); c.when == "" {
				wantOutcome(t, result, sim.Passed)
			} else {
				wantOutcome(t, result, sim.Findings, "spurious-rollout", "when    "+c.when+" later")
			}
		})
	}
}

// renews writes to each App's pods every so often, as if they had a token.
func renews(period time.Duration) setup {
	return func(mgr ctrl.Manager) error {
		renewed := map[string]time.Time{}
		return around(func(ctx context.Context, operator *toy, request ctrl.Request) ctrl.Result {
			if time.Since(renewed[request.Name]) >= period {
				renewed[request.Name] = time.Now()
				pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name + "-0"}}
				stamp := fmt.Appendf(nil, `{"metadata":{"finalizers":["example.com/until-%d"]}}`, time.Now().Unix())
				_ = operator.Patch(ctx, pod, client.RawPatch(types.MergePatchType, stamp)) // At first there is no pod.
			}
			return ctrl.Result{RequeueAfter: period - time.Since(renewed[request.Name])}
		})(mgr)
	}
}

func TestTimersThatAreOutOfStepAreNoChurn(t *testing.T) {
	two := story(t, `
  settle: false
- advance: 15m
  settle: false
- apply: {apiVersion: example.com/v1, kind: App, metadata: {name: other}, spec: {replicas: 3, image: "app:1"}}`)
	wantOutcome(t, run(t, two, releases(renews(30*time.Minute))), sim.Passed)
	wantOutcome(t, run(t, two, releases(renews(15*time.Minute))), sim.Findings, "writes never stop")
}

func TestAThrottledRequestIsTriedAgainWhenTheServerSays(t *testing.T) {
	var took time.Duration
	timed := toy{aroundCreate: func(create func() error) error {
		began := time.Now()
		defer func() { took = max(took, time.Since(began)) }()
		return create()
	}}
	wantOutcome(t, run(t, story(t, `
- fail: {verb: create, resource: pods, as: throttled, times: 3}
  settle: false
- patch: {object: App/demo, merge: {spec: {replicas: 4}}}`), releases(timed.setup)), sim.Passed, "3 faults")
	if took.Round(time.Second) != 3*time.Second {
		t.Errorf("the request took %v", took)
	}
}

func TestWritesThatEndWithALateWatchAreNoChurn(t *testing.T) {
	// It gives each App a ConfigMap, which the garbage collector deletes once the App is gone.
	keepsSettings := func(forgets bool) setup {
		return func(mgr ctrl.Manager) error {
			app := newApp()
			keep := reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
				if err := mgr.GetCache().Get(ctx, request.NamespacedName, app); err != nil && forgets {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				return ctrl.Result{}, client.IgnoreAlreadyExists(mgr.GetClient().Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
					Namespace: request.Namespace, Name: request.Name, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(app, appKind)},
				}}))
			})
			return errors.Join(toy{}.setup(mgr), ctrl.NewControllerManagedBy(mgr).Named("settings").For(newApp()).Owns(&corev1.ConfigMap{}).Complete(keep))
		}
	}
	deletion := story(t, "\n- delay: {watch: apps, by: 5s}\n- delete: App/demo")
	wantOutcome(t, run(t, deletion, releases(keepsSettings(true))), sim.Passed, "")
	wantOutcome(t, run(t, deletion, releases(keepsSettings(false))), sim.Findings, "writes never stop")
}
