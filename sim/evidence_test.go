package sim_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/rollcheck/rollcheck/sim"
)

// exceptDemo is a toy that answers every reconcile of the App demo with an error, or with
// nil. It handles any other.
func exceptDemo(err error) setup {
	return func(mgr ctrl.Manager) error {
		operator := toy{}.on(mgr)
		return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			if request.Name == "demo" {
				return ctrl.Result{}, err
			}
			return operator.Reconcile(ctx, request)
		}))
	}
}

// onlyItsOwn is a toy that ignores the Apps that it did not see being made.
func onlyItsOwn(mgr ctrl.Manager) error {
	operator, own := toy{}.on(mgr), map[string]bool{}
	return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		var pods corev1.PodList
		if err := operator.live.List(ctx, &pods, client.MatchingLabels{"app": request.Name}); err != nil {
			return ctrl.Result{}, err
		}
		own[request.Name] = own[request.Name] || len(pods.Items) == 0
		if !own[request.Name] {
			return ctrl.Result{}, nil
		}
		return operator.Reconcile(ctx, request)
	}))
}

func TestAFreshCopyProvesNothingOfAStoredObject(t *testing.T) {
	state := saved(t, appSample, toy{}, false)
	for want, operator := range map[string]setup{"left failing on it": exceptDemo(errors.New("no licence")), "did not act on it": exceptDemo(nil)} {
		result := runUpgrade(t, sim.Upgrade{State: "in.yaml"}, state, releases(operator))
		wantOutcome(t, result, sim.Inconclusive, "App shop/demo    not tested", want, "to test it: ")
	}
}

func TestAReleaseThatIgnoresOlderObjects(t *testing.T) {
	options := releases(toy{}.setup, onlyItsOwn, toy{}.setup)
	wantOutcome(t, run(t, story(t, upgrade), options), sim.Inconclusive, "App default/demo was not tested under v2")
	// v2 is gone by the end, so it is probed in a run of its own.
	wantOutcome(t, run(t, story(t, upgrade+"\n- release: v3"), options), sim.Inconclusive, "not tested under v2", "proof: v3 carried out an edit")
	options.Releases = options.Releases[:2]
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, appSample, options), sim.Findings, "stranded: the release does not act on an object from before it")
}

func TestProbingIsNoPartOfTheRun(t *testing.T) {
	// This toy restarts its pods when it is scaled, which the scenario never does.
	result := run(t, story(t, upgrade), releases(toy{shape: worldSize}.setup, toy{shape: worldSize}.setup))
	wantOutcome(t, result, sim.Passed, "3 pods, 0 disruptions", "proof: v2 carried out an edit of App default/demo")
}

// Like a database whose first pod never answers, this toy goes no further.
func TestAnObjectStalledAtItsFirstPodIsNotTested(t *testing.T) {
	stalls := func(mgr ctrl.Manager) error {
		operator := toy{single: true}.on(mgr)
		return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			if operator.live.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: request.Name + "-0"}, &corev1.Pod{}) == nil {
				return ctrl.Result{}, nil
			}
			return operator.Reconcile(ctx, request)
		}))
	}
	const why = "it has 1 of the 3 pods that .spec.replicas asks for"
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, appSample, releases(stalls, stalls)), sim.Inconclusive, "not tested under v1 or v2: "+why)
	wantOutcome(t, run(t, story(t, ""), releases(stalls)), sim.Inconclusive, why)
}

func TestPendingPodsDoNotMakeAnUpgradeOfJobsPass(t *testing.T) {
	const pending = `---
{apiVersion: v1, kind: Pod, metadata: {name: waits}, spec: {schedulingGates: [{name: later}], containers: [{name: app, image: app}]}}`
	sample := strings.Replace(appSample, "replicas: 3, ", "", 1) + pending
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, sample, releases(runsJobs("-a"), runsJobs("-b"))), sim.Findings, "1 of 1")
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, sample, releases(runsJobs("-a"), runsJobs("-a"))), sim.Inconclusive, "Pod default/waits was not tested")
}

// guarded returns v1, and a v2 whose webhook rejects some requests.
func guarded(rejects func(admission.Request) bool) sim.Options {
	options := releases(toy{}.setup, func(mgr ctrl.Manager) error {
		mgr.GetWebhookServer().Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, r admission.Request) admission.Response {
			return admission.ValidationResponse(!rejects(r), "spec.network is immutable")
		})})
		return toy{}.setup(mgr)
	})
	options.Releases[1].Install = append(options.Releases[1].Install, "testdata/webhook.yaml")
	return options
}

