package commands

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// under runs rollcheck with the limits that a shell sets.
func under(t *testing.T, limits string, args ...string) *exec.Cmd {
	cmd := rollcheck(t, args...)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", limits + ` && exec "$@"`, "sh"}, cmd.Args...)
	return cmd
}

// capped has so much memory, and ten seconds of processor time. Past either, it dies.
func capped(t *testing.T, gibibytes int, args ...string) *exec.Cmd {
	return under(t, fmt.Sprintf("ulimit -d %d && ulimit -t 10", gibibytes<<20), args...)
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	const steps = "version: 1\nsteps:\n"
	bomb := "a: &a [x, x, x, x, x, x, x, x, x, x]"
	for _, name := range "bcdefghijk" {
		bomb += fmt.Sprintf(", %c: &%c [%s]", name, name, strings.Repeat(fmt.Sprintf("*%c, ", name-1), 10))
	}
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	object := func(data string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {" + data + "}}"
	}
	// Each of these is tried in a file of every sort.
	for name, c := range map[string]struct{ data, says string }{
		"nesting":         {"a: " + nested(201), "over the limit of 200 deep"},
		"endless nesting": {"a: " + nested(500_000), "over the limit of"},
		"aliases":         {bomb, "with its aliases expanded"},
		"long aliases":    {"a: &a " + strings.Repeat("x", 1<<20) + ", b: [" + strings.Repeat("*a, ", 10_000) + "]", "with its aliases expanded"},
		"document size":   {"a: " + strings.Repeat("x", 17<<20), "over the limit of 16 MiB"},
		"values":          {"a: [" + strings.Repeat("0,", 2_000_000) + "]", "or 1000000 values"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			manifest := write(t, filepath.Join(folder, "objects.yaml"), object(c.data))
			write(t, filepath.Join(folder, "kustomization.yaml"), "resources: [objects.yaml]")
			for _, args := range [][]string{
				{"run", write(t, filepath.Join(folder, "story.yaml"), steps+"- apply: "+object(c.data))},
				{"run", "--config", write(t, filepath.Join(folder, "config.yaml"), "version: 1\nfuzz: {pin: {.spec: {"+c.data+"}}}")},
				{"upgrade", "--reference", "-f", manifest}, {"upgrade", "--reference", "-f", folder}, {"upgrade", "--reference", "--state", manifest},
			} {
				expect(t, capped(t, 1, args...), 2, c.says)
			}
		})
	}

	const workload = `- apply: {apiVersion: apps/v1, kind: %s, metadata: {name: a}, spec: {replicas: 2000000000, selector: {matchLabels: {a: a}},
    template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: a}]}}}}`
	const custom = `- apply: [{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: apps.example.com},
    spec: {group: example.com, scope: Namespaced, names: {kind: App, plural: apps}, versions: [{name: v1, served: true, storage: true,
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}},
    {apiVersion: example.com/v1, kind: App, metadata: {name: a}, spec: {workers: [{replicas: 50001}]}}]`
	for text, says := range map[string]string{
		strings.Repeat("- advance: 1s\n", 10_001):                                        "10001 steps are over the limit of 10000",
		"- advance: 1s\ncluster: {nodes: [" + strings.Repeat("{name: a}, ", 5001) + "]}": "5001 nodes are over the limit of 5000",
		fmt.Sprintf(workload, "StatefulSet"):                                             "asks for 2000000000 pods, which is over the limit of 50000",
		fmt.Sprintf(workload, "Deployment"):                                              "asks for 2000000000 pods",
		custom:                                                                           "App default/a asks for 50001 pods",
	} {
		expect(t, capped(t, 1, "run", write(t, filepath.Join(t.TempDir(), "story.yaml"), steps+text)), 2, says)
	}

	large := write(t, filepath.Join(t.TempDir(), "large.yaml"), "")
	if err := os.Truncate(large, 257<<20); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{large, "/dev/zero"} {
		expect(t, capped(t, 2, "upgrade", "--reference", "--state", file), 2, "over the limit of 256 MiB")
	}
	many := write(t, large, strings.Repeat("---\n["+strings.Repeat("0,", 500_000)+"]\n", 41))
	expect(t, capped(t, 1, "upgrade", "--reference", "--state", many), 2, "over the limit of 20000000 values")
}

func TestAFullDiskLosesNoFile(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"report.html": {"run", "ignores-mounts", "--report"}, "state.yaml": {"save", "--reference"}} {
		file := write(t, filepath.Join(t.TempDir(), name), "earlier")
		expect(t, under(t, "ulimit -f 1", append(args, file)...), 2, "file too large")
		left, _ := os.ReadDir(filepath.Dir(file))
		if text, err := os.ReadFile(file); string(text) != "earlier" || len(left) != 1 {
			t.Errorf("%s holds %.40q, among %v: %v", name, text, left, err)
		}
	}
}

// Its last object is spoilt, so the error shows that all were read.
func TestADumpOf100MBLoads(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "dump.yaml")
	expect(t, rollcheck(t, "save", "--reference", file), 0)
	saved, err := os.ReadFile(file)
	pod := regexp.MustCompile(`(?m)^- apiVersion: v1\n  kind: Pod\n( .*\n)+`).Find(saved)
	if pod == nil {
		t.Fatalf("no pod was saved: %v", err)
	}
	var dump strings.Builder
	for dump.WriteString("apiVersion: v1\nkind: List\nitems:\n"); dump.Len() < 100e6; {
		dump.WriteString(strings.ReplaceAll(string(pod), "demo", fmt.Sprint("demo-", dump.Len())))
	}
	write(t, file, dump.String()+"- {apiVersion: v1, kind: Pod, metadata: {name: last, namespace: default}}\n")
	expect(t, under(t, "ulimit -d 3145728 && ulimit -t 120", "upgrade", "--reference", "--state", file), 2, "Pod default/last has no metadata.uid")
}
