package sim_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
	"github.com/rollcheck/rollcheck/sim"
)

// snapshotOf returns what rollcheck snapshot would save of a cluster that an operator ran in.
func snapshotOf(t *testing.T, operator toy) string {
	t.Helper()
	files := manifest.Files{FS: fstest.MapFS{"real.yaml": {Data: []byte(saved(t, secretSample, operator, true))}}}
	s, err := state.Read(files, "real.yaml")
	if err == nil {
		s, err = s.Concealed()
	}
	var text strings.Builder
	if err == nil {
		err = s.WriteSnapshot(&text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// hashesPassword has a pod's hash depend on the password.
func hashesPassword(ctx context.Context, t *toy, app *unstructured.Unstructured, pod *corev1.Pod) {
	var secret corev1.Secret
	if t.live.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: specOf(app, "secret")}, &secret) == nil {
		pod.Annotations["checksum"] = fmt.Sprintf("%x", sha256.Sum256(secret.Data["password"]))
	}
}

func TestStandInsRaiseNoFalseAlarm(t *testing.T) {
	hashing := toy{shape: hashesPassword}
	snapshot := snapshotOf(t, hashing)
	wantOutcome(t, fromState(t, snapshot, hashing), sim.Inconclusive, "not tested", "--state context:NAME")

	// The old release makes its pods anew from the stand-ins, and the switch is then a fair test.
	from := sim.Upgrade{State: "in.yaml", NoRollback: true}
	wantOutcome(t, runUpgrade(t, from, snapshot, releases(hashing.setup, hashing.setup)), sim.Passed, "was not tested under v1")
	wantOutcome(t, runUpgrade(t, from, snapshot, releases(hashing.setup, toy{shape: hashesPassword, salt: "new"}.setup)), sim.Findings, "v1 → v2")

	// A hash that does not depend on them is a finding.
	wantOutcome(t, fromState(t, snapshotOf(t, toy{}), toy{salt: "new"}), sim.Findings, "3 of 3")
}