func TestAWebhookThatLocksOlderObjectsStrandsThem(t *testing.T) {
	locks := guarded(func(r admission.Request) bool { return r.Operation == admissionv1.Update && r.Name == "demo" })
	const unwritable = "stranded: an object from before the release can no longer be written"
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, appSample, locks), sim.Findings, unwritable, "spec.network is immutable")
	wantOutcome(t, run(t, story(t, upgrade), locks), sim.Findings, unwritable)
	wantOutcome(t, run(t, story(t, upgrade+newImage), locks), sim.Findings, unwritable)

	refusesNew := guarded(func(r admission.Request) bool { return r.Operation == admissionv1.Create })
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, appSample, refusesNew), sim.Findings, "stranded: an object that the last release ran can no longer be created")

	// To turn down one edit is a webhook's job.
	refusesEdit := guarded(func(r admission.Request) bool { return strings.Contains(string(r.Object.Raw), "app:2") })
	wantOutcome(t, run(t, story(t, upgrade+newImage), refusesEdit), sim.Inconclusive, "could not patch App/demo")
}

func TestWhatTheOldReleaseDoesToItselfIsANote(t *testing.T) {
	restartsOnScale := toy{shape: worldSize}.setup
	result := runUpgrade(t, sim.Upgrade{}, appSample, releases(restartsOnScale, restartsOnScale))
	wantOutcome(t, result, sim.Passed, "note: v1 does this without any upgrade", "after step 7, scale up")
	if restarts(result) != "[[0] [0] [0 0]]" {
		t.Error(result)
	}

	// Here only the new release has the habit, though both make the same pods.
	hashesCount := toy{shape: func(_ context.Context, _ *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
		if n, _, _ := unstructured.NestedInt64(app.Object, "spec", "replicas"); n != 3 {
			pod.Annotations["checksum"] = fmt.Sprint(n)
		}
	}}
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, appSample, releases(toy{}.setup, hashesCount.setup)), sim.Findings, "after   step 7, scale up")

	// An operator that restarts its pods whenever it starts hides what its upgrade does.
	starts := 0
	forgetful := func(mgr ctrl.Manager) error {
		starts++
		return toy{salt: fmt.Sprint(starts)}.setup(mgr)
	}
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, appSample, releases(forgetful, forgetful)), sim.Inconclusive, "restarts these pods whenever it is restarted itself")
}

// statefulSets is an operator that gives each App a StatefulSet of spec.size pods, and
// makes it an owner of one Service that all share.
func statefulSets(shape func(app *unstructured.Unstructured, pod *corev1.PodTemplateSpec)) setup {
	return func(mgr ctrl.Manager) error {
		c := mgr.GetClient()
		return ctrl.NewControllerManagedBy(mgr).For(newApp()).Owns(&appsv1.StatefulSet{}).Complete(reconcile.Func(
			func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
				app := newApp()
				if err := c.Get(ctx, request.NamespacedName, app); err != nil {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: "operated"}}
				_, shared := controllerutil.CreateOrUpdate(ctx, c, service, func() error {
					service.Spec.ClusterIP = corev1.ClusterIPNone
					return controllerutil.SetOwnerReference(app, service, mgr.GetScheme())
				})
				set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name}}
				_, err := controllerutil.CreateOrUpdate(ctx, c, set, func() error {
					size, _, _ := unstructured.NestedInt64(app.Object, "spec", "size")
					labels := map[string]string{"app": request.Name}
					set.Spec.Replicas, set.Spec.Selector = new(int32(size)), &metav1.LabelSelector{MatchLabels: labels}
					set.Spec.Template = corev1.PodTemplateSpec{
						ObjectMeta: metav1.ObjectMeta{Labels: labels},
						Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1"}}},
					}
					shape(app, &set.Spec.Template)
					return controllerutil.SetControllerReference(app, set, mgr.GetScheme())
				})
				return ctrl.Result{}, errors.Join(shared, err)
			}))
	}
}

func plainPods(*unstructured.Unstructured, *corev1.PodTemplateSpec) {}

