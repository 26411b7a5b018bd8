package sim_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/rollcheck/rollcheck/sim"
)

const (
	appSample    = "---\n{apiVersion: example.com/v1, kind: App, metadata: {name: demo, namespace: shop}, spec: {replicas: 3, image: 'app:1'}}\n"
	secretSample = `---
{apiVersion: v1, kind: Secret, metadata: {name: settings}, stringData: {password: swordfish}}
---
{apiVersion: example.com/v1, kind: App, metadata: {name: demo}, spec: {replicas: 3, image: 'app:1', secret: settings}}
`
)

func runUpgrade(t *testing.T, u sim.Upgrade, file string, options sim.Options) *sim.Result {
	t.Helper()
	u.FS = fstest.MapFS{"in.yaml": {Data: []byte(file)}}
	if u.State == "" {
		u.Samples = []string{"in.yaml"}
	}
	scenarios, err := u.Scenarios(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return run(t, scenarios[0], options)
}

func fromState(t *testing.T, state string, operator toy) *sim.Result {
	t.Helper()
	return runUpgrade(t, sim.Upgrade{State: "in.yaml"}, state, releases(operator.setup))
}

// restarts has, for each switch, the number of pods restarted for each object.
func restarts(result *sim.Result) string {
	var all [][]int
	for _, s := range result.Switches {
		var counts []int
		for _, o := range s.Objects {
			counts = append(counts, o.Restarted)
		}
		all = append(all, counts)
	}
	return fmt.Sprint(all)
}

func idle(mgr ctrl.Manager) error {
	return watchApps(mgr, reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) { return ctrl.Result{}, nil }))
}

// numbered gives each pod an index of its own, which its name does not show.
func numbered(ctx context.Context, t *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
	var pods corev1.PodList
	_ = t.live.List(ctx, &pods, client.MatchingLabels{"app": app.GetName()})
	pod.Labels["place"] = "number-" + strings.Repeat("i", len(pods.Items)+1)
}

func TestUpgrades(t *testing.T) {
	same, salted := toy{}.setup, toy{salt: "new"}.setup
	oneByOne := toy{generateNames: true, single: true, stamp: numbered}
	for name, c := range map[string]struct {
		setups     []func(ctrl.Manager) error
		noRollback bool
		verdict    sim.Verdict
		restarts   string
		says       string
	}{
		"nothing changes":  {[]func(ctrl.Manager) error{same, same}, false, sim.Passed, "[[0] [0] [0 0]]", "restart of v1"},
		"the hash changes": {[]func(ctrl.Manager) error{same, salted}, false, sim.Findings, "[[0] [3] [3 3]]", "only a hash changed"},
		"no rollback":      {[]func(ctrl.Manager) error{same, salted}, true, sim.Findings, "[[0] [3]]", "v1 → v2"},
		"a chain":          {[]func(ctrl.Manager) error{same, same, salted}, false, sim.Findings, "[[0] [0] [3 3] [3 3 3] [0 0 0 0]]", "v3 → v2"},
		"the new release does nothing": {
			[]func(ctrl.Manager) error{same, idle}, false, sim.Findings, "[[0] [0] [0 0]]", "stranded: an object that the last release ran gets no pods",
		},
		"annotations reach only new pods": {
			slices.Repeat([]func(ctrl.Manager) error{toy{stamp: copiesAnnotations}.setup}, 2), false, sim.Passed, "[[0] [0] [0 0]]", "",
		},
		"any unnamed pod may go in a scale-down": {
			slices.Repeat([]func(ctrl.Manager) error{oneByOne.setup}, 2), false, sim.Passed, "[[0] [0] [0 0]]", "",
		},
		"an unnamed pod's successor is not from the rollback": {
			[]func(ctrl.Manager) error{toy{generateNames: true}.setup, toy{generateNames: true, shape: greeting}.setup},
			false, sim.Findings, "[[0] [3] [3 3]]", "env[SETTING].name: (unset) → SETTING",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := runUpgrade(t, sim.Upgrade{NoRollback: c.noRollback}, appSample, releases(c.setups...))
			if wantOutcome(t, result, c.verdict, c.says); restarts(result) != c.restarts {
				t.Errorf("want %s restarted, got:\n%s", c.restarts, result)
			}
		})
	}
}

