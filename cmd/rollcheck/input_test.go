package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	kyaml "sigs.k8s.io/yaml"
)

const (
	groupSet = `apiVersion: reference.rollcheck.dev/v1alpha1
kind: GroupSet
metadata:
  name: demo
  annotations: {note: "naïve 🙂", again: "naïve 🙂"}
spec:
  roles:
  - name: leader
    template:
      spec:
        containers:
        - name: app
          image: app:1
`
	script = `apiVersion: v1
kind: ConfigMap
metadata: {name: script}
data:
  start: |
    #!/bin/sh
    ---
    exec app
`
	story = `version: 1
steps:
- release: v3
- apply: my objects.yaml
- restart: {object: GroupSet/demo, template: ".spec.roles[0].template"}
- expect: {of: GroupSet, fields: {.metadata.annotations.again: "naïve 🙂"}}
`
	settings = "version: 1\nscenarios: [my story.yaml]\nchecks: [crash, missed-rollout]\nwaive: [{check: crash, reason: naïve 🙂}]\n"
)

// A form writes YAML documents as one file.
type form func(documents ...string) string

func joined(documents ...string) string { return strings.Join(documents, "---\n") }
func crlf(documents ...string) string   { return strings.ReplaceAll(joined(documents...), "\n", "\r\n") }

func utf16(order unicode.Endianness) form {
	return func(documents ...string) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(documents...)))
	}
}

func each(rewrite func(string) string) form {
	return func(documents ...string) (file string) {
		for _, document := range documents {
			file += rewrite(document)
		}
		return file
	}
}

func asJSON(document string) string {
	var text bytes.Buffer
	if err := json.Indent(&text, must(kyaml.YAMLToJSON([]byte(document))), "", "\t"); err != nil {
		panic(err)
	}
	// As Python and PowerShell write it.
	return strings.ReplaceAll(text.String(), "🙂", `\ud83d\ude42`) + "\n"
}

// withAliases writes each repeat of a value as an alias of the first.
func withAliases(document string) string {
	first := map[string]*yaml.Node{}
	var walk func(*yaml.Node)
	walk = func(n *yaml.Node) {
		for i, child := range n.Content {
			text := string(must(yaml.Marshal(child)))
			switch {
			case n.Kind == yaml.MappingNode && i%2 == 0:
			case first[text] != nil:
				n.Content[i] = &yaml.Node{Kind: yaml.AliasNode, Value: first[text].Anchor}
			default:
				first[text], child.Anchor = child, fmt.Sprint("a", len(first))
				walk(child)
			}
		}
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(document), &root); err != nil {
		panic(err)
	}
	walk(&root)
	return "---\n" + string(must(yaml.Marshal(&root)))
}

// wrapped leaves alone what is no Kubernetes object.
func wrapped(documents ...string) string {
	if strings.HasPrefix(documents[0], "version:") {
		return documents[0]
	}
	items := each(func(d string) string { return "- " + strings.ReplaceAll(strings.TrimSpace(d), "\n", "\n  ") + "\n" })
	return "apiVersion: v1\nitems:\n" + items(documents...) + "kind: List\nmetadata:\n  resourceVersion: \"\"\n"
}

