package step

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

// Apply creates or updates objects by server-side apply.
type Apply struct {
	Objects []*unstructured.Unstructured
	// Path is where the loader is to find Objects, if they were not inline.
	Path string
	// Index, if set, lets an error say where an object was written.
	Index manifest.Index
}

// UnmarshalJSON takes a manifest, a list of them, or a path.
func (a *Apply) UnmarshalJSON(data []byte) (err error) {
	if json.Unmarshal(data, &a.Path) != nil {
		a.Objects, err = manifest.FromJSON(data)
	}
	return err
}

func (a *Apply) Validate() error {
	if len(a.Objects) == 0 {
		return errors.New("give a manifest, a list of them, or a path")
	}
	return nil
}

func (a *Apply) String() string {
	const shown = 3
	var names []string
	for _, o := range a.Objects[:min(len(a.Objects), shown)] {
		names = append(names, o.GetKind()+"/"+o.GetName())
	}
	if len(a.Objects) > shown {
		names = append(names, fmt.Sprint(len(a.Objects)-shown, " more"))
	}
	return "apply " + strings.Join(names, ", ")
}

func (a *Apply) Do(w *World) error {
	return w.writeEach(a.Objects, func(c dynamic.ResourceInterface, o *unstructured.Unstructured) error {
		_, err := c.Apply(w.Context, o.GetName(), o, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
		if err != nil && strings.Contains(err.Error(), "field not declared in schema") {
			return cmp.Or(a.Index.UnknownField(o, w.schemaOf(o.GroupVersionKind())), err)
		}
		return err
	})
}

// Install puts a twin's inputs in place. Unlike Apply, it lets the cluster drop
// fields that it does not know, as it would from a stored object.
type Install []*unstructured.Unstructured

func (Install) String() string { return "install the inputs" }

func (inputs Install) Do(w *World) error {
	return w.writeEach(inputs, func(c dynamic.ResourceInterface, o *unstructured.Unstructured) error {
		_, err := c.Create(w.Context, o, metav1.CreateOptions{FieldManager: fieldManager})
		if apierrors.IsAlreadyExists(err) {
			_, err = c.Apply(w.Context, o.GetName(), o, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
		}
		return err
	})
}

// Accepts tells whether the cluster would let the user create an object.
func (w *World) Accepts(o *unstructured.Unstructured) bool {
	err := w.writeEach([]*unstructured.Unstructured{o}, func(c dynamic.ResourceInterface, o *unstructured.Unstructured) error {
		_, err := c.Create(w.Context, o, metav1.CreateOptions{FieldManager: fieldManager, DryRun: []string{metav1.DryRunAll}})
		return err
	})
	return err == nil
}

func (w *World) writeEach(objects []*unstructured.Unstructured, send func(dynamic.ResourceInterface, *unstructured.Unstructured) error) error {
	for _, o := range objects {
		kind := o.GroupVersionKind()
		w.API.versions[kind.GroupKind()] = kind.Version
		// A Secret that is refused is never stored, but the refusal may quote it.
		w.Record.Learn(o)
		if err := w.write(o, func(c dynamic.ResourceInterface) error { return send(c, o) }); err != nil {
			return err
		}
	}
	return nil
}
