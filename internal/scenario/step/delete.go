package step

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// Delete deletes an object. As with kubectl, dependents go in the background.
type Delete struct {
	Object      ObjectRef                  `json:"object"`
	Propagation metav1.DeletionPropagation `json:"propagation,omitempty"`
	// Force gives a pod no grace period.
	Force bool `json:"force,omitempty"`
}

func (*Delete) ShorthandField() string { return "object" }

func (d *Delete) Validate() error {
	if err := d.Object.validate(); err != nil || d.Propagation == "" {
		return err
	}
	return strict.OneOf("propagation", d.Propagation,
		metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan)
}

func (d *Delete) String() string { return "delete " + string(d.Object) }

func (d *Delete) Do(w *World) error {
	o, err := d.Object.find(w)
	if err != nil {
		return err
	}
	return d.delete(w, o)
}

func (d *Delete) delete(w *World, o kube.Object) error {
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if d.Propagation != "" {
		options.PropagationPolicy = &d.Propagation
	}
	if d.Force {
		options.GracePeriodSeconds = new(int64(0))
	}
	return w.write(o, func(c dynamic.ResourceInterface) error { return c.Delete(w.Context, o.GetName(), options) })
}
