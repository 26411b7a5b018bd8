package step

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Restart asks for a restart by annotation, as kubectl rollout restart does.
type Restart struct {
	Object ObjectRef `json:"object"`
	// Template is the path of what is annotated; "." is the object itself.
	Template   string `json:"template,omitempty"`
	Annotation string `json:"annotation,omitempty"`
}

var plainPath = regexp.MustCompile(`^(\.[\w-]+(\[\d+\])?)*$`)

func (*Restart) ShorthandField() string { return "object" }

func (r *Restart) template() string {
	return strings.TrimSuffix(cmp.Or(r.Template, ".spec.template"), ".")
}

func (r *Restart) Validate() error {
	if !plainPath.MatchString(r.template()) {
		return fmt.Errorf("template must be a plain path such as .spec.roles[0].template, not %q", r.Template)
	}
	return r.Object.validate()
}

func (r *Restart) String() string { return "restart " + string(r.Object) }

func (r *Restart) Do(w *World) error {
	o, err := r.Object.find(w)
	if err != nil {
		return err
	}
	content, template := fieldpath.Content(o), r.template()
	if template != "" && fieldpath.Get(content, template) == nil {
		return fmt.Errorf("%s has nothing at %s; give the path of its pod template as template", r.Object, template)
	}
	annotations := map[string]any{}
	if old, ok := fieldpath.Get(content, template+".metadata.annotations").(map[string]any); ok {
		maps.Copy(annotations, old)
	}
	annotations[cmp.Or(r.Annotation, "kubectl.kubernetes.io/restartedAt")] = time.Now().UTC().Format(time.RFC3339Nano)
	path, value := template+".metadata.annotations", annotations
	if fieldpath.Get(content, template+".metadata") == nil {
		path, value = template+".metadata", map[string]any{"annotations": annotations}
	}
	pointer := strings.NewReplacer(".", "/", "[", "/", "]", "").Replace(path)
	patch, err := json.Marshal([]map[string]any{{"op": "add", "path": pointer, "value": value}})
	if err == nil {
		err = w.patch(o, types.JSONPatchType, patch)
	}
	if err == nil {
		w.Record.Record(history.RestartRequest{Key: kube.KeyOf(o)})
	}
	return err
}
