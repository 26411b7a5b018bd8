package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/scenario"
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
	if !slices.ContainsFunc(v.Pods, v.runs) {
		return errFinished
	}
	subjects := v.subjects()
	for _, life := range v.Lives {
		if life.Creator == history.User && isCustom(life) && !slices.Contains(subjects, life) {
			w.Record.Record(history.Remark{Text: life.Key.String() + " has no pods, and so shows nothing"})
		} else if pods := v.PodsUnder(life.Key); len(pods) > 0 && !slices.ContainsFunc(pods, v.runs) {
			w.Record.Record(history.Remark{Text: life.Key.String() + " has only pods that have finished, and so shows nothing"})
		}
	}
	return mergeIntoAll(w, []byte("{}"))
}

var errFinished = errors.New("every pod has finished, so there is nothing to restart")

// Prolonged returns the scenario to run in place of one that found all its pods
// finished, or else nil. Jobs do finish at first, since many an operator waits
// for one before it makes the pods that matter.
func Prolonged(s *scenario.Scenario, doubts []string) *scenario.Scenario {
	if s.Cluster.EndlessJobs || s.State != nil || !slices.ContainsFunc(doubts, func(d string) bool { return strings.HasSuffix(d, errFinished.Error()) }) {
		return nil
	}
	longer := *s
	longer.Cluster.EndlessJobs = true
	return &longer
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
		if version := w.Definition(first.GetObjectKind().GroupVersionKind()); version != nil && version.Subresources != nil && version.Subresources.Scale != nil {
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
