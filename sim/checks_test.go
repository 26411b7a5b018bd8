package sim_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/rollcheck/rollcheck/sim"
)

const (
	newImage  = "\n- patch: {object: App/demo, merge: {spec: {image: 'app:2'}}}"
	oldImage  = "\n- patch: {object: App/demo, merge: {spec: {image: 'app:1'}}}"
	badImage  = "\n- patch: {object: App/demo, merge: {spec: {image: 'registry.invalid/app'}}}"
	newLabel  = "\n- patch: {object: App/demo, merge: {metadata: {labels: {team: search}}}}"
	neverUp   = "\n- apply: {apiVersion: example.com/v1, kind: App, metadata: {name: stuck}, spec: {replicas: 3, image: app, secret: absent}}"
	upgrade   = "\n- release: v2"
	restart   = "\n- restart: {object: App/demo, template: .}"
	unsettled = "\n  settle: false"
	useConfig = `
- apply: {apiVersion: v1, kind: Secret, metadata: {name: settings}, stringData: {password: swordfish}}
- patch: {object: App/demo, merge: {spec: {secret: settings}}}`
	newConfig = "\n- patch: {object: Secret/settings, merge: {stringData: {password: hunter2}}}"
)

func scale(n int) string {
	return fmt.Sprintf("\n- patch: {object: App/demo, merge: {spec: {replicas: %d}}}", n)
}

type touchUp = func(context.Context, *toy, *unstructured.Unstructured, *corev1.Pod)

func env(value func(app *unstructured.Unstructured) string) touchUp {
	return func(_ context.Context, _ *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
		pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "SETTING", Value: value(app)}}
	}
}

var (
	worldSize = env(func(app *unstructured.Unstructured) string {
		n, _, _ := unstructured.NestedInt64(app.Object, "spec", "replicas")
		return fmt.Sprint(n)
	})
	ownUID    = env(func(app *unstructured.Unstructured) string { return string(app.GetUID()) })
	timeOfDay = env(func(*unstructured.Unstructured) string { return time.Now().Format(time.TimeOnly) })
	greeting  = env(func(app *unstructured.Unstructured) string { return specOf(app, "greeting") })
)

func onNewImage(change func(*corev1.Pod)) touchUp {
	return func(_ context.Context, _ *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
		if specOf(app, "image") == "app:2" {
			change(pod)
		}
	}
}

