package fieldpath

import (
	"testing"

	"sigs.k8s.io/yaml"
)

const object = `
metadata:
  labels: {example.com/team: db}
spec:
  containers:
  - {name: app, image: "app:1", port: 80}
  - {name: proxy, image: "proxy:2", port: 81}
`

// Each spelling serves a declaration, which reads an object, and a waiver, which reads a diff.
func TestOneSyntaxReadsObjectsAndCoversDiffs(t *testing.T) {
	var content map[string]any
	if err := yaml.Unmarshal([]byte(object), &content); err != nil {
		t.Fatal(err)
	}
	const team, appImage = ".metadata.labels[example.com/team]", ".spec.containers[app].image"
	for path, want := range map[string]struct{ value, covers string }{
		team:                                   {"db", team},
		`.metadata.labels.example\.com/team`:   {"db", team},
		`.metadata.labels['example.com/team']`: {"db", team},
		".metadata.labels.*":                   {"db", team},
		appImage:                               {"app:1", appImage},
		`.spec.containers[?(@.name=="app")].image`:     {"app:1", appImage},
		".spec.containers[*].image":                    {`["app:1","proxy:2"]`, appImage},
		".spec..image":                                 {`["app:1","proxy:2"]`, appImage},
		".spec.containers[proxy].image":                {"proxy:2", ""},
		".spec.containers[-1].image":                   {"proxy:2", ""},
		".spec.containers[2].image":                    {"null", ""},
		".spec.containers[ap].image":                   {"null", ""},
		".spec.container":                              {"null", ""},
		".spec.containers[0:1].image":                  {"app:1", ""},
		`.spec.containers[?(@.image=="proxy:2")].name`: {"proxy", ""},
	} {
		if got := Text(Get(content, path)); got != want.value {
			t.Errorf("%s is %s, not %s", path, got, want.value)
		}
		for _, field := range []string{team, appImage} {
			if Covers(path, field) != (field == want.covers) {
				t.Errorf("that %s covers %s is %t", path, field, Covers(path, field))
			}
		}
	}
}

func TestAPathCoversWhatIsUnderIt(t *testing.T) {
	for _, field := range []string{".spec.containers[order]", ".spec.containers[app].args[2]", ".spec.containers[app].env[a]b].value"} {
		if !Covers(".spec.containers", field) || Covers(".spec.volumes", field) {
			t.Error(field)
		}
	}
}

func TestBadPaths(t *testing.T) {
	for _, path := range []string{"", "spec", ".", ".spec.", ".spec[", ".spec[]", ".spec replicas", ".spec[?(@.a==)"} {
		if Validate(path) == nil {
			t.Errorf("%q was accepted", path)
		}
	}
	if ValidateCover(`.spec.containers[?(@.image=="app:1")]`) == nil {
		t.Error("a diff has no object for a filter to read")
	}
}