func TestARollbackIsNotBlamedForAFieldThatOnlyTheNewReleaseHas(t *testing.T) {
	const (
		fields      = "replicas: {type: integer}, image: {type: string}, tolerations: {type: array, items: {type: object, properties: {key: {type: string}, operator: {type: string}, effect: {type: string}}}}"
		newField    = "podSecurityContext: {type: object, properties: {fsGroup: {type: integer}}}"
		withoutSpec = "x-kubernetes-preserve-unknown-fields: true"
	)
	definition, err := os.ReadFile("testdata/crd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	setsGroup := toy{shape: func(_ context.Context, _ *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
		if group, found, _ := unstructured.NestedInt64(app.Object, "spec", "podSecurityContext", "fsGroup"); found {
			pod.Spec.SecurityContext = &corev1.PodSecurityContext{FSGroup: &group}
		}
	}}
	upgrade := func(oldFields string) *sim.Result {
		options := releases(toy{}.setup, setsGroup.setup)
		for i, spec := range []string{oldFields, fields + ", " + newField} {
			text := strings.Replace(string(definition), withoutSpec, "properties: {spec: {type: object, properties: {"+spec+"}}}", 1)
			options.Releases[i].FS = fstest.MapFS{"testdata/crd.yaml": {Data: []byte(text)}}
		}
		return runUpgrade(t, sim.Upgrade{}, appSample, options)
	}
	wantOutcome(t, upgrade(fields), sim.Passed, "demo-rich-2")
	// Users of the old release could set this one, though it did nothing.
	wantOutcome(t, upgrade(fields+", "+newField), sim.Findings, "demo-rich-2", "fsGroup: 2000 → (unset)")
}

func saved(t *testing.T, samples string, operator toy, withSecrets bool) string {
	t.Helper()
	var state bytes.Buffer
	if err := runUpgrade(t, sim.Upgrade{}, samples, releases(operator.setup)).WriteState(&state, withSecrets); err != nil {
		t.Fatal(err)
	}
	return state.String()
}

// testdata/state-version-1.yaml must load for ever, and must not be edited.
func TestStoredState(t *testing.T) {
	first, err := os.ReadFile("testdata/state-version-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	// With ownUID, a pod is rebuilt unless its owner keeps its UID.
	for _, state := range []string{string(first), saved(t, appSample, toy{shape: ownUID}, false)} {
		wantOutcome(t, fromState(t, state, toy{shape: ownUID}), sim.Passed, "stored state → v1", "0 of 3")
		wantOutcome(t, fromState(t, state, toy{shape: ownUID, salt: "new"}), sim.Findings, "3 of 3", "shop/demo-0")
	}
}

func TestStoredStateNamesWhatItLacks(t *testing.T) {
	operator := toy{shape: readsSecret}
	state := saved(t, secretSample, operator, false)
	without := func(start string) string {
		items := strings.Split(state, "\n- ")
		return strings.Join(slices.DeleteFunc(items, func(item string) bool { return strings.HasPrefix(item, start) }), "\n- ")
	}
	wantOutcome(t, fromState(t, without("apiVersion: v1\n  data:\n    password"), operator), sim.Passed, "in.yaml lacks Secret default/settings (needed by Pod default/demo-0)")

	ownerless := strings.Replace(state, "  kind: App\n  metadata:", "  kind: Other\n  metadata:", 1)
	wantOutcome(t, fromState(t, ownerless, operator), sim.Inconclusive, "no CRD for Other.example.com", "no pod was created")

	ownerless = without("apiVersion: example.com")
	wantOutcome(t, fromState(t, ownerless, operator), sim.Inconclusive, "in.yaml lacks App default/demo (needed by Pod default/demo-0)")
}

func TestAReleaseThatCannotWriteWhatIsStoredDoesNotPass(t *testing.T) {
	// A pod's host name cannot change, but a new pod can have any.
	named := toy{stamp: func(_ context.Context, _ *toy, _ *unstructured.Unstructured, pod *corev1.Pod) {
		pod.Spec.Hostname = "new"
	}}
	setup := func(mgr ctrl.Manager) error {
		operator := named.on(mgr)
		return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			var pod corev1.Pod
			if operator.live.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: request.Name + "-0"}, &pod) == nil && pod.Spec.Hostname == "" {
				pod.Spec.Hostname = "new"
				return ctrl.Result{}, operator.Update(ctx, &pod)
			}
			return operator.Reconcile(ctx, request)
		}))
	}
	result := runUpgrade(t, sim.Upgrade{State: "in.yaml"}, saved(t, appSample, toy{}, false), releases(setup))
	wantOutcome(t, result, sim.Findings, "refused for ever", "left failing on it")
}

