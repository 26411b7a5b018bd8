package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/sim"
)

// These are rules of Kubernetes that no real control plane here can show: they take a kubelet,
// or a version that is not to be had. kinds/behaviour.go has the source of each.
func TestWhatOnlyNodesOrNewVersionsShow(t *testing.T) {
	const (
		pods     = `selector: {matchLabels: {a: db}}, template: {metadata: {labels: {a: db}}, spec: {%s containers: [{name: c, image: "app:1"}]}}`
		claim    = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d}, spec: {accessModes: [%s], resources: {requests: {storage: 1Gi}}}}`
		mounting = `volumes: [{name: d, persistentVolumeClaim: {claimName: d}}],`
		oneZone  = `{nodes: [{name: n1, zone: z}, {name: n2, zone: z}]}`
	)
	set := func(strategy string) string {
		return `{apply: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {serviceName: db, replicas: 3, podManagementPolicy: Parallel, ` +
			`updateStrategy: ` + strategy + `, ` + fmt.Sprintf(pods, "") + `}}}`
	}
	deployment := func(podFields string) string {
		return `{apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: db}, spec: {` + fmt.Sprintf(pods, podFields) + `}}}`
	}
	image := func(kind, image string) string {
		return fmt.Sprintf(`{patch: {object: %s/db, strategic: {spec: {template: {spec: {containers: [{name: c, image: %q}]}}}}}}`, kind, image)
	}
	mendedAfterBadImage := []string{set("{}"), image("StatefulSet", "x.invalid/app:2"), image("StatefulSet", "app:3")}
	replacedByHand := []string{set("{type: OnDelete}"), image("StatefulSet", "app:2"), "kill: db-0", "kill: db-1", "kill: db-2"}
	for name, c := range map[string]struct {
		cluster string
		steps   []string
		expect  string
	}{
		"a disk serves one node":            {oneZone, []string{"apply: " + fmt.Sprintf(claim, "ReadWriteOnce"), deployment(mounting), image("Deployment", "app:2")}, "{count: 2, ready: 1}"},
		"it moves once its pod is gone":     {oneZone, []string{"apply: " + fmt.Sprintf(claim, "ReadWriteOnce"), deployment(mounting), "drain: n1"}, "{count: 1, ready: 1, fields: {.spec.nodeName: n2}}"},
		"a file system serves any":          {oneZone, []string{"apply: " + fmt.Sprintf(claim, "ReadWriteMany"), deployment(mounting), image("Deployment", "app:2")}, "{count: 1, ready: 1}"},
		"a placed pod waits for its claim":  {"{}", []string{deployment("nodeName: node-a, " + mounting)}, "{count: 1, ready: 0}"},
		"1.35.0 keeps maxUnavailable":       {"{version: 1.35.0}", []string{set("{rollingUpdate: {maxUnavailable: 2}}")}, "{of: StatefulSet, fields: {.spec.updateStrategy.rollingUpdate.maxUnavailable: 2}}"},
		"1.35.4 drops it":                   {"{version: 1.35.4}", []string{set("{rollingUpdate: {maxUnavailable: 2}}")}, "{of: StatefulSet, fields: {.spec.updateStrategy.rollingUpdate.maxUnavailable: null}}"},
		"1.35.0 stays stuck on a bad pod":   {"{version: 1.35.0}", mendedAfterBadImage, "{ready: 2}"},
		"1.35.4 replaces it":                {"{version: 1.35.4}", mendedAfterBadImage, "{ready: 3}"},
		"1.37 replaces it":                  {"{version: 1.37}", mendedAfterBadImage, "{ready: 3}"},
		"1.35 labels a pod with its region": {"{version: 1.35}", []string{deployment("")}, `{labels: topology.kubernetes.io/region=region-1, count: 1}`},
		"1.34 does not":                     {"{version: 1.34}", []string{deployment("")}, `{labels: topology.kubernetes.io/region, count: 0}`},
		"1.37 completes under OnDelete":     {"{version: 1.37}", replacedByHand, "{of: StatefulSet, fields: {.status.currentReplicas: 3}}"},
		"1.36 does not":                     {"{version: 1.36}", replacedByHand, "{of: StatefulSet, fields: {.status.currentReplicas: null}}"},
		"1.37 has a budget for a bare type": {"{version: 1.37}", []string{set("{type: RollingUpdate}"), "unready: db-0", image("StatefulSet", "x.invalid/app:2")}, "{ready: 2}"},
	} {
		t.Run(name, func(t *testing.T) {
			text := fmt.Sprintf("{version: 1, cluster: %s, steps: [%s, expect: %s]}", c.cluster, strings.Join(c.steps, ", "), c.expect)
			s, err := sim.Parse("story.yaml", []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			result := run(t, s, sim.Options{Checks: []sim.Check{sim.Crash}})
			if len(result.Findings) > 0 || strings.Contains(result.String(), "could not") {
				t.Error(result)
			}
		})
	}
}
