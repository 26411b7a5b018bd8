package command

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/operator/build"
)

// imageProgram is an image whose Deployment has a pod, beside other manifests.
func imageProgram(t *testing.T, pod, others string, args ...string) *Program {
	t.Helper()
	text := "{apiVersion: apps/v1, kind: Deployment, metadata: {name: operator}, spec: {template: {spec: {" + pod + "}}}}\n" + others
	manifests, err := manifest.Parse("install.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	image := &build.Image{Entrypoint: []string{"/run"}, Cmd: []string{"serve", "--level", "1"}, Env: []string{"A=image", "B=image"}, WorkingDir: "/app"}
	p, err := NewProgram(build.Command{Args: append([]string{"image:op"}, args...), Env: []string{"C=user"}, Image: image}, manifests, "")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAnImageStartsAsUnderAKubelet(t *testing.T) {
	for _, c := range []struct{ container, given, want string }{
		{"", "", "/app: /run serve --level 1"},
		{"args: [--x=$(B)]", "", "/app: /run --x=pod"},
		{"command: [/other], workingDir: /srv", "", "/srv: /other"},
		{"command: [/other, a], args: [b]", "", "/app: /other a b"},
		{"", "--level=2", "/app: /run serve --level=2"},
	} {
		p := imageProgram(t, "containers: [{name: a, "+c.container+"}]", "", strings.Fields(c.given)...)
		command, err := p.inImage(environment{"B": "pod", "C": "pod"}, environment{"A": "default"})
		if got := command.Dir + ": " + strings.Join(command.Args, " "); err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
		if !slices.Equal(command.Env[:3], []string{"A=image", "B=pod", "C=user"}) {
			t.Errorf("%+v: its variables are %q", c, command.Env)
		}
	}
}

func TestWhichContainersAreTasks(t *testing.T) {
	job := func(name, hooks, weight, image string) string {
		return fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {helm.sh/hook: %q, helm.sh/hook-weight: %q}}, "+
			"spec: {template: {spec: {containers: [{name: a, image: %s}]}}}}\n", name, hooks, weight, image)
	}
	p := imageProgram(t,
		"containers: [{name: a, image: op}], initContainers: [{name: own, image: op}, {name: wait, image: busybox}, {name: proxy, image: op, restartPolicy: Always}]",
		job("first", "pre-install", "", "op")+job("heavy", "pre-install,pre-upgrade", "10", "op")+job("light", "pre-upgrade", "2", "op")+
			job("last", "post-upgrade", "", "op")+job("plain", "", "", "op")+job("gone", "pre-delete", "", "op")+job("foreign", "pre-install", "", "kubectl"))
	names := func(tasks []Task) (text string) {
		for _, task := range tasks {
			text += task.Name[strings.LastIndex(task.Name, " "):]
		}
		return text
	}
	for upgrade, want := range map[bool]string{false: " first heavy own | plain", true: " light heavy own | last plain"} {
		before, after := p.Tasks(upgrade)
		if got := names(before) + " |" + names(after); got != want {
			t.Errorf("with upgrade=%t: got %q, want %q", upgrade, got, want)
		}
	}
	if got := strings.Join(p.LeftOut(), ", "); got != "the init container wait, the init container proxy, the Job foreign" {
		t.Error("left out are: ", got)
	}
}

func TestAnotherImageLeavesItsSidecarsTagBehind(t *testing.T) {
	manifests, err := manifest.Parse("install.yaml", []byte(`
kind: Deployment
apiVersion: apps/v1
metadata: {name: operator, labels: {version: label:v1}}
spec: {template: {spec: {containers: [{image: "op:v1", args: ["--self=op:v1", "--reloader=reloader:v1", "--db=db:v10"]}]}}}
---
{kind: ConfigMap, apiVersion: v1, metadata: {name: settings}, data: {file: "agent: 'agent:v1'"}}
`))
	if err != nil {
		t.Fatal(err)
	}
	for image, want := range map[string]string{"op:v2": "agent:v1 reloader:v1", "mirror/op:v1": ""} {
		if got := strings.Join(StaleMentions(manifests, "op:v1", image), " "); got != want {
			t.Errorf("as %s: got %q, want %q", image, got, want)
		}
	}
}
