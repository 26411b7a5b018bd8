package build

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// publish adds a version of a module to a proxy that is a folder.
func publish(t *testing.T, proxy, path, version string, files map[string]string) {
	t.Helper()
	files["go.mod"] = "module " + path + "\n"
	var archive strings.Builder
	zipped := zip.NewWriter(&archive)
	for name, text := range files {
		w, err := zipped.Create(path + "@" + version + "/" + name)
		if err == nil {
			_, err = io.WriteString(w, text)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := filepath.Join(proxy, path, "@v")
	listed, _ := os.ReadFile(filepath.Join(folder, "list")) // There is none before the first version.
	errs := []error{zipped.Close(), os.MkdirAll(folder, 0o755)}
	for name, text := range map[string]string{
		"list": string(listed) + version + "\n", version + ".zip": archive.String(),
		version + ".mod": files["go.mod"], version + ".info": fmt.Sprintf(`{"Version":%q}`, version),
	} {
		errs = append(errs, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// fakeLibraries publishes two minor versions of tiny libraries. In the second, PodSpec gains a
// field, ObjectMeta is encoded in another way, a tag loses an ",inline" that did nothing, an alpha
// package goes, and controller-runtime and client-go each lose a function.
func fakeLibraries(t *testing.T) {
	t.Helper()
	proxy := t.TempDir()
	for version, field := range map[string]string{"v0.33.0": "", "v0.34.0": "\tGone bool\n", "v0.34.2": "\tHostnameOverride *string\n", "v0.35.0-beta.0": ""} {
		created, embedded := "created,omitzero", ""
		if field == "" {
			created, embedded = "created", ",inline"
		}
		api := map[string]string{
			"core/v1/types.go": "package v1\nimport meta \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n" +
				"type PodTemplateSpec struct {\n\tmeta.ObjectMeta `json:\"" + embedded + "\"`\n\tSpec PodSpec\n}\ntype PodSpec struct {\n" + field + "}\n",
			"core/v1/generated.pb.go": "package v1\nvar Printed = []string{`&PodSpec{`,\n\"" + version + "\"}\n",
		}
		client := "package client\nfunc Get() {}\n"
		if field == "" {
			api["scheduling/v1alpha1/types.go"] = "package v1alpha1\n"
			client = "package client\nimport _ \"k8s.io/api/scheduling/v1alpha1\"\nfunc Get() {}\nfunc Old() {}\n"
		}
		publish(t, proxy, apiModule, version, api)
		publish(t, proxy, "k8s.io/client-go", version, map[string]string{"client.go": client})
		publish(t, proxy, machineryModule, version, map[string]string{
			"pkg/apis/meta/v1/types.go": "package v1\ntype ObjectMeta struct { Created int `json:\"" + created + "\"` }\n",
		})
	}
	publish(t, proxy, runtimeModule, "v0.21.0", map[string]string{"runtime.go": "package runtime\nfunc Start() {}\nfunc Old() {}\n"})
	publish(t, proxy, runtimeModule, "v0.22.0", map[string]string{"runtime.go": "package runtime\nfunc Start() {}\n"})
	for name, value := range map[string]string{
		"GOPROXY": "file://" + proxy, "GOSUMDB": "off", "GOFLAGS": "-modcacherw", "GOMODCACHE": t.TempDir(), cacheVariable: t.TempDir(),
	} {
		t.Setenv(name, value)
	}
}

func TestABumpRaisesWhatCompiles(t *testing.T) {
	fakeLibraries(t)
	for _, c := range []struct{ has, wanted, calls, want string }{
		{"v0.33.0", "", "ctrl.Start()", `k8s.io/* v0.34.2 and controller-runtime v0.22, after 0; gained [PodSpec.HostnameOverride], recoded [ObjectMeta.Created from "created" to "created,omitzero"]; prints v0.34.2`},
		{"v0.33.0", "1.34.0", "ctrl.Old()", "k8s.io/* v0.34.0, after 1; gained [PodSpec.Gone]"},
		{"v0.33.0", "", "client.Old()", "k8s.io/api and apimachinery v0.34.2, after 2; gained [PodSpec.HostnameOverride]"},
		{"v0.34.2", "", "ctrl.Start()", "one more field, after 0; gained [PodSpec.FutureField], recoded []; prints FutureField:nil,"},
		{"v0.34.0", "v0.34", "ctrl.Start(); _ = core.PodSpec{}.Gone", "does not build with any of the newer libraries"},
		{"v0.34.0", "v0.34", "_ = core.PodSpec{}.Gone", "then run rollcheck upgrade --from HEAD"},
		{"v0.34.2", "v0.33", "ctrl.Start()", "would raise nothing"},
		{"v0.34.2", "v0.40", "ctrl.Start()", "has no release v0.40"},
	} {
		got, err := bumped(t, c.has, c.wanted, c.calls)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v:\ngot %s", c, got)
		}
	}
}

// bumped describes the bump of a program that has a version of the libraries, and makes some calls.
func bumped(t *testing.T, has, wanted, calls string) (string, error) {
	t.Helper()
	dir := t.TempDir()
	modFile := fmt.Sprintf("module example.com/op\ngo 1.24\nrequire (\n%s %s\n%s %[2]s\nk8s.io/client-go %[2]s\n%[4]s v0.21.0\n)\nreplace %[1]s => %[1]s %[2]s\n", apiModule, has, machineryModule, runtimeModule)
	source := "package main\nimport core \"k8s.io/api/core/v1\"\nimport ctrl \"" + runtimeModule + "\"\nimport client \"k8s.io/client-go\"\n" +
		"func main() { ctrl.Start(); client.Get(); " + calls + "; print(core.Printed[1]) }\n"
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(modFile), 0o644), os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o644),
		exec.CommandContext(t.Context(), "go", "-C", dir, "mod", "tidy").Run(),
	)
	if err != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	c, err := Locate(t.Context(), ".", Settings{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	bump, err := c.Bump(t.Context(), wanted, t.Output())
	if after, _ := os.ReadFile(filepath.Join(dir, "go.mod")); string(after) != string(before) {
		t.Errorf("go.mod became:\n%s", after)
	}
	if err != nil {
		return "", err
	}
	printed, err := exec.CommandContext(t.Context(), c.Args[0]).CombinedOutput()
	return fmt.Sprintf("%s, after %d; gained %v, recoded %v; prints %s", bump.With, len(bump.Failed), bump.Changes.Gained, bump.Changes.Recoded, printed), err
}
