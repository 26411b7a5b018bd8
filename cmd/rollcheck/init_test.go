package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/scenario/config"
)

// inRepository moves to a copy of the kubebuilder example, in a folder of a repository with
// a tag. change comes before the tag. Its main package does not compile, so that a test
// fails at once if it comes to a build.
func inRepository(t *testing.T, change string) {
	t.Helper()
	t.Setenv("ROLLCHECK_CACHE", t.TempDir())
	t.Chdir(t.TempDir())
	if err := errors.Join(
		os.CopyFS("operator", os.DirFS(filepath.Join(repository, "examples/kubebuilder"))),
		os.WriteFile("operator/cmd/main.go", []byte("package main\n\nimport _ \"absent\"\n"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	shell(t, "git init -qb trunk; "+change+"; git add .; git -c user.name=test -c user.email=test@example.com commit -qm first; git tag v1.0.0")
}

func shell(t *testing.T, text string) {
	t.Helper()
	if output, err := exec.Command("sh", "-ec", text).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func says(t *testing.T, line string, status int, texts ...string) {
	t.Helper()
	got, stdout, stderr := command(t, line)
	if got != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(stdout+stderr, text) }) {
		t.Errorf("%s: want status %d and %q, got %d:\n%s%s", line, status, texts, got, stdout, stderr)
	}
}

func TestInitWritesWhatItFinds(t *testing.T) {
	inRepository(t, "mv operator/config/samples 'my examples'; rm 'my examples/kustomization.yaml'; mv operator/config/default operator/config/install")
	t.Chdir("operator")
	says(t, "init", 0, "wrote rollcheck.yaml", "wrote ../.github/workflows/rollcheck.yaml", "an upgrade from v1.0.0")
	c := must(config.LoadDefault())
	got := slices.Concat([]string{c.Main}, c.Install, c.Samples)
	if want := []string{must(filepath.Abs("cmd")), "//config/install", "//../my examples/data_v1_keystore.yaml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	workflow := string(must(os.ReadFile("../" + workflowFile)))
	for _, want := range []string{`branches: ["trunk"]`, "fetch-depth: 0", "uses: rollcheck/rollcheck@", `working-directory: "operator"`} {
		if !strings.Contains(workflow, want) {
			t.Errorf("want %q in:\n%s", want, workflow)
		}
	}
	says(t, "upgrade", 2, "building ./cmd in ")
	says(t, "init", 2, "give --force")

	// A path that the tag lacks cannot be a setting.
	shell(t, "mv config/install config/default")
	says(t, "init --force --no-workflow", 0, "manifests: //config/default")
	if c := must(config.LoadDefault()); len(c.Install) > 0 {
		t.Errorf("the file has %q for both releases", c.Install)
	}
	says(t, "upgrade", 2, "found the manifests of v1.0.0: //config/install", "building")
}

func TestInitLeavesOutSamplesThatCannotBeTested(t *testing.T) {
	inRepository(t, `cp "`+filepath.Join(repository, "examples/kubebuilder/cmd/main.go")+`" operator/cmd
		cd operator/config/samples
		{ sed 's/name: sample/name: stuck/' data*.yaml; echo '  image: registry.invalid/app:1'; } > stuck.yaml
		echo '- stuck.yaml' >> kustomization.yaml
		cd ../../..`)
	t.Chdir("operator")
	wantSamples := func(want string) {
		t.Helper()
		if got := must(config.LoadDefault()).Samples; !slices.Equal(got, []string{want}) {
			t.Errorf("the file has the samples %q, want %q", got, want)
		}
	}
	says(t, "init --no-trial", 0)
	wantSamples("//config/samples")

	says(t, "init --force", 0, "left out:  //config/samples/stuck.yaml, since KeyStore default/stuck was not tested")
	wantSamples("//config/samples/data_v1_keystore.yaml")
	if text := string(must(os.ReadFile(config.DefaultFile))); !strings.Contains(text, "\n#- //config/samples/stuck.yaml\n") {
		t.Errorf("the file does not have it as a comment:\n%s", text)
	}

	// With no sample left, an upgrade could not say what each one needs.
	shell(t, "git tag -d v1.0.0; echo '  image: registry.invalid/app:1' >> config/samples/data_v1_keystore.yaml")
	says(t, "init --force", 0, "apply the samples")
	wantSamples("//config/samples")
}

func TestInitWritesItsFileThoughTheTrialFails(t *testing.T) {
	inRepository(t, "cd operator/config/samples; rm kustomization.yaml; sed 's/name: sample/name: other/' data*.yaml > other.yaml; cd ../../..")
	t.Chdir("operator")
	says(t, "init", 0, "the samples could not be tried: ", "building ./cmd at v1.0.0", "wrote rollcheck.yaml")
	if got := must(config.LoadDefault()).Samples; !slices.Equal(got, []string{"//config/samples"}) {
		t.Errorf("the file has the samples %q", got)
	}
}

func TestMistakesComeBeforeTheFirstBuild(t *testing.T) {
	inRepository(t, "true")
	shell(t, `sed 's/replicas:/replics:/' operator/config/samples/data*.yaml > typo.yaml
		sed 's,com/v1,com/v2,' operator/config/samples/data*.yaml > v2.yaml
		sed 's/scope: Namespaced/scope: Both/' operator/config/crd/bases/*.yaml > crd.yaml
		printf 'version: 1\ndeclare: [{kind: Keystor}]' > declare.yaml`)
	for flags, want := range map[string]string{
		"-f absent.yaml":         "absent.yaml: no such file",
		"-f //absent":            "its source has no absent",
		"-f typo.yaml":           `did you mean "replicas"`,
		"-f v2.yaml":             `unknown version "v2"`,
		"--to-install //absent":  `release "current": its source has no absent`,
		"--to-install crd.yaml":  "spec.scope",
		"--deployment manager2":  `unknown Deployment "manager2"`,
		"--config declare.yaml":  `unknown kind "Keystor"`,
		"--helm-set a=b":         "no chart to give them to",
		"--to ./operator/api/v1": "name the folder that has the operator's func main",
	} {
		if !strings.Contains(flags, "--to ") {
			flags += " --to ."
		}
		status, _, stderr := command(t, "upgrade --from v1.0.0 "+flags)
		if status != 2 || !strings.Contains(stderr, want) || strings.Contains(stderr, "building") {
			t.Errorf("%s: want %q before any build, got status %d:\n%s", flags, want, status, stderr)
		}
	}
}
