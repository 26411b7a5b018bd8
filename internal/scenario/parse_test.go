package scenario_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/scenario"
)

var files = manifest.Files{FS: fstest.MapFS{
	"cases/app.yaml": {Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")},
}}

// Users keep their scenarios, so this text must load for as long as rollcheck exists.
const versionOne = `version: 1
name: everything
cluster: {version: 1.30, nodes: [{name: a, zone: z, labels: {gpu: "true"}}], startDelay: 5s, badImages: [app:bad]}
declare:
- {kind: App, groupLabel: group, atomic: true, replicas: .spec.replicas, maxUnavailable: 1, minAvailable: 50%,
   hold: .spec.paused or .spec.strategy=OnDelete, suspended: .spec.suspend, revisionLimit: 3, restartsOnConfig: true}
waive:
- {check: crash, path: .spec, from: v1, to: v2, reason: known}
steps:
- release: v1
- release: {name: v2, overlap: 30s}
- apply: app.yaml
- apply: [&map {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}, {<<: *map, metadata: {name: c}}]
- patch: {object: App/a, merge: {spec: {x: null}}}
  settle: false
- patch: {object: App/ns/a, json: [{op: remove, path: /spec}]}
- patch: {object: Deployment.apps/a, strategic: {spec: {}}}
- scale: {object: App/a, replicas: 0}
- delete: App/a
- delete: {object: App/a, propagation: Orphan, force: true}
- restart: App/a
- restart: {object: App/a, template: ".spec.roles[0].template", annotation: at}
- kill: a
- evict: role=worker
- crashContainer: ns/a
- unready: a
- ready: a
- drain: a
- lose: a
- restore: a
- cluster: 1.30
- cluster: {version: 1.34.0, drain: true}
- inject: {default: {pod: {hostUsers: true}, container: {securityContext: {procMount: Default}}, within: .securityContext}}
- inject: {sidecar: {name: proxy, image: proxy}, kinds: [Pod]}
- inject: {resources: {requests: {cpu: 100m, memory: 1024}}}
- hold: pods
- unhold: "*"
- delay: {watch: pods, by: 5s}
- expire: pods
- fail: {verb: create, resource: pods, name: a, times: 2, as: lost-reply}
- operator: resync
- advance: 1h
- settle: true
- await: {disrupted: 1}
- expect: {of: Pod, labels: a=b, count: 1, atMost: 1, ready: 1, fields: {.spec.x: null}, order: [a=1, a=2]}
- expect: {finding: crash}
`

func parse(text []byte) (*scenario.Scenario, error) {
	return scenario.Parse(files, "cases/s.yaml", text)
}

func TestVersionOneLoads(t *testing.T) {
	s, err := parse([]byte(versionOne))
	if err != nil {
		t.Fatal(err)
	}
	if s.Name != "everything" || s.Cluster.Version != "1.30" || s.Declarations[0].MaxUnavailable != "1" || len(s.Waivers) != 1 || len(s.Steps) != 36 {
		t.Errorf("got %+v", s)
	}
	for i, want := range map[int]struct {
		text   string
		line   int
		settle bool
	}{
		2:  {"apply ConfigMap/a", 12, true},
		3:  {"apply ConfigMap/b, ConfigMap/c", 13, true},
		4:  {"patch App/a", 14, false},
		20: {"change the cluster to 1.30", 31, true},
		33: {"await Pod: 1 disrupted", 44, false},
	} {
		if got := s.Steps[i]; got.String() != want.text || got.Line != want.line || got.Settle != want.settle {
			t.Errorf("step %d is %q on line %d, settle %t; want %+v", i, got, got.Line, got.Settle, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	const start = "version: 1\nsteps:\n"
	bomb := start + "- apply:\n    a: &a [x, x, x, x, x, x, x, x, x, x]\n"
	for _, name := range "bcdefghijk" {
		bomb += "    " + string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 10) + "]\n"
	}
	for text, want := range map[string]string{
		"":                         "s.yaml: the file is empty",
		"kind: Pod":                "s.yaml:1: this is not a scenario",
		"version: 2\nfuture: x":    "s.yaml:1: this rollcheck reads scenarios of version 1, not 2",
		"version: 1":               "has no steps",
		"version: 1\nstep: []":     `s.yaml:2: unknown field "step"; did you mean "steps"?`,
		"version: 1\nversion: 1":   `s.yaml:2: "version" is given already, on line 1`,
		"version: 1\n---\na: b":    "s.yaml:3: a second document",
		start + "- realease: v1":   `s.yaml:3: unknown step "realease"; did you mean "release"?`,
		start + "- settle":         `s.yaml:3: write a step as "kind: value"`,
		start + "- settle: false":  "does nothing",
		start + "- kill:":          "kill needs a value",
		start + "- advance: 5":     "advance: expected a duration",
		start + "- cluster: 1.12":  "1.12",
		start + "- delete: a":      "name the object as Kind/name",
		start + "- expect: {}":     "asserts nothing",
		start + "- apply: no.yml":  "cases/no.yml",
		start + "- apply: {a: b}":  "needs apiVersion and kind",
		start + "- apply: &a [*a]": "values nest over the limit of 200 deep",
		bomb:                       "with its aliases expanded",

		start + strings.Repeat("- kill: a\n", 10_001):                 "s.yaml:2: 10001 steps are over the limit of 10000",
		start + "- kill: a\n  drain: b":                               "s.yaml:4: a step does one thing",
		start + "- scale:\n    object: A/a\n    replica: 1":           `s.yaml:5: scale: unknown field "replica"; did you mean "replicas"?`,
		start + "- scale: {object: A/a, replicas: many}":              `expected a whole number, not "many"`,
		start + "- scale: {object: A/a, replicas: 1.5}":               "expected a whole number",
		start + "- patch: {object: A/a, json: {}}":                    "takes a list",
		start + "- expect: {finding: spurious}":                       "unknown check",
		start + "- expect: {of: App, ready: 1}":                       "are about pods",
		start + "- fail: {as: lost}":                                  "choose from conflict, crash, error, lost-reply",
		start + "- inject: {default: {pod: {hostUser: true}}}":        `unknown field "hostUser"`,
		start + "- inject: {sidecar: {name: a, imag: b}}":             `did you mean "image"?`,
		start + "- kill: a\nwaive: [{check: crash}]":                  "s.yaml:4: the waiver of \"crash\" needs a reason",
		start + "- kill: a\ncluster: {nodes: [{name: a}, {name: a}]}": "a name of its own",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: want %q, got %v", text, want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(versionOne))
	for line := range bytes.Lines([]byte(versionOne)) {
		f.Add(append([]byte("version: 1\nsteps:\n"), line...))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := parse(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "cases/s.yaml") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		for _, step := range s.Steps {
			if step.String() == "" || step.Line == 0 {
				t.Errorf("a step has no text or line: %+v", step)
			}
		}
	})
}
