package step

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// Patch edits an object with one of three kinds of patch.
type Patch struct {
	Object    ObjectRef       `json:"object"`
	Merge     json.RawMessage `json:"merge,omitempty"`
	JSON      json.RawMessage `json:"json,omitempty"`
	Strategic json.RawMessage `json:"strategic,omitempty"`
}

func (p *Patch) body() (patchType types.PatchType, body []byte, given int) {
	for t, b := range map[types.PatchType][]byte{
		types.MergePatchType: p.Merge, types.JSONPatchType: p.JSON, types.StrategicMergePatchType: p.Strategic,
	} {
		if len(b) > 0 {
			patchType, body, given = t, b, given+1
		}
	}
	return patchType, body, given
}

func (p *Patch) Validate() error {
	switch patchType, body, given := p.body(); {
	case given != 1:
		return errors.New("give exactly one of merge, json and strategic")
	case patchType == types.JSONPatchType && body[0] != '[':
		return errors.New("json takes a list of operations")
	case patchType != types.JSONPatchType && body[0] != '{':
		return errors.New("merge and strategic take the fields to change")
	}
	return p.Object.validate()
}

func (p *Patch) String() string { return "patch " + string(p.Object) }

func (p *Patch) Do(w *World) error {
	o, err := p.Object.find(w)
	if err != nil {
		return err
	}
	patchType, body, _ := p.body()
	if _, isSecret := o.(*corev1.Secret); isSecret {
		if err := w.learnPatch(o, body); err != nil {
			return err
		}
	}
	err = w.patch(o, patchType, body)
	if err == nil || !strings.Contains(err.Error(), "unknown field") {
		return err
	}
	var part unstructured.Unstructured
	if json.Unmarshal(body, &part.Object) != nil {
		return err
	}
	kind := w.API.asWritten(o)
	part.SetGroupVersionKind(kind)
	part.SetName(o.GetName())
	return cmp.Or(manifest.Index{}.UnknownField(&part, w.schemaOf(kind)), err)
}

// learnPatch keeps the values in a patch of a Secret out of any refusal.
func (w *World) learnPatch(secret kube.Object, body []byte) error {
	var patch any
	if err := kjson.Unmarshal(body, &patch); err != nil {
		return err
	}
	changes, isMerge := patch.(tree.Map)
	if !isMerge {
		changes = tree.Map{}
		for _, op := range tree.As[tree.List](patch) {
			if path := tree.FromPointer(tree.As[string](op, "path")); len(path) > 0 {
				tree.Set(changes, path, tree.Get(op, "value"))
			}
		}
	}
	sent := &unstructured.Unstructured{Object: changes}
	sent.SetGroupVersionKind(secret.GetObjectKind().GroupVersionKind())
	w.Record.Learn(sent)
	return manifest.CheckSecret(changes)
}

// TryWrite makes a dry run of a write that changes nothing in an object.
func (w *World) TryWrite(o kube.Object) error {
	return w.write(o, func(c dynamic.ResourceInterface) error {
		options := metav1.PatchOptions{FieldManager: fieldManager, DryRun: []string{metav1.DryRunAll}}
		_, err := c.Patch(w.Context, o.GetName(), types.MergePatchType, []byte("{}"), options)
		return err
	})
}

// Scale writes the scale subresource.
type Scale struct {
	Object   ObjectRef `json:"object"`
	Replicas *int      `json:"replicas"`
}

func (s *Scale) Validate() error {
	if s.Replicas == nil || *s.Replicas < 0 {
		return errors.New("give replicas, 0 or more")
	}
	return s.Object.validate()
}

func (s *Scale) String() string { return fmt.Sprintf("scale %s to %d", s.Object, *s.Replicas) }

func (s *Scale) Do(w *World) error {
	o, err := s.Object.find(w)
	if err != nil {
		return err
	}
	return w.patch(o, types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, *s.Replicas), "scale")
}