var forms = map[string]form{
	"CRLF":            crlf,
	"byte-order mark": func(d ...string) string { return "\ufeff" + crlf(d...) },
	"UTF-16":          utf16(unicode.LittleEndian),
	"UTF-16BE":        utf16(unicode.BigEndian),
	"comments": each(func(d string) string {
		return "--- # one\n" + regexp.MustCompile(`(?m)^\w`).ReplaceAllString(d, "# a: [b\n\n$0")
	}),
	"anchors":         each(withAliases),
	"empty documents": each(func(d string) string { return "---\n\n---\n" + d + "...\n---\nnull\n---\n" }),
	"List":            wrapped,
	"JSON":            each(asJSON),
	"JSON List":       func(d ...string) string { return asJSON(wrapped(d...)) },
	"Helm": each(func(d string) string {
		return "---\n# Source: c/templates/off.yaml\n\n---\n# Source: c/templates/a.yaml\n" + d
	}),
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// folderOf has a space in its name.
func folderOf(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll("my folder", 0o755), os.WriteFile(filepath.Join("my folder", name), []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func runArgs(t *testing.T, status int, args ...string) string {
	t.Helper()
	var printed bytes.Buffer
	if got := execute(t.Context(), args, &printed, &printed); got != status {
		t.Fatalf("%q: want status %d, got %d:\n%s", args, status, got, &printed)
	}
	return printed.String()
}

func TestEveryFormOfInputGivesTheSameRun(t *testing.T) {
	folderOf(t, map[string]string{"objects.yaml": joined(script, groupSet)})
	runArgs(t, 0, "save", "--reference", "state.yaml", "-f", "my folder/objects.yaml")
	var dump []string
	var list struct{ Items []json.RawMessage }
	if err := kyaml.Unmarshal(must(os.ReadFile("state.yaml")), &list); err != nil {
		t.Fatal(err)
	}
	for _, item := range list.Items {
		dump = append(dump, string(must(kyaml.JSONToYAML(item))))
	}

	traces := func(t *testing.T, write form) []string {
		folderOf(t, map[string]string{
			"my objects.yaml": write(script, groupSet), "my story.yaml": write(story), "my settings.yaml": write(settings), "my dump.yaml": write(dump...),
		})
		return strings.Split(runArgs(t, 0, "run", "--config", "my folder/my settings.yaml", "--trace")+
			runArgs(t, 0, "upgrade", "--reference", "--state", "my folder/my dump.yaml", "--trace"), "\n")
	}
	want := traces(t, joined)
	if !slices.ContainsFunc(want, func(line string) bool { return strings.Contains(line, "ConfigMap default/script") }) {
		t.Fatalf("the trace lacks the objects: %q", want)
	}
	for name, write := range forms {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, traces(t, write)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAnUnknownFieldGetsItsPlaceAndNearMiss(t *testing.T) {
	folderOf(t, map[string]string{
		"custom.yaml":     joined(script, strings.Replace(groupSet, "image:", "imag:", 1)),
		"built-in.yaml":   joined(groupSet, strings.Replace(script, "\ndata:", "\ndate:", 1)),
		"my objects.yaml": groupSet,
		"story.yaml":      strings.Replace(story, "my objects", "custom", 1),
		"patch.yaml":      story + "- patch: {object: GroupSet/demo, merge: {spec: {replica: 1}}}",
	})
	t.Chdir("my folder")
	const imag = `custom.yaml:22: GroupSet demo, at .spec.roles.template.spec.containers: unknown field "imag"; did you mean "image"?`
	for line, want := range map[string]string{
		"run story.yaml":                       imag,
		"upgrade --reference -f custom.yaml":   imag,
		"fuzz --reference -f custom.yaml":      imag,
		"upgrade --reference -f built-in.yaml": `built-in.yaml:18: ConfigMap script, at .: unknown field "date"; did you mean "data"?`,
		"run patch.yaml":                       `unknown field "replica"; did you mean "replicas"?`,
	} {
		if got := runArgs(t, 2, strings.Fields(line)...); !strings.Contains(got, want) {
			t.Errorf("%s: want %s in:\n%s", line, want, got)
		}
	}
}

func TestNothingInAFolderIsSkipped(t *testing.T) {
	t.Chdir(t.TempDir())
	sample := string(must(os.ReadFile(filepath.Join(repository, "reference/samples/groupset.yaml"))))
	for path, text := range map[string]string{
		"samples/first.yaml":       sample,
		"samples/more/second.yaml": strings.ReplaceAll(sample, "name: demo", "name: deep"),
		"scenarios/one.JSON":       `{"version": 1, "steps": [{"release": "v3"}, {"apply": "../samples/first.yaml"}, {"expect": {"count": 0}}]}`,
		"scenarios/search-1.json":  `{"version": 1, "subject": "a search's record, which is no scenario"}`,
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if status, stdout, stderr := command(t, "run scenarios"); status != 1 || !strings.Contains(stdout, "9 exist, not 0") {
		t.Errorf("status %d:\n%s%s", status, stdout, stderr)
	}
	if status, stdout, stderr := command(t, "save --reference state.yaml -f samples"); status != 0 || !strings.Contains(stdout, "GroupSet default/deep ") {
		t.Errorf("status %d:\n%s%s", status, stdout, stderr)
	}
}

func TestADeclaredPathMustBeInTheCRD(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, want := range map[string]string{
		".spec.rollout.maxUnavailble":                  `did you mean "maxUnavailable"?`,
		`.spec.roles[?(@.name=="leader")].siz`:         `did you mean "size"?`,
		`.spec.roles[?(@.name=="leader")].size`:        "",
		`.metadata.annotations.example\.com/budget=no`: "",
	} {
		text := fmt.Sprintf("{version: 1, declare: [{kind: GroupSet, hold: %q}], steps: [{release: v3}]}", path)
		if err := os.WriteFile("story.yaml", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, _, stderr := command(t, "run story.yaml"); !strings.Contains(stderr, want) || want == "" && stderr != "" {
			t.Errorf("%s: want %q, got %q", path, want, stderr)
		}
	}
}
