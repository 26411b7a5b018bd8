package manifest_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

func configMap(name string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "` + name + `"}}`
}

func TestRead(t *testing.T) {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"folder/1.yaml":              "---\n# Source: chart\n---\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a}\r\n---\n" + configMap("b"),
		"folder/2.json":              "\ufeff" + `{"apiVersion": "v1", "kind": "List", "items": [` + configMap("c") + `]}`,
		"folder/README.md":           "not a manifest",
		"folder/deeper/3.yaml":       configMap("d"),
		"overlay/kustomization.yaml": "namePrefix: x-\nresources: [../base]",
		"base/kustomization.yaml":    "resources: [map.yaml]",
		"base/map.yaml":              configMap("e"),
		"empty.yaml":                 "# nothing",
		"nameless.yaml":              configMap("f") + "\n" + configMap(""),
		"prose.yaml":                 "hello",
		"up/kustomization.yaml":      "resources: [../base/map.yaml]",
		"none/kustomization.yaml":    "resources: []",
		"hook.yaml":                  "{apiVersion: batch/v1, kind: Job, metadata: {generateName: migrate-}}",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	for path, want := range map[string]string{
		"folder":                     "a b c",
		"overlay":                    "x-e",
		"up":                         "e",
		"hook.yaml":                  "migrate-951d2",
		"overlay/kustomization.yaml": "x-e",
		"empty.yaml":                 "empty.yaml holds no Kubernetes objects",
		"none":                       "none holds no Kubernetes objects",
		"nameless.yaml":              "nameless.yaml:1: item 2: this ConfigMap needs metadata.name",
		"prose.yaml":                 "prose.yaml:1: this is a lone value, and not a Kubernetes object",
		"absent":                     "open absent: file does not exist",
	} {
		objects, err := manifest.Files{FS: files}.Read(path)
		var got []string
		for _, o := range objects {
			got = append(got, o.GetName())
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
