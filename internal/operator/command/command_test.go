package command

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/pki"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/simcluster/serve"
)

func deployment(name, pod string) string {
	return "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + ", namespace: ops}, spec: {template: {spec: " + pod + "}}}\n"
}

func program(t *testing.T, command, manifests, choice string) (*Program, error) {
	t.Helper()
	objects, err := manifest.Parse("install.yaml", []byte("# manifests\n"+manifests))
	if err != nil {
		t.Fatal(err)
	}
	return NewProgram(build.Command{Args: strings.Fields(command)}, objects, choice)
}

// unstarted returns a process as far as it needs no sandbox.
func unstarted(t *testing.T, pod string) *Process {
	t.Helper()
	p, err := program(t, "op", deployment("op", pod), "")
	if err != nil {
		t.Fatal(err)
	}
	p.serving = pki.Serving{Certificate: []byte("made for it")}
	return &Process{
		Program: p, Surroundings: inprocess.Surroundings{Actor: "operator v1", Pods: noPods{}, Record: history.NewRecorder(&redact.Secrets{})},
		api: &serve.Endpoint{Token: "t0ken"},
	}
}

func storeSecret(p *Process, name string, data files) {
	secret := &corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: name}, Data: data}
	p.Record.Wrote(kube.Write{Request: kube.Request{Key: kube.KeyOf(secret)}, After: secret})
}

func TestTheOperatorsContainerIsFound(t *testing.T) {
	two := deployment("db", "{containers: [{name: db}]}") + deployment("x-controller-manager", "{containers: [{name: kube-rbac-proxy}, {name: main}]}")
	for _, c := range []struct{ manifests, choice, want string }{
		{two, "", "main"},
		{two, "db", "db"},
		{two, "x-controller-manager/kube-rbac-proxy", "kube-rbac-proxy"},
		{two, "dv", `unknown Deployment "dv"; did you mean "db"?`},
		{two, noDeployment, ""},
		{deployment("a", "{}") + deployment("b", "{}"), "", "it is not clear which Deployment is the operator's (a, b); name it with --deployment NAME or NAME/CONTAINER"},
	} {
		var got string
		if p, err := program(t, "op", c.manifests, c.choice); err != nil {
			got = err.Error()
		} else {
			got = p.container().Name
		}
		if got != c.want {
			t.Errorf("choosing %q: got %q, want %q", c.choice, got, c.want)
		}
	}
}

func TestTheCommandsOwnArgumentsWin(t *testing.T) {
	for _, c := range []struct{ command, container, want string }{
		{"op", "command: [/manager, --a], args: [--b=1]", "--a --b=1"},
		{"op", "command: [/mesh], args: [--a]", "--a"},
		{"op --b=2", "args: [--a, --b=1, --c]", "--a --c"},
		{"op -b 2", "args: [--b, one, --c]", "--c"},
		{"op start", "args: [start, --c]", "--c"},
		{"op", "args: [/manager, start]", "start"},
		{"python3 op.py", "command: [python3, -m, op], args: [--c]", "--c"},
		{"op", "command: [/bin/sh, -c], args: [exec /manager --a]", ""},
	} {
		p, err := program(t, c.command, deployment("op", "{containers: [{name: op, "+c.container+"}]}"), "")
		if got := strings.Join(p.containerArgs(), " "); err != nil || got != c.want {
			t.Errorf("%s with %s: got %q, %v; want %q", c.command, c.container, got, err, c.want)
		}
	}
}

func TestEnvironmentIsAsAKubeletGives(t *testing.T) {
	p := unstarted(t, `{serviceAccountName: robot, containers: [{name: op, resources: {limits: {cpu: 1500m}},
  envFrom: [{prefix: DB_, secretRef: {name: db}}], env: [
  {name: ACCOUNT, valueFrom: {fieldRef: {fieldPath: spec.serviceAccountName}}},
  {name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu}}},
  {name: ABSENT, valueFrom: {configMapKeyRef: {name: none, key: k, optional: true}}},
  {name: URL, value: "$(ACCOUNT):$(DB_KEY)@$(HOST)/$(LATER)/$$(CORES)"}]}]}`)
	if _, err := p.containerEnvironment(environment{"HOST": "api"}); err == nil || !strings.Contains(err.Error(), "Secret ops/db, which the install manifests lack") {
		t.Errorf("without its Secret: %v", err)
	}
	storeSecret(p, "db", files{"KEY": []byte("k")})
	env, err := p.containerEnvironment(environment{"HOST": "api"})
	if got, want := strings.Join(env.list(), " "), "ACCOUNT=robot CORES=2 DB_KEY=k HOST=api URL=robot:k@api/$(LATER)/$(CORES)"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestVolumesAreKeptCurrent(t *testing.T) {
	p := unstarted(t, `{containers: [{name: op, volumeMounts: [{name: own, mountPath: /own}, {name: issued, mountPath: /issued}]}],
  volumes: [{name: own, secret: {secretName: own-cert, optional: true}}, {name: issued, secret: {secretName: webhook-cert}}]}`)
	mounts := p.planMounts(t.TempDir())
	check := func(mount, file, want string) {
		t.Helper()
		if err := p.fillVolumes(mounts); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(filepath.Join(mounts[mount], file))
		if string(data) != want || want == "" && !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s/%s has %q, %v; want %q", mount, file, data, err, want)
		}
	}
	check(serviceAccountPath, "namespace", "ops")
	check("/issued", "tls.crt", "made for it")
	check("/own", "tls.crt", "")
	storeSecret(p, "own-cert", files{"tls.crt": []byte("first"), "old": []byte("old")})
	check("/own", "tls.crt", "first")
	storeSecret(p, "own-cert", files{"tls.crt": []byte("second")})
	check("/own", "tls.crt", "second")
	check("/own", "old", "")
}

func TestOnlyWholePathsAreRewritten(t *testing.T) {
	paths := pathMap{"/etc/op": "/v/1", "/etc/op/certs": "/v/2"}
	for text, want := range map[string]string{
		"--config=/etc/op/c.yaml":        "--config=/v/1/c.yaml",
		`{"dir":"/etc/op/certs"}`:        `{"dir":"/v/2"}`,
		"/etc/operator /usr/etc/op":      "/etc/operator /usr/etc/op",
		"https://example.com/etc/op/doc": "https://example.com/etc/op/doc",
	} {
		if got := paths.Replace(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestTheLogYieldsPanicsAndErrorsButNoSecrets(t *testing.T) {
	for line, want := range map[string]string{
		"panic: runtime error: index out of range":                                  "panic: runtime error: index out of range",
		`{"level":"error","msg":"Observed a panic","name":"a","panic":"nil map"}`:   "panic: nil map",
		`INFO	Observed a panic in reconciler: nil pointer	{"controller": "things"}`: "panic: nil pointer",
		"E1225 10:00:00 db.go:1] hunter22 was refused":                              "logged: E1225 10:00:00 db.go:1] (secret) was refused",
		"INFO no error, and no panic: all is well":                                  "",
	} {
		p := unstarted(t, "{containers: [{name: op}]}")
		storeSecret(p, "db", files{"password": []byte("hunter22\n")})
		p.log.process = p
		_, _ = p.log.Write([]byte(line[:9]))
		_, _ = p.log.Write([]byte(line[9:] + "\n"))
		got := ""
		if h := p.Record.History(); len(h) > 1 {
			got = strings.TrimPrefix(h[1].Fact.String(), "operator v1: ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// noPods is a network that takes no notice of the log.
type noPods struct{ inprocess.Pods }

func (noPods) Overhear(string) {}
