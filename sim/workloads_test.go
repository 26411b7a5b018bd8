package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/sim"
)

// Kubernetes' own workloads roll correctly, so any finding here is a false alarm.
func TestBuiltInWorkloadsRaiseNoAlarm(t *testing.T) {
	const (
		image  = "\n- patch: {object: KIND/web, strategic: {spec: {template: {spec: {containers: [{name: app, image: '%s'}]}}}}}"
		scaled = "\n- scale: {object: KIND/web, replicas: %d}"
	)
	common := fmt.Sprintf(image, "app:2") + "\n- expect: {disrupted: 3, ready: 3}" +
		"\n- restart: KIND/web\n- expect: {disrupted: 3}" +
		fmt.Sprintf(image, "app:3") + unsettled + "\n- await: {disrupted: 1}" + fmt.Sprintf(image, "app:2") +
		"\n- kill: app=web" + unsettled + fmt.Sprintf(image, "app:4") + "\n- drain: node-b\n- restore: node-b"
	scaling := fmt.Sprintf(scaled, 5) + fmt.Sprintf(image, "app:5") + unsettled + fmt.Sprintf(scaled, 2) + "\n- expect: {count: 2, ready: 2}"
	hold := func(on, off string) string {
		return "\n- patch: {object: KIND/web, merge: {spec: " + on + "}}" + fmt.Sprintf(image, "app:6") +
			"\n- patch: {object: KIND/web, merge: {spec: " + off + "}}\n- expect: {fields: {'.spec.containers[0].image': 'app:6'}}"
	}
	partition := hold("{updateStrategy: {rollingUpdate: {partition: 1}}}", "{updateStrategy: {rollingUpdate: {partition: 0}}}")
	for name, c := range map[string]struct{ kind, spec, steps string }{
		"rolling": {"Deployment", "replicas: 3", scaling + hold("{paused: true}", "{paused: false}") +
			fmt.Sprintf(image, "registry.invalid/app") + fmt.Sprintf(image, "app:7")},
		"recreate": {"Deployment", "replicas: 3, strategy: {type: Recreate}, revisionHistoryLimit: 0", scaling},
		"ordered":  {"StatefulSet", "replicas: 3, serviceName: web, revisionHistoryLimit: 1", scaling + partition},
		"parallel": {"StatefulSet", "replicas: 3, serviceName: web, podManagementPolicy: Parallel", scaling},
		"daemons":  {"DaemonSet", "revisionHistoryLimit: 1", hold("{updateStrategy: {type: OnDelete}}", "{updateStrategy: {type: RollingUpdate}}")},
	} {
		t.Run(name, func(t *testing.T) {
			s := parse(t, strings.ReplaceAll(`
- apply: {apiVersion: apps/v1, kind: KIND, metadata: {name: web}, spec: {`+c.spec+`, selector: {matchLabels: {app: web}},
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "app:1"}]}}}}`+common+c.steps+"\n- delete: KIND/web", "KIND", c.kind))
			for seed := range uint64(*seeds/6 + 1) {
				wantOutcome(t, run(t, s, sim.Options{Seed: seed, Faults: true}), sim.Passed)
			}
		})
	}
}
