package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/step"
)

// rewrite writes each object as it is, which is when a new release's webhooks
// and defaults first get at it.
type rewrite struct{}

func (rewrite) String() string { return "write each object unchanged" }

func (rewrite) Do(w *step.World) error {
	v := look(w)
	if len(v.Pods) == 0 {
		return fmt.Errorf("no pod was created, so there is nothing to restart%s", v.lastComplaint(0))
	}
	subjects := v.subjects()
	for _, life := range v.Lives {
		if life.Creator == history.User && isCustom(life) && !slices.Contains(subjects, life) {
			w.Record.Record(history.Remark{Text: life.Key.String() + " has no pods, and so shows nothing"})
		}
	}
	return mergeIntoAll(w, []byte("{}"))
}

const annotation = "rollcheck.dev/written-under"

// annotate makes a write that is no change of the spec.
type annotate string

func (annotate) String() string { return "annotate each object" }

func (a annotate) Do(w *step.World) error {
	return mergeIntoAll(w, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, annotation, "release "+string(a)))
}

func mergeIntoAll(w *step.World, patch []byte) error {
	for _, life := range look(w).subjects() {
		if err := (&step.Patch{Object: refOf(life.Key), Merge: patch}).Do(w); err != nil {
			return err
		}
	}
	return nil
}

// resize gives each of the first objects so many more replicas than it began with.
type resize int64

func (r resize) String() string {
	if r == 0 {
		return "scale back"
	}
	return "scale up"
}

func (r resize) Do(w *step.World) error {
	v := look(w)
	for _, life := range v.originals() {
		first := life.At(v.installed)
		content := fieldpath.Content(first)
		pointer, replicas := findReplicas(content["spec"], "/spec")
		if version := versionOf(w, first.GetObjectKind().GroupVersionKind()); version != nil && version.Subresources != nil && version.Subresources.Scale != nil {
			path := strings.Split(version.Subresources.Scale.SpecReplicasPath, ".")
			if n, found, _ := unstructured.NestedInt64(content, path[1:]...); found {
				pointer, replicas = strings.Join(path, "/"), n
			}
		}
		if pointer == "" {
			w.Record.Record(history.Remark{Text: life.Key.String() + " has no count of replicas, so it was not scaled"})
			continue
		}
		patch := fmt.Appendf(nil, `[{"op":"add","path":%q,"value":%d}]`, pointer, replicas+int64(r))
		attempt(w, "scaling "+life.Key.Name, &step.Patch{Object: refOf(life.Key), JSON: patch})
	}
	return nil
}

// findReplicas returns the JSON pointer to the outermost count of replicas.
func findReplicas(value any, at string) (pointer string, replicas int64) {
	children := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for _, name := range []string{"replicas", "instances", "replicaCount"} {
			if n, ok := value[name].(int64); ok {
				return at + "/" + name, n
			}
		}
		children = value
	case []any:
		for i, item := range value {
			children[fmt.Sprint(i)] = item
		}
	}
	for _, name := range slices.Sorted(maps.Keys(children)) {
		p, n := findReplicas(children[name], at+"/"+name)
		if p != "" && strings.Count(p, "/") < cmp.Or(strings.Count(pointer, "/"), len(p)) {
			pointer, replicas = p, n
		}
	}
	return pointer, replicas
}
