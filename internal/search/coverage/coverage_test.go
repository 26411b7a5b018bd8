package coverage_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
	"github.com/rollcheck/rollcheck/reference/harness"
	"github.com/rollcheck/rollcheck/sim"
)

const (
	install = `version: 1
steps:
- release: v2
- apply: &demo
    apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: demo}
    spec: {replicas: 2, roles: [{name: worker, template: {spec: {containers: [{name: app, image: "app:1"}]}}}]}
`
	edit       = "- patch: {object: GroupSet/demo, json: [{op: add, path: /spec/roles/0/template/spec/containers/0/image, value: 'app:2'}]}\n"
	midRollout = edit + "  settle: false\n- await: {disrupted: 1}\n"
)

func TestSituationsAreCountedOnlyWhenReached(t *testing.T) {
	options, err := harness.Options("")
	if err != nil {
		t.Fatal(err)
	}
	options.Checks = []sim.Check{sim.Crash}
	read := func(steps string) coverage.Sighting {
		s, err := scenario.Parse(manifest.Files{}, "test.yaml", []byte(install+steps))
		if err != nil {
			t.Fatal(err)
		}
		result, err := engine.Try(t.Context(), s, options.Engine(), engine.Shortcuts{Sample: true})
		if err != nil {
			t.Fatal(err)
		}
		return coverage.Read(result.History, []string{"v1", "v2", "v3"})
	}
	for steps, want := range map[string]string{
		"":                                 "no edit",
		"- kill: '#3'":                     "no edit",
		"- expire: pods":                   "no edit, watch expired",
		edit:                               "rollout",
		edit + "- release: v3":             "rollout, upgrade",
		midRollout + "- release: v1":       "rollout, rollback, upgrade or rollback mid-rollout",
		midRollout + "- operator: restart": "rollout, operator restart mid-rollout",
		midRollout + "- kill: '#0'":        "rollout, pod failure mid-rollout",
		midRollout + "- drain: node-a":     "rollout, pod failure mid-rollout, node failure mid-rollout",
		"- scale: {object: GroupSet/demo, replicas: 1}":                        "",
		"- delete: GroupSet/demo\n- apply: *demo":                              "object recreated under its name",
		"- fail: {verb: create, resource: pods, skip: 1, as: crash}\n" + edit:  "rollout, crash after a write",
		"- fail: {verb: create, resource: pods, skip: 2, as: crash}\n" + edit:  "rollout",
		"- fail: {verb: delete, as: lost-reply}\n- fail: {verb: get}\n" + edit: "rollout, read failed, reply lost",
		"- delay: {watch: pods, by: 1m}\n" + edit:                              "rollout, stale read before a delete",
	} {
		got := read(steps).Situations
		// A drain's evictions and a relist can each outrun a watch.
		if !strings.Contains(steps, "delay") && strings.Count(steps, "\n") > 1 {
			got = slices.DeleteFunc(got, func(s string) bool { return strings.HasPrefix(s, "stale") })
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("after\n%s\ngot %q, want %s", steps, got, want)
		}
	}

	seen := read(edit + "- kill: absent\n- kill: '#0'")
	if seen.Stopped != 4 || seen.Pods != 2 || !slices.Contains(seen.Watches, "pods") || !slices.Contains(seen.Owned, "ControllerRevision") ||
		!slices.Contains(seen.Requests, coverage.Request{Step: 3, Verb: "create", Resource: "pods", Count: 2, FirstChange: 1}) {
		t.Errorf("got %+v", seen)
	}
}
