package commands

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// onStore runs rollcheck in the store's folder, where the store itself is ../store.
func onStore(t *testing.T, args ...string) *exec.Cmd {
	cmd := rollcheck(t, append(args, "--install", "install")...)
	cmd.Dir = filepath.Join(stage, "store.d")
	return cmd
}

func TestTheStoresScenarios(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scenario, flaw string
		says           []string
	}{
		{"scale-down", "", []string{"2 disruptions"}},
		{"endpoints", "", nil},
		{"restart", "", nil},
		{"two-passes", "", []string{"4 disruptions"}},
		{"two-passes", "two-passes", []string{"spurious-rollout: pods were restarted a second time for one edit"}},
		{"whole-spec-hash", "", []string{"2 disruptions"}},
		{"whole-spec-hash", "whole-spec-hash", []string{"spurious-rollout", "only a hash changed", "pods shop-b-1, shop-b-0, shop-a-1, shop-a-0 after"}},
		{"scale-down", "size-in-config", []string{"spurious-rollout"}},
		{"new-image", "fresh-claims", []string{"data-loss: pods were moved off their claims"}},
		{"restart", "password-regenerated", []string{"data-loss: a Secret's generated value was replaced", ".secrets[shop-password].password"}},
		{"restart", "service-recreated", []string{"data-loss: a Service lost the address"}},
		{"new-image", "replicas-at-once", []string{"unavailable: a disruption left none of a workload's 2 replicas"}},
		{"order", "", []string{"4 disruptions"}},
		{"order", "primary-first", []string{"out-of-order", "still to be replaced: shop-a-1, shop-b-0, shop-b-1"}},
		{"autoscaled", "", []string{"0 disruptions"}},
		{"autoscaled", "hpa-reset", []string{"spurious-rollout", ".spec.replicas: 4 → 2"}},
		{"tagged", "", []string{"0 disruptions"}},
		{"tagged", "hashes-version", []string{"spurious-rollout"}},
		{"admission", "", []string{"0 disruptions"}},
		{"admission", "resets-resources", []string{"spurious-rollout", "requests.cpu: 250m → (unset)"}},
		{"env-order", "env-order", []string{"spurious-rollout", "restart the operator"}},
		{"rollout-restart", "", []string{"2 disruptions"}},
		{"rollout-restart", "restart-reverted", []string{"missed-rollout", "the operator undid that"}},
		{"label-removed", "labels-only-merged", []string{"missed-rollout", ".metadata.labels.team: sales → (unset)"}},
		{"password-deleted", "", []string{"4 disruptions"}},
		{"password-deleted", "password-unhashed", []string{"missed-rollout", "still have the old one"}},
		{"crash-between", "", []string{"4 disruptions"}},
		{"crash-between", "restart-lost", []string{"missed-rollout", "store.conf"}},
		{"between-writes", "", []string{"5 disruptions"}},
		{"zero", "zero-never-stored", []string{"unsettled: writes never stop"}},
		{"pod-killed", "orphan-claims", []string{"data-loss: a claim in use was deleted"}},
		{"bad-image", "", []string{"5 disruptions"}},
		{"bad-image", "broken-kept", []string{"missed-rollout"}},
		{"resize", "", []string{"0 disruptions"}},
		{"resize", "resize-cascades", []string{"unavailable", "delete StatefulSet"}},
		{"resize", "resize-ignored", []string{"missed-rollout: an edit never reached the claims", "1Gi → 2Gi"}},
	} {
		t.Run(c.scenario+"/"+c.flaw, func(t *testing.T) {
			t.Parallel()
			cmd := onStore(t, "run", "scenarios/"+c.scenario+".yaml", "--operator", "FLAW="+c.flaw+" ../store")
			expect(t, cmd, min(len(c.flaw), 1), append(c.says, "ran: current is FLAW="+c.flaw+" ../store (sha256 ")...)
		})
	}
}

func TestAReleaseCutsAServiceOff(t *testing.T) {
	t.Parallel()
	cmd := onStore(t, "run", "scenarios/switch.yaml", "--release", "old=../store", "--release", "new=FLAW=selector-matches-nothing ../store")
	expect(t, cmd, 1, "service-outage", ".spec.selector.app")
}