// greetsFirst holds a new image back until three pods have the greeting.
func greetsFirst(ctx context.Context, t *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
	greeting(ctx, t, app, pod)
	var pods corev1.PodList
	_ = t.live.List(ctx, &pods)
	greets := func(p corev1.Pod) bool { return p.Spec.Containers[0].Env[0].Value == specOf(app, "greeting") }
	hasImage := func(p corev1.Pod) bool { return p.Spec.Containers[0].Image == specOf(app, "image") }
	greeters := len(slices.DeleteFunc(slices.Clone(pods.Items), func(p corev1.Pod) bool { return !greets(p) }))
	if len(pods.Items) > 0 && greeters < 3 && !slices.ContainsFunc(pods.Items, hasImage) && app.GetLabels()["greeted"] == "" {
		pod.Spec.Containers[0].Image = "app:1"
	} else if len(pods.Items) > 0 && specOf(app, "greeting") != "" {
		_ = t.Patch(ctx, app, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"greeted":"yes"}}}`)))
	}
}

func copiesAnnotations(_ context.Context, _ *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
	pod.Annotations = app.GetAnnotations()
}

func hashesLabels(_ context.Context, _ *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
	pod.Annotations["checksum"] = fmt.Sprintf("%x", fmt.Sprint(app.GetLabels()))
}

func readsSecret(_ context.Context, _ *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
	if name := specOf(app, "secret"); name != "" {
		pod.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{
			SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}},
		}}
	}
}

func hashesSecret(ctx context.Context, t *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
	readsSecret(ctx, t, app, pod)
	var secret corev1.Secret
	if t.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: specOf(app, "secret")}, &secret) == nil {
		pod.Annotations["checksum"] = fmt.Sprint(len(secret.Data["password"]))
	}
}

// withSecrets is setup for a toy that also reconciles when a Secret changes.
func (t toy) withSecrets(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(newApp()).Owns(&corev1.Pod{}).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: "default", Name: "demo"}}}
		})).Complete(t.on(mgr))
}

// Each case runs with stable and with generated pod names. One that expects no
// finding runs under faults too, since a false alarm is the worst outcome.
func TestChecks(t *testing.T) {
	budget := sim.Declaration{Kind: "App", Replicas: ".spec.replicas", MaxUnavailable: "1"}
	config := sim.Declaration{Kind: "App", RestartsOnConfig: true}
	for name, c := range map[string]struct {
		v1, v2  toy
		declare sim.Declaration
		steps   string
		// only narrows the checks, where a flaw would trip others too.
		only, want sim.Check
		text       string
	}{
		"an edit rolls once":         {declare: budget, steps: newImage},
		"an edit is reverted midway": {declare: budget, steps: newImage + unsettled + "\n- await: {disrupted: 2}" + oldImage},
		"a bad image is mended":      {declare: budget, steps: badImage + newImage},
		"a bad image stays":          {declare: budget, steps: badImage},
		"scaling":                    {declare: budget, steps: scale(5) + scale(1) + scale(0) + scale(2)},
		"scaling down and up":        {declare: budget, steps: scale(1) + unsettled + "\n- await: {disrupted: 1}" + scale(3)},
		"scaling amid an edit":       {declare: budget, steps: newImage + unsettled + scale(2)},
		"deletion":                   {declare: budget, steps: "\n- delete: App/demo"},
		"pods and nodes fail":        {declare: budget, steps: "\n- kill: app=demo\n- crashContainer: app=demo\n- drain: node-a\n- lose: node-b"},
		"a requested restart":        {v1: toy{shape: copiesAnnotations}, steps: restart + "\n- expect: {disrupted: 3}"},
		"a UID in the pods":          {v1: toy{shape: ownUID}, steps: newImage},
		"a time in the pods":         {v1: toy{stamp: timeOfDay}, steps: newLabel + newImage},
		"scaling leaves a count":     {v1: toy{stamp: worldSize}, steps: scale(4)},
		"a Secret may restart":       {v1: toy{shape: hashesSecret}, declare: config, steps: useConfig + newConfig},
		"a Secret need not restart":  {v1: toy{shape: readsSecret}, steps: useConfig + newConfig},
		"a missing Secret":           {v1: toy{shape: readsSecret}, steps: "\n- patch: {object: App/demo, merge: {spec: {secret: absent}}}"},
		"a hold": {
			v1: toy{stamp: greeting}, declare: sim.Declaration{Kind: "App", Hold: ".spec.strategy=Manual"},
			steps: "\n- patch: {object: App/demo, merge: {spec: {strategy: Manual, greeting: hello}}}",
		},

		"a new hash":             {v2: toy{salt: "new"}, steps: upgrade, want: sim.SpuriousRollout, text: "only a hash changed"},
		"a new hash after edits": {v2: toy{salt: "new"}, steps: newImage + "\n- kill: app=demo" + scale(2) + upgrade, want: sim.SpuriousRollout},
		"a new hash after a revert": {
			v2: toy{salt: "new"}, steps: newImage + oldImage + upgrade, want: sim.SpuriousRollout,
		},
		"a new field in pods": {
			v2: toy{shape: env(func(*unstructured.Unstructured) string { return "on" })}, steps: upgrade,
			want: sim.SpuriousRollout, text: ".spec.containers[app].env[SETTING].value: (unset) → on",
		},
		"a label on what never comes up": {
			v1: toy{shape: hashesLabels, stamp: readsSecret}, steps: neverUp + strings.ReplaceAll(newLabel, "demo", "stuck"), want: sim.SpuriousRollout, text: "App default/stuck",
		},
		"a label in the hash": {v1: toy{shape: hashesLabels}, steps: newLabel, want: sim.SpuriousRollout, text: ".metadata.labels.team: (unset) → search"},
		"scaling restarts":    {v1: toy{shape: worldSize}, steps: scale(4), want: sim.SpuriousRollout, text: "3 → 4"},
		"a field not in the hash": {
			v1: toy{stamp: greeting}, steps: "\n- patch: {object: App/demo, merge: {spec: {greeting: hello}}}",
			want: sim.MissedRollout, text: "(unset) → hello",
		},
		"a restart ignored": {steps: restart, want: sim.MissedRollout, text: "a restart was asked for"},
		"a Secret ignored": {
			v1: toy{shape: readsSecret}, declare: config, steps: useConfig + newConfig,
			want: sim.MissedRollout, text: ".secrets[settings].password: (secret) → (secret)",
		},
		"all at once": {v1: toy{allAtOnce: true}, declare: budget, steps: newImage, want: sim.Unavailable, text: "left 1 of 3 pods available"},
		"one at a time, though atomic": {
			declare: sim.Declaration{Kind: "App", Atomic: true}, steps: newImage, want: sim.MixedRevision, text: "app:1 → app:2",
		},
		"an edit that never came is no cause for an upgrade's restart": {
			v1: toy{stamp: greeting}, v2: toy{stamp: greeting, salt: "new"}, only: sim.SpuriousRollout,
			steps: "\n- patch: {object: App/demo, merge: {spec: {greeting: hello}}}" + upgrade, want: sim.SpuriousRollout,
		},
		"two rollouts for one edit": {
			v1: toy{shape: greetsFirst}, steps: "\n- patch: {object: App/demo, merge: {spec: {greeting: hello, image: 'app:2'}}}",
			want: sim.SpuriousRollout, text: "a second time for one edit",
		},
		"the operator's own bad image": {
			v1:    toy{shape: onNewImage(func(pod *corev1.Pod) { pod.Spec.Containers[0].Image = "mirror.invalid/app:2" })},
			steps: newImage, only: sim.Unsettled, want: sim.Unsettled, text: "pods stay unready",
		},
		"the operator's own invalid pod": {
			v1:    toy{shape: onNewImage(func(pod *corev1.Pod) { pod.Labels["built"] = "by the operator" })},
			steps: newImage, only: sim.Unsettled, want: sim.Unsettled, text: "refused for ever",
		},
		"a gate never lifted": {
			v1: toy{shape: func(_ context.Context, _ *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
				if specOf(app, "image") == "app:2" {
					pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/wait"}}
				}
			}},
			steps: newImage, want: sim.Unsettled, text: "held by the scheduling gate example.com/wait",
		},
	} {
		for _, generate := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/generateNames=%t", name, generate), func(t *testing.T) {
				c.v1.generateNames, c.v2.generateNames = generate, generate
				s, options := story(t, c.steps), releases(c.v1.withSecrets, c.v2.withSecrets)
				if c.declare.Kind != "" {
					options.Declarations = []sim.Declaration{c.declare}
				}
				if c.only != "" {
					options.Checks = []sim.Check{c.only}
				}
				result := run(t, s, options)
				if c.want != "" {
					wantOnly(t, result, c.want, c.text)
					return
				}
				wantOutcome(t, result, sim.Passed)
				for options.Faults = true; int(options.Seed) < *seeds/6; {
					options.Seed++
					wantOutcome(t, run(t, s, options), sim.Passed)
				}
			})
		}
	}
}

func wantOnly(t *testing.T, result *sim.Result, check sim.Check, text string) {
	t.Helper()
	wantOutcome(t, result, sim.Findings, text)
	if len(result.Findings) != 1 || result.Findings[0].Check != check {
		t.Errorf("want one finding, of %s; got:\n%s", check, result)
	}
	if text := result.String(); strings.Contains(text, "swordfish") || strings.Contains(text, "hunter2") {
		t.Errorf("a Secret's value is shown:\n%s", text)
	}
}

func TestASecondRolloutForOneEditIsSpurious(t *testing.T) {
	// The upgrade lands while the edit's rollout is under way, after the first pod.
	s := story(t, newImage+unsettled+"\n- await: {disrupted: 1, count: 3, ready: 3}"+upgrade)
	result := run(t, s, releases(toy{}.setup, toy{salt: "new"}.setup))
	wantOnly(t, result, sim.SpuriousRollout, "only a hash changed")
	if got := result.Findings[0].Pods; !slices.Equal(got, []string{"default/demo-0"}) {
		t.Errorf("only the pod that had the edit already is to be named, got %v", got)
	}
}

func TestWaivers(t *testing.T) {
	changed := toy{shape: env(func(*unstructured.Unstructured) string { return "on" })}
	s, options := story(t, upgrade), releases(toy{}.setup, changed.setup)
	for name, c := range map[string]struct {
		waiver  sim.Waiver
		verdict sim.Verdict
	}{
		"by check":         {sim.Waiver{Check: sim.SpuriousRollout}, sim.Passed},
		"by path and pair": {sim.Waiver{Check: sim.SpuriousRollout, Path: ".spec.containers[app].env", From: "v1", To: "v2"}, sim.Passed},
		"another check":    {sim.Waiver{Check: sim.MissedRollout}, sim.Findings},
		"another path":     {sim.Waiver{Check: sim.SpuriousRollout, Path: ".spec.containers[app].en"}, sim.Findings},
		"another pair":     {sim.Waiver{Check: sim.SpuriousRollout, From: "v2", To: "v1"}, sim.Findings},
	} {
		t.Run(name, func(t *testing.T) {
			c.waiver.Reason = "announced"
			options.Waivers = []sim.Waiver{c.waiver}
			text := map[sim.Verdict]string{sim.Passed: "waived: spurious-rollout", sim.Findings: "a waiver matched nothing"}
			wantOutcome(t, run(t, s, options), c.verdict, text[c.verdict], "(announced)")
		})
	}
}

func TestVerdicts(t *testing.T) {
	options := releases(toy{}.setup, toy{salt: "new"}.setup)
	for name, c := range map[string]struct {
		steps   string
		verdict sim.Verdict
		text    string
	}{
		"an expected finding":      {upgrade + "\n- expect: {finding: spurious-rollout}", sim.Passed, "expected: spurious-rollout"},
		"one that does not come":   {"\n- expect: {finding: spurious-rollout}", sim.Findings, "expect: spurious-rollout has not fired"},
		"one that comes too late":  {"\n- expect: {finding: spurious-rollout}" + upgrade, sim.Findings, "has not fired"},
		"an unmet count":           {"\n- expect: {count: 2}", sim.Findings, "3 exist, not 2"},
		"an unmet field":           {"\n- expect: {of: App/demo, fields: {.spec.replicas: 4}}", sim.Findings, ".spec.replicas of demo is 3, not 4"},
		"an unmet order":           {"\n- expect: {order: [app=demo, app=demo]}", sim.Findings, "was created before"},
		"a selector that is wrong": {"\n- expect: {labels: app=dome, disrupted: 0}", sim.Findings, "there is no such pod"},
		"an await in vain":         {"\n- await: {count: 9}", sim.Findings, "after an hour"},
		"no declaration":           {newImage, sim.Passed, "not checked: out-of-order, for App: no restartLast is declared"},
		"an absent object":         {"\n- delete: App/dem", sim.Inconclusive, `did you mean "demo"?`},
		"a rejected edit":          {"\n- patch: {object: Pod/demo-0, merge: {spec: {restartPolicy: Never}}}", sim.Inconclusive, "could not patch Pod/demo-0"},
		"a hold of no watch":       {"\n- hold: pod", sim.Inconclusive, `does not watch "pod"; it watches [apps, pods]`},
		"a fault that never hits":  {"\n- fail: {resource: jobs}", sim.Inconclusive, "never matched a request"},
	} {
		t.Run(name, func(t *testing.T) { wantOutcome(t, run(t, story(t, c.steps), options), c.verdict, c.text) })
	}
	t.Run("checks narrowed", func(t *testing.T) {
		options.Checks = []sim.Check{sim.Crash}
		wantOutcome(t, run(t, story(t, upgrade), options), sim.Passed)
	})
}

func TestBadOptions(t *testing.T) {
	good := releases(toy{}.setup).Releases
	for want, options := range map[string]sim.Options{
		`story.yaml:3: unknown release "v1"; there are none`: {},
		"needs a Setup":                          {Releases: []*sim.Release{{Name: "v1"}}},
		"absent.yaml: no such file":              {Releases: []*sim.Release{{Name: "v1", Setup: toy{}.setup, Install: []string{"absent.yaml"}}}},
		"a Name of its own":                      {Releases: slices.Concat(good, good)},
		`did you mean "crash"?`:                  {Releases: good, Checks: []sim.Check{"crush"}},
		"needs a reason":                         {Releases: good, Waivers: []sim.Waiver{{Check: sim.Crash}}},
		`unknown kind "Ap"; did you mean "App"?`: {Releases: good, Declarations: []sim.Declaration{{Kind: "Ap", Atomic: true}}},
		`at .spec.replica: unknown field "replica"; did you mean "replicas"?`: {
			Releases: good, Declarations: []sim.Declaration{{Kind: "Deployment", Hold: ".spec.paused or .spec.replica=0"}},
		},
		"must start with a dot": {Releases: good, Declarations: []sim.Declaration{{Kind: "App", Replicas: "spec.replicas"}}},
	} {
		if _, err := sim.Run(t.Context(), story(t, ""), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
