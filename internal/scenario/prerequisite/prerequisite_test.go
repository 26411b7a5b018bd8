package prerequisite

import (
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

func TestOnlyWhatIsNamedAndMissingIsMade(t *testing.T) {
	sample := func(spec string) string {
		return "---\n{apiVersion: example.com/v1, kind: Database, metadata: {name: db}, spec: {" + spec + "}}\n"
	}
	const (
		class  = "---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}}\n"
		volume = "---\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {storageClassName: fast}}\n"
	)
	fast := sample("storage: {storageClassName: fast}")
	for name, c := range map[string]struct{ samples, manifests, want string }{
		"a namespace":         {samples: "{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: prod}}", want: "Namespace/prod"},
		"classes":             {samples: fast + sample("priorityClassName: high, runtimeClassName: kata"), want: "StorageClass/fast PriorityClass/high RuntimeClass/kata"},
		"once":                {samples: fast + sample("storageClass: fast"), want: "StorageClass/fast"},
		"among the samples":   {samples: fast + class},
		"among the manifests": {samples: fast, manifests: class},
		"a volume by hand":    {samples: fast + volume},
		"built in":            {samples: sample("storageClassName: standard, priorityClassName: system-node-critical")},
		"no name":             {samples: sample("storageClassName: '', storageClass: '-', namespace: other")},
	} {
		samples, err := manifest.Parse("samples", []byte(c.samples))
		if err != nil {
			t.Fatal(err)
		}
		manifests, _ := manifest.Parse("manifests", []byte(c.manifests)) // Most have none.
		var made []string
		for _, o := range Of(samples, manifests) {
			made = append(made, o.GetKind()+"/"+o.GetName())
		}
		if got := strings.Join(made, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