func TestAReleaseCannotWriteItsWorkload(t *testing.T) {
	t.Parallel()
	cmd := onStore(t, "run", "scenarios/switch-and-remove.yaml", "--release", "old=../store", "--release", "new=FLAW=selector-grown ../store")
	expect(t, cmd, 1, "stranded", "field is immutable")
}

func TestAnUpgradeRemovesAField(t *testing.T) {
	t.Parallel()
	cmd := onStore(t, "upgrade", "--from", "../store", "--to", "FLAW=manager-renamed ../store", "-f", "samples/shop.yaml", "--no-rollback")
	expect(t, cmd, 1, "missed-rollout", "remove a field", ".env[TRACE].value: on → (unset)")
}

func TestTheStorePassesAgainstItself(t *testing.T) {
	t.Parallel()
	expect(t, onStore(t, "upgrade", "--from", "../store", "--to", "../store", "-f", "samples/shop.yaml"), 0,
		"Store default/shop 0 of 6 0 of 6 0 of 6", "proof: new carried out an edit of Store default/shop")
}

func TestOneSampleOfTwoIsStranded(t *testing.T) {
	t.Parallel()
	cmd := onStore(t, "upgrade", "--from", "../store", "--to", "FLAW=rejects-large ../store", "-f", "samples/two.yaml", "--no-rollback", "--check", "stranded")
	// The cause is the last field of a long line of the log.
	expect(t, cmd, 1, "Store default/small 0 of 3 0 of 3", "Store default/large 0 of 3 not tested", "stranded: ", `"error":"a large cache needs a licence"`)
}

// The store hashes the user's Secret, and the UID of one that it generates.
func TestTheStorePassesAgainstItsSavedState(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "state.yaml")
	expect(t, onStore(t, "save", file, "--operator", "../store", "-f", "samples/shop.yaml"), 0, "saved")
	expect(t, onStore(t, "upgrade", "--state", file, "--to", "../store"), 0, "Store default/shop 0 of 6")
	if state, _ := os.ReadFile(file); strings.Contains(string(state), "Zmlyc3Qta2V5") {
		t.Errorf("the sample's Secret was saved:\n%s", state)
	}
}

func TestTwoProgramsNeverShareAnImage(t *testing.T) {
	t.Parallel()
	deployment := write(t, filepath.Join(t.TempDir(), "operator.yaml"), `
apiVersion: apps/v1
kind: Deployment
metadata: {name: store-operator, namespace: store-system}
spec:
  selector: {matchLabels: {app: store-operator}}
  template:
    metadata: {labels: {app: store-operator}}
    spec:
      containers: [{name: manager, image: "controller:latest", env: [{name: OPERATOR_IMAGE, value: "controller:latest"}]}]
`)
	program, err := os.ReadFile(filepath.Join(stage, "store"))
	if err != nil {
		t.Fatal(err)
	}
	// Another process may be forking while this one writes, so the copy is made by a child.
	rebuilt := filepath.Join(t.TempDir(), "store")
	copying := exec.Command("sh", "-c", `cat > "$0" && chmod +x "$0"`, rebuilt)
	copying.Stdin = strings.NewReader(string(program) + "another build")
	expect(t, copying, 0)

	switchTo := func(program string) *exec.Cmd {
		return onStore(t, "run", "scenarios/switch.yaml", "--release", "old=../store", "--release", "new="+program, "--install", deployment)
	}
	expect(t, switchTo("../store"), 0, "0 disruptions")
	expect(t, switchTo(rebuilt), 1, "spurious-rollout", ".spec.initContainers[tools].image: controller:latest → controller:", "note: new runs as controller:")

	state := filepath.Join(t.TempDir(), "state.yaml")
	expect(t, onStore(t, "save", state, "--operator", "../store", "-f", "samples/two.yaml", "--install", deployment), 0)
	expect(t, onStore(t, "upgrade", "--state", state, "--to", rebuilt, "--install", deployment, "--check", "spurious-rollout"), 1, "Store default/small 2 of 3")
}
