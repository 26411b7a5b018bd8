package commands

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
)

func TestTheStoreAsksItsPods(t *testing.T) {
	t.Parallel()
	for way, rule := range map[string]string{
		"http":    "pods: [{http: [{port: 7000, body: ok}]}]",
		"service": "pods: [{http: [{port: 7000, body: ok}]}]",
		"exec":    `pods: [{exec: [{match: "dbctl status", stdout: ok}]}]`,
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			if way != "exec" && !sandbox.Private() {
				t.Skip("only a private sandbox leads connections to pods")
			}
			run := func(scenario, flaw string, flags ...string) *exec.Cmd {
				args := []string{"run", "scenarios/" + scenario + ".yaml", "--operator", "ASK=" + way + " FLAW=" + flaw + " ../store"}
				return onStore(t, append(args, flags...)...)
			}
			expect(t, run("new-image", ""), 2, "Store default/shop was not tested under current: the operator got no answer from its pods", rule)
			// The rule that it prints is enough, and so is a user who is not root.
			pasted := write(t, filepath.Join(stage, "pasted-"+way+".yaml"), "version: 1\n"+rule)
			expect(t, withoutCache(withoutRoot(run("new-image", "", "--config", pasted))), 0, "4 disruptions")
			expect(t, run("whole-spec-hash", "whole-spec-hash", "--config", "answers.yaml"), 1, "spurious-rollout", "only a hash changed")
		})
	}
}

// withoutCache is for a user who could not write to the test's own.
func withoutCache(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Env, "ROLLCHECK_CACHE="+os.DevNull)
	return cmd
}

// The new release would restart every pod, and scales without asking any.
func TestAnUpgradeThatWaitsForAnAnswerDoesNotPass(t *testing.T) {
	t.Parallel()
	args := []string{"upgrade", "--from", "ASK=exec ../store", "--to", "ASK=exec OPERATOR_IMAGE=tools:1 ../store", "-f", "samples/shop.yaml", "--no-rollback", "--watch", "1h"}
	expect(t, onStore(t, args...), 2, "Store default/shop 0 of 6 not tested", "assumed to succeed, with no output: exec dbctl status")
}

func TestACommandAnswersForPods(t *testing.T) {
	t.Parallel()
	config := func(command string) string {
		return write(t, filepath.Join(t.TempDir(), "rollcheck.yaml"), fmt.Sprintf("{version: 1, pods: [{command: %q}]}", command))
	}
	run := func(way, config string) *exec.Cmd {
		return onStore(t, "run", "scenarios/new-image.yaml", "--operator", "ASK="+way+" ../store", "--config", config)
	}
	standIn := config("'" + filepath.Join(stage, "standin") + "'")
	expect(t, run("exec", standIn), 0, "4 disruptions")
	if sandbox.Private() {
		expect(t, run("service", standIn), 0, "4 disruptions")
	}
	expect(t, run("exec", config("sh -c 'echo no database here'")), 2, "has ended (exit status 0)", "no database here")
}

func TestARoleThatLacksAVerb(t *testing.T) {
	t.Parallel()
	roles, err := os.ReadFile(filepath.Join(stage, "store.d", "install", "rbac.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ old, new, rule string }{
		"to restart a pod": {"watch, patch, delete", "watch, patch", `{apiGroups: [""], resources: [pods], verbs: [delete]}`},
		"to start":         {"persistentvolumeclaims", "podtemplates", `{apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch]}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lacking := write(t, filepath.Join(t.TempDir(), "rbac.yaml"), strings.Replace(string(roles), c.old, c.new, 1))
			cmd := rollcheck(t, "run", "store.d/scenarios/new-image.yaml", "--operator", "./store",
				"--install", "store.d/install/crd.yaml", "--install", "store.d/install/settings.yaml", "--install", lacking)
			if printed := expect(t, cmd, 1, "forbidden: the operator needs to ", c.rule); strings.Contains(printed, "missed-rollout") {
				t.Errorf("one cause gives two findings: %s", printed)
			}
		})
	}
}

func TestEachProcessHasAPodOfItsOwn(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	manifests := write(t, filepath.Join(folder, "install.yaml"), `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: manager, namespace: system}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: manager, namespace: system}
spec:
  selector: {matchLabels: {app: manager}}
  template:
    metadata: {labels: {app: manager}}
    spec:
      serviceAccountName: manager
      containers: [{name: manager, image: "manager:1", env: [{name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]}]
`)
	scenario := write(t, filepath.Join(folder, "story.yaml"), fmt.Sprintf(`
version: 1
steps:
- release: current
- expect: {of: ConfigMap, labels: app=manager, count: 1, fields: {.data.deployment: manager, .data.user: "system:serviceaccount:system:manager", .data.hostIsPod: "%t"}}
- {release: {name: current, overlap: 5s}, settle: false}
- await: {of: ConfigMap, labels: app=manager, count: 2}
- settle: true
- expect: {of: ConfigMap, labels: app=manager, count: 1}
- expect: {count: 0}
`, sandbox.Private()))
	// All else went as expected if this is the only doubt.
	printed := expect(t, rollcheck(t, "run", scenario, "--operator", "./ownpod", "--install", manifests), 2, "inconclusive: no pod was created")
	if strings.Count(printed, "inconclusive:") > 1 {
		t.Error(printed)
	}
}
