package discover

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

type files map[string]string

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) write(t *testing.T) (root string) {
	t.Helper()
	// The folders above a repository say nothing of it.
	root = filepath.Join(t.TempDir(), "tests", "examples")
	for name, text := range f {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func expect(t *testing.T, got string, err error, want string) {
	t.Helper()
	if err != nil && !strings.Contains(err.Error(), strings.TrimPrefix(want, "error: ")) {
		t.Errorf("got the error %q, want %q", err, want)
	}
	if (err != nil) != strings.HasPrefix(want, "error: ") || err == nil && got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestMainIsFound(t *testing.T) {
	const code, empty = "package main\n\nimport _ \"os\"\n", "package main\n"
	module := files{"go.mod": "module example.com/op"}
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"as kubebuilder has it": {module.with(files{"cmd/main.go": code, "cmd/tool/main.go": code, "main.go": code}), "cmd"},
		"at the top":            {module.with(files{"main.go": code, "cmd/tool/main.go": code}), "."},
		"in a file of any name": {module.with(files{"cmd/db/run.go": code, "pkg/main.go": "package pkg"}), "cmd/db"},
		"beside its helpers":    {module.with(files{"cmd/db-operator/main.go": code, "cmd/kubectl-operator/main.go": code, "cmd/backup/main.go": code}), "cmd/db-operator"},
		"behind an empty one":   {module.with(files{"cmd/main.go": empty, "cmd/controller/main.go": code}), "cmd/controller"},
		"in the Dockerfile":     {module.with(files{"cmd/main.go": code, "cmd/db/main.go": code, "Dockerfile": "# go build ./cmd\r\nRUN go build \\\r\n -o /db cmd/db/*.go\r\n"}), "cmd/db"},
		"in a module below":     {files{"operator/go.mod": "", "operator/cmd/main.go": code, "cli/go.mod": "", "cli/main.go": code}, "operator/cmd"},
		"not among the tools":   {module.with(files{"hack/operator/main.go": code, "vendor/a/manager/main.go": code, "app/main.go": code}), "app"},
		"one of two":            {module.with(files{"cmd/a/main.go": code, "cmd/b/main.go": code}), "error: which main package is the operator's (./cmd/a, ./cmd/b)"},
		"only a generator":      {module.with(files{"gen.go": "//go:build ignore\n\n" + code}), "error: there is no main package"},
	} {
		t.Run(name, func(t *testing.T) {
			root := c.files.write(t)
			folder, err := Main(root)
			expect(t, relative(root, folder), err, c.want)
		})
	}
}

func definition(kind, spec string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%[3]s}}}}}}
`, kind, strings.ToLower(kind), spec)
}

const (
	podFields = "replicas: {type: integer, maximum: 9}, image: {type: string}, secretName: {type: string}, " +
		"nodeSelector: {type: object, additionalProperties: {type: string}}, databaseRef: {type: string}, schedule: {type: string}, " +
		"database: {type: object, properties: {name: {type: string}, namespace: {type: string}}}, " +
		"user: {type: string}, username: {type: string}, userRef: {type: string}, pool: {type: string}, " +
		"secretRef: {type: object, properties: {name: {type: string}, optional: {type: boolean}, generate: {type: boolean}}}"
	deployment = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: db-operator}\n"
	binding    = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: db}}\n" +
		"---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: db}, subjects: [{kind: ServiceAccount, name: db}]}\n"
	role = "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: db}\nrules: [{apiGroups: [example.com]}]\n"
)

var database = definition("Database", podFields)

func repositoryOf(t *testing.T, f files, module string) Repository {
	root := f.write(t)
	return Repository{Root: root, Module: filepath.Join(root, module), Install: manifest.Files{}.Read}
}

func TestManifestsAreFound(t *testing.T) {
	whole := deployment + role + database
	for name, c := range map[string]struct {
		files        files
		module, want string
	}{
		"as kubebuilder has them": {files{"config/default/all.yaml": whole, "bundle.yaml": whole}, "", "config/default"},
		"broken there":            {files{"config/default/kustomization.yaml": "resources: [gone.yaml]", "bundle.yaml": whole}, "", "error: gone.yaml"},
		"the overlay, not its base": {files{
			"k/base/kustomization.yaml": "resources: [d.yaml]", "k/base/d.yaml": deployment,
			"k/full/kustomization.yaml": "resources: [../base, r.yaml]", "k/full/r.yaml": role + database,
		}, "", "k/full"},
		"past a config/default that is only a base": {files{
			"config/default/kustomization.yaml": "resources: [all.yaml]", "config/default/all.yaml": whole + binding,
			"config/manifests/kustomization.yaml":        "{namespace: db, resources: [../default, csv.yaml]}",
			"config/manifests/csv.yaml":                  "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: db}}",
			"config/installs/default/kustomization.yaml": "{namespace: db, resources: [../../default]}",
		}, "", "config/installs/default"},
		"not those of tests or past releases": {files{"test/all.yaml": whole, "releases/db-1.2.yaml": whole, "examples/z/all.yaml": whole}, "", "examples/z/all.yaml"},
		"a folder, and CRDs apart": {files{
			"deploy/d.yaml": deployment, "deploy/r.yaml": role, "api/crds/db.yaml": database, "docs/db.yaml": database,
			"hack/crds/other.yaml": strings.ReplaceAll(database, "example.com", "other.org"),
		}, "", "deploy api/crds"},
		"outside the module": {files{"operator/go.mod": "", "deploy/all.yaml": whole}, "operator", "../deploy/all.yaml"},
		"an application's":   {files{"app.yaml": strings.ReplaceAll(whole, "db-operator", "shop")}, "", "error: name the manifests with --install"},
	} {
		t.Run(name, func(t *testing.T) {
			paths, err := repositoryOf(t, c.files, c.module).Manifests()
			expect(t, strings.Join(paths, " "), err, c.want)
		})
	}
}

func TestBothReleasesAreInstalledAlike(t *testing.T) {
	whole := deployment + role + database
	r := repositoryOf(t, files{"install.yaml": whole, "k8s/all.yaml": whole}, "")
	for earlier, want := range map[string]string{"": "install.yaml", "k8s/all.yaml": "k8s/all.yaml", "gone.yaml": "install.yaml"} {
		r.Earlier = earlier
		paths, err := r.Manifests()
		expect(t, strings.Join(paths, " "), err, want)
	}
}

func TestSamplesAreFound(t *testing.T) {
	sample := func(kind, spec string) string {
		return fmt.Sprintf("---\napiVersion: example.com/v1\nkind: %s\nmetadata: {name: demo}\nspec: {%s}\n", kind, spec)
	}
	const secret = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}}`
	plain, stub := sample("Database", "replicas: 3, image: db"), sample("Database", "")
	manifests, err := manifest.Parse("crds", []byte(database+definition("Pool", podFields)+definition("Backup", podFields)+definition("User", "")))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"as kubebuilder has them": {files{"config/samples/a.yaml": plain, "config/samples/b.yaml": sample("User", ""), "examples/a.yaml": plain}, "config/samples [Pool]"},
		"without one that never rests": {files{
			"config/samples/a.yaml": plain, "config/samples/b.yaml": sample("Backup", "schedule: '* * * * *'"),
		}, "config/samples/a.yaml [Pool]"},
		"past a stub": {files{"config/samples/a.yaml": stub, "docs/a.yaml": plain}, "docs/a.yaml [Pool]"},
		"only a stub": {files{"config/samples/a.yaml": stub}, "config/samples/a.yaml [Pool]"},
		"past those that are refused": {files{
			"examples/a.yaml": sample("Database", "replicas: 10"), "examples/b.yaml": sample("Database", "size: 3"),
			"examples/c.yaml": strings.Replace(plain, "/v1", "/v2", 1), "examples/d.yaml": plain + sample("Foreign", ""), "test/e.yaml": plain,
		}, "test/e.yaml [Pool]"},
		"past those that would not run": {files{
			"examples/a.yaml": sample("Database", "nodeSelector: {gpu: a}"), "examples/b.yaml": sample("Database", "replicas: 0"),
			"examples/c.yaml": sample("Database", "secretName: login"), "test/d.yaml": plain,
		}, "test/d.yaml [Pool]"},
		"with what they name":                  {files{"examples/a.yaml": sample("Database", "secretName: login"), "examples/more/s.json": secret}, "examples/a.yaml examples/more/s.json [Pool]"},
		"without what is optional":             {files{"examples/a.yaml": sample("Database", "secretRef: {name: login, optional: true}"), "test/b.yaml": plain}, "examples/a.yaml [Pool]"},
		"without what is generated":            {files{"examples/a.yaml": sample("Database", "secretRef: {name: login, generate: true}"), "test/b.yaml": plain}, "examples/a.yaml [Pool]"},
		"not without what is needed":           {files{"examples/a.yaml": sample("Database", "secretRef: {name: login, optional: false}"), "test/b.yaml": plain}, "test/b.yaml [Pool]"},
		"without a user that it makes":         {files{"examples/a.yaml": sample("Database", "user: shop, username: shop"), "test/b.yaml": plain}, "examples/a.yaml [Pool]"},
		"not without a user that it refers to": {files{"examples/a.yaml": sample("Database", "userRef: shop"), "test/b.yaml": plain}, "test/b.yaml [Pool]"},
		"not without pods that it names":       {files{"examples/a.yaml": sample("Database", "pool: shop"), "test/b.yaml": plain}, "test/b.yaml [Pool]"},
		"with what is optional, if it is there": {files{
			"examples/a.yaml": sample("Database", "secretRef: {name: login, optional: true}"), "examples/s.json": secret,
		}, "examples/a.yaml examples/s.json [Pool]"},
		"the one that is named for its kind": {files{
			"examples/database_sharded.yaml": plain, "examples/data-base.sample.yaml": sample("Database", "replicas: 1, image: database"),
		}, "examples/data-base.sample.yaml [Pool]"},
		"past that one, if it would not run": {files{
			"examples/database_sharded.yaml": plain, "examples/database.yaml": sample("Database", "secretName: login"),
		}, "examples/database_sharded.yaml [Pool]"},
		"one for each kind with pods": {files{
			"examples/a.yaml": sample("Database", "replicas: 1"), "examples/b.yaml": plain, "examples/c.yaml": sample("Backup", "image: db"),
			"docs/pool.yaml": sample("Pool", "databaseRef: demo"),
		}, "examples/b.yaml docs/pool.yaml []"},
		"not a second kind that is in doubt": {files{"examples/a.yaml": plain, "examples/b.yaml": sample("Pool", "databaseRef: other")}, "examples/a.yaml [Pool]"},
		"not one that names another namespace": {files{
			"examples/a.yaml": plain, "examples/b.yaml": sample("Pool", "database: {name: demo, namespace: prod}"),
			"test/c.yaml": sample("Pool", "database: {name: demo, namespace: default}"),
		}, "examples/a.yaml test/c.yaml []"},
		"not a chart's template": {files{"chart/Chart.yaml": "name: a", "chart/templates/a.yaml": plain}, "error: no other file with a valid Database or Pool"},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := repositoryOf(t, c.files, "").Samples(manifests)
			expect(t, fmt.Sprint(strings.Join(found.Paths, " "), " ", found.Lacking), err, c.want)
		})
	}
}