const sized = "\n- release: v1\n- apply: {apiVersion: example.com/v1, kind: App, metadata: {name: demo}, spec: {size: 2}}"

func TestOwnersOfOneServiceAreNoBystanders(t *testing.T) {
	second := "\n- apply: {apiVersion: example.com/v1, kind: App, metadata: {name: other}, spec: {size: 1}}"
	wantOutcome(t, run(t, parse(t, sized+second), releases(statefulSets(plainPods))), sim.Passed)
}

func TestACountIsFoundWhateverItsName(t *testing.T) {
	listsPeers := statefulSets(func(app *unstructured.Unstructured, pod *corev1.PodTemplateSpec) {
		size, _, _ := unstructured.NestedInt64(app.Object, "spec", "size")
		for i := range size {
			pod.Spec.Containers[0].Args = append(pod.Spec.Containers[0].Args, fmt.Sprint("--peer=", i))
		}
	})
	result := run(t, parse(t, sized+"\n- patch: {object: App/demo, merge: {spec: {size: 3}}}"), releases(listsPeers))
	wantOutcome(t, result, sim.Findings, "diff    .spec.containers[app].args[2]: (unset) → --peer=2")
}

func TestAFindingShowsTheOperatorsWriteAndWhatCameAlong(t *testing.T) {
	hashed := func(hash string) setup {
		return statefulSets(func(_ *unstructured.Unstructured, pod *corev1.PodTemplateSpec) {
			pod.Annotations = map[string]string{"checksum": hash}
		})
	}
	// Every new pod gains the sidecar, which restarts nothing by itself.
	steps := sized + "\n- inject: {sidecar: {name: mesh, image: proxy}}" + upgrade
	result := run(t, parse(t, steps), releases(hashed("aaaa"), hashed("bbbb")))
	wantOnly(t, result, sim.SpuriousRollout, "only a hash changed")
	wantOutcome(t, result, sim.Findings,
		"write   update StatefulSet default/demo, by operator v2",
		"  .spec.template.metadata.annotations.checksum: aaaa → bbbb",
		"then    delete Pod default/demo-1, by statefulset-controller",
		"diff    .metadata.annotations.checksum: aaaa → bbbb",
		"along   .spec.containers[mesh].image: (unset) → proxy")
}

func TestWhatMovedIsShownBesideADiff(t *testing.T) {
	copiesTeam := env(func(app *unstructured.Unstructured) string { return app.GetLabels()["team"] })
	result := run(t, story(t, upgrade+unsettled+newLabel), releases(toy{}.setup, toy{stamp: copiesTeam, salt: "new"}.setup))
	wantOutcome(t, result, sim.Passed) // The label changes the pods, so it is a cause.

	result = run(t, story(t, newLabel+unsettled+upgrade), releases(toy{}.setup, toy{shape: greeting}.setup))
	wantOutcome(t, result, sim.Findings, "they really changed", "moved   App default/demo", ".metadata.labels.team: (unset) → search")
}

func TestLongValuesAreShownWhereTheyDiffer(t *testing.T) {
	start := strings.Repeat("the same ", 40)
	got := sim.Change{Path: ".x", Old: new(start + "old" + start), New: new(start + "new" + start)}.String()
	if !strings.Contains(got, "same old") || !strings.Contains(got, "same new") || len(got) > 300 {
		t.Error(got)
	}
}

func TestADumpIsAsGoodASampleAsItsManifest(t *testing.T) {
	options := releases(toy{}.setup, toy{salt: "new"}.setup)
	clean, dumped := runUpgrade(t, sim.Upgrade{}, appSample, options), runUpgrade(t, sim.Upgrade{}, saved(t, appSample, toy{}, false), options)
	if clean.String() != dumped.String() {
		t.Errorf("the manifest gives\n%s\nand the dump\n%s", clean, dumped)
	}
}

func TestAResultNamesItsPrograms(t *testing.T) {
	options := releases(toy{}.setup, toy{}.setup)
	options.Releases[1].Description = "the toy"
	text, err := json.Marshal(run(t, story(t, upgrade), options))
	for _, want := range []string{`"release":"v1","runs":"github.com/rollcheck/rollcheck/sim_test.toy.setup`, `"runs":"the toy, in process","digest":"`, `"watched":"20m`} {
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("want %s in %s, %v", want, text, err)
		}
	}
}
