package sim_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/sim"
)

// inlinesSecret copies the user's password into the pod and the log, in several forms.
func inlinesSecret(ctx context.Context, t *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
	var secret corev1.Secret
	_ = t.live.Get(ctx, client.ObjectKey{Namespace: app.GetNamespace(), Name: "settings"}, &secret)
	password := string(secret.Data["password"])
	pod.Spec.Containers[0].Args = []string{"--password=" + password, "--url=db://app?p=" + url.QueryEscape(password)}
	ctrl.LoggerFrom(ctx).Error(nil, "connecting with "+password)
}

// generatesSecret makes a token for each App, and with hashes set restarts for its value.
func generatesSecret(hashes bool) touchUp {
	return func(ctx context.Context, t *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
		secret := corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: app.GetNamespace(), Name: app.GetName() + "-token"}}
		if t.live.Get(ctx, client.ObjectKeyFromObject(&secret), &secret) != nil {
			secret.Data = map[string][]byte{"token": []byte("generated-for-" + app.GetUID())}
			_ = t.Create(ctx, &secret)
		}
		if hashes {
			pod.Annotations["checksum"] = fmt.Sprintf("%x", sha256.Sum256(secret.Data["token"]))
		}
	}
}

func save(t *testing.T, samples string, operator toy) (*sim.Result, string) {
	t.Helper()
	var state strings.Builder
	u := sim.Upgrade{Samples: []string{"in.yaml"}, FS: fstest.MapFS{"in.yaml": {Data: []byte(samples)}}}
	result, err := u.Save(t.Context(), &state, releases(operator.setup), false)
	if err != nil {
		t.Fatal(err)
	}
	wantOutcome(t, result, sim.Passed)
	return result, state.String()
}

// holds tells whether a text has a value's start, plain or as a Secret stores it.
func holds(text, start string) bool {
	return strings.Contains(text, start) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(start[:len(start)/3*3])))
}

var awkwardSample = strings.Replace(secretSample, "swordfish", `'swordfish & "chips"'`, 1)

func TestASavedStateHasNoSecretAndStillHolds(t *testing.T) {
	operator := toy{shape: inlinesSecret}
	_, state := save(t, awkwardSample, operator)
	if holds(state, "swordfish") || holds(saved(t, awkwardSample, operator, false), "swordfish") {
		t.Errorf("a Secret's value was saved unasked:\n%s", state)
	}
	wantOutcome(t, fromState(t, state, operator), sim.Passed, "0 of 3")
}

func TestAGeneratedSecretIsSavedOnlyIfTheOperatorGoesByIt(t *testing.T) {
	for _, hashes := range []bool{false, true} {
		operator := toy{shape: generatesSecret(hashes)}
		result, state := save(t, appSample, operator)
		if holds(state, "generated-for") != hashes || strings.Contains(result.String(), "Secrets that the operator generated") != hashes {
			t.Errorf("when it hashes the value is %t:\n%s\n%s", hashes, result, state)
		}
		wantOutcome(t, fromState(t, state, operator), sim.Passed, "0 of 3")
	}
}

func TestSecretValuesAreNeverShown(t *testing.T) {
	var shown bytes.Buffer
	options := releases(toy{shape: inlinesSecret}.setup)
	options.Log = &shown
	result := runUpgrade(t, sim.Upgrade{State: "in.yaml"}, saved(t, awkwardSample, toy{shape: readsSecret}, true), options)
	wantOutcome(t, result, sim.Findings, "--password=(secret)", "p=(secret)")
	if err := result.WriteTrace(&shown); err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(&shown, result)
	if holds(shown.String(), "swordfish") || !strings.Contains(shown.String(), "connecting with (secret)") {
		t.Error(shown.String())
	}
}

func TestAMistakeInASecretDoesNotQuoteIt(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, %s}"
	for _, mistake := range []string{
		"stringData: {password: 123456789}", "data: {password: 123456789}", "data: {password: not-base64-123456789}",
		"stringData: password=123456789", "stringData: {password: *a123456789}", "stringData: {password: !!int a123456789}",
		"stringData: {password: {{123456789}}}", "stringData: {password: [123456789]}", "stringData: {'no/key': '123456789'}",
	} {
		manifest := fmt.Sprintf(secret, mistake)
		files := fstest.MapFS{
			"secret.yaml": {Data: []byte(manifest)},
			"file.yaml":   {Data: []byte("version: 1\nsteps:\n- apply: secret.yaml")},
			"inline.yaml": {Data: []byte("version: 1\nsteps:\n- apply: " + manifest)},
			"patch.yaml":  {Data: []byte("version: 1\nsteps:\n- apply: " + fmt.Sprintf(secret, "type: Opaque") + "\n- patch: {object: Secret/login, merge: {" + mistake + "}}")},
		}
		for _, name := range []string{"file.yaml", "inline.yaml", "patch.yaml"} {
			s, err := sim.LoadFS(files, name)
			said := fmt.Sprint(err)
			if err == nil {
				result := run(t, s, sim.Options{})
				wantOutcome(t, result, sim.Inconclusive, "could not")
				said = result.String()
			}
			if strings.Contains(said, "23456789") {
				t.Errorf("%s, in %s: %s", mistake, name, said)
			}
		}
	}
}