func TestAWorkloadAmongTheSamplesProvesNothing(t *testing.T) {
	const workload = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}}}`
	result := runUpgrade(t, sim.Upgrade{}, appSample+workload, releases(toy{}.setup, idle))
	wantOutcome(t, result, sim.Findings, "stranded", "App shop/demo was not tested under v2")
}

func TestUpgradeMistakesAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		appSample:                        "has no metadata.uid",
		"# rollcheck state, version 2\n": "states of version 1, not 2",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: b}}": "it has no pods",
	} {
		u := sim.Upgrade{State: "in.yaml", FS: fstest.MapFS{"in.yaml": {Data: []byte(file)}}}
		if _, err := u.Scenarios(t.Context(), releases(idle)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// runsJobs gives each App a Job whose name has a salt, and deletes any other.
func runsJobs(salt string) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		t := toy{}.on(mgr)
		return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			app, jobs := newApp(), batchv1.JobList{}
			if err := errors.Join(t.Get(ctx, request.NamespacedName, app), t.live.List(ctx, &jobs, client.MatchingLabels{"app": request.Name})); err != nil {
				return ctrl.Result{}, err
			}
			pod := t.pod(ctx, app)
			pod.Name, pod.Spec.RestartPolicy = request.Name+salt, corev1.RestartPolicyNever
			for _, job := range jobs.Items {
				if job.Name == pod.Name || job.Status.Succeeded > 0 {
					return ctrl.Result{}, nil
				}
				_ = t.Delete(ctx, &job, client.PropagationPolicy(metav1.DeletePropagationBackground))
			}
			return ctrl.Result{}, t.Create(ctx, &batchv1.Job{ObjectMeta: pod.ObjectMeta, Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: pod.Spec}}})
		}))
	}
}

func TestAnUpgradeKeepsJobsRunningIfThereIsNothingElse(t *testing.T) {
	sample := strings.Replace(appSample, "replicas: 3, ", "", 1)
	// With no count to scale, the proof is that a deleted Job comes back.
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, sample, releases(runsJobs("-a"), runsJobs("-a"))), sim.Passed, "0 of 1", "v2 replaced a deleted part of App shop/demo")
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, sample, releases(runsJobs("-a"), runsJobs("-b"))), sim.Findings, "1 of 1")
}

func TestAnUpgradeGetsANodeForEachPodThatWantsOne(t *testing.T) {
	shunning := toy{shape: func(_ context.Context, _ *toy, _ *unstructured.Unstructured, pod *corev1.Pod) {
		pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{}}},
		}}
	}}
	result := runUpgrade(t, sim.Upgrade{}, appSample, releases(shunning.setup, shunning.setup))
	wantOutcome(t, result, sim.Passed, "v2 carried out an edit of App shop/demo")
	if text := result.String(); strings.Contains(text, "not tested") {
		t.Errorf("a copy had no room: %s", text)
	}
}

func TestAnUpgradeMakesTheClassesThatSamplesName(t *testing.T) {
	sample := strings.Replace(appSample, "name: demo,", "name: demo, annotations: {priorityClassName: high},", 1)
	urgent := toy{shape: func(_ context.Context, _ *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
		pod.Spec.PriorityClassName = app.GetAnnotations()["priorityClassName"]
	}}
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, sample, releases(urgent.setup, urgent.setup)), sim.Passed, "that name them: PriorityClass high")
}

// withQuorum is the toy, which does nothing for an App of fewer than three replicas.
func withQuorum(mgr ctrl.Manager) error {
	t := toy{}.on(mgr)
	return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		app := newApp()
		err := t.Get(ctx, request.NamespacedName, app)
		if replicas, _, _ := unstructured.NestedInt64(app.Object, "spec", "replicas"); err != nil || replicas < 3 {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		return t.Reconcile(ctx, request)
	}))
}

func TestAProbeDoesNotScaleDownWithoutNeed(t *testing.T) {
	wantOutcome(t, runUpgrade(t, sim.Upgrade{}, appSample, releases(withQuorum, withQuorum)), sim.Passed, "v1 carried out an edit of App shop/demo,")
}
