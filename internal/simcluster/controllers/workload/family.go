// Package workload holds what the workload controllers share: finding and
// adopting their objects, making pods from templates, and encoding revisions.
package workload

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Family ties owners of type O to the dependents of type D that they select.
type Family[O, D kube.Object] struct {
	client   kube.Client
	kind     typed.Kind[O]
	selector func(O) *metav1.LabelSelector
	owners   *typed.Index[O]
	orphans  *typed.Index[D]
	// controlled is filed by the controller's UID.
	controlled *typed.Index[D]
}

// NewFamily returns a Family, which must observe every write.
func NewFamily[O, D kube.Object](c kube.Client, kind typed.Kind[O], selector func(O) *metav1.LabelSelector) *Family[O, D] {
	return &Family[O, D]{
		client: c, kind: kind, selector: selector,
		owners: typed.NewIndex(func(o O) []string { return []string{o.GetNamespace()} }),
		orphans: typed.NewIndex(func(d D) []string {
			if metav1.GetControllerOfNoCopy(d) != nil || d.GetDeletionTimestamp() != nil {
				return nil
			}
			return []string{d.GetNamespace()}
		}),
		controlled: typed.NewIndex(func(d D) []string {
			if ref := metav1.GetControllerOfNoCopy(d); kind.Names(ref) {
				return []string{string(ref.UID)}
			}
			return nil
		}),
	}
}

// Observe returns the owners that a write concerns: the one written, the
// controller of a dependent, or all that could adopt an orphan.
func (f *Family[O, D]) Observe(w kube.Write) []kube.Key {
	switch o := w.Object().(type) {
	case O:
		f.owners.Observe(w)
		return []kube.Key{kube.KeyOf(o)}
	case D: //nolint:gocritic // O and D are distinct concrete types in every instance.
		f.orphans.Observe(w)
		f.controlled.Observe(w)
		var keys []kube.Key
		for _, side := range []kube.Object{w.Before, w.After} {
			if side == nil {
				continue
			}
			if ref := metav1.GetControllerOfNoCopy(side); f.kind.Names(ref) {
				keys = append(keys, f.kind.Key(o.GetNamespace(), ref.Name))
			}
		}
		if w.After == nil || w.Subresource != "" || metav1.GetControllerOfNoCopy(o) != nil {
			return keys
		}
		for _, owner := range f.owners.Get(o.GetNamespace()) {
			if f.compile(owner).Matches(labels.Set(o.GetLabels())) {
				keys = append(keys, kube.KeyOf(owner))
			}
		}
		return keys
	}
	return nil
}

// Claim returns the owner's dependents. It adopts orphans that the owner selects
// and releases dependents that it does not.
func (f *Family[O, D]) Claim(ctx context.Context, owner O) ([]D, error) {
	c := f.Claimant(owner, func(D) bool { return true })
	var claimed []D
	for _, d := range f.controlled.Get(string(owner.GetUID())) {
		if d.GetNamespace() != owner.GetNamespace() {
			continue
		}
		if keeps, err := c.Keep(ctx, d); err != nil {
			return nil, err
		} else if keeps {
			claimed = append(claimed, d)
		}
	}
	adopted, err := c.Adopt(ctx)
	return append(claimed, adopted...), err
}

// Claimant is an owner that claims its dependents one by one.
type Claimant[O, D kube.Object] struct {
	family  *Family[O, D]
	owner   O
	selects func(D) bool
}

// Claimant narrows the owner's selector by belongs.
func (f *Family[O, D]) Claimant(owner O, belongs func(D) bool) Claimant[O, D] {
	selector := f.compile(owner)
	return Claimant[O, D]{f, owner, func(d D) bool { return selector.Matches(labels.Set(d.GetLabels())) && belongs(d) }}
}

// Keep releases a dependent that the owner does not select.
func (c Claimant[O, D]) Keep(ctx context.Context, d D) (kept bool, err error) {
	kept = c.selects(d)
	if !kept && c.owner.GetDeletionTimestamp() == nil {
		_, err = typed.Update(ctx, c.family.client, d, func(d D) { d.SetOwnerReferences(Without(d.GetOwnerReferences(), c.owner)) })
	}
	return kept, err
}

// Adopt takes the orphans that the owner selects.
func (c Claimant[O, D]) Adopt(ctx context.Context) (adopted []D, err error) {
	for _, d := range c.family.orphans.Get(c.owner.GetNamespace()) {
		if c.owner.GetDeletionTimestamp() != nil || !c.selects(d) {
			continue
		}
		if d, err = typed.Update(ctx, c.family.client, d, func(d D) {
			d.SetOwnerReferences(append(Without(d.GetOwnerReferences(), c.owner), ControllerRef(c.owner)))
		}); err != nil {
			return nil, err
		}
		adopted = append(adopted, d)
	}
	return adopted, nil
}

func (f *Family[O, D]) compile(owner O) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(f.selector(owner))
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// Controlled returns the objects of type D whose controller is owner, by key.
func Controlled[D kube.Object](c kube.Client, owner kube.Object) []D {
	var out []D
	for _, o := range c.Dependents(owner.GetUID()) {
		if d, ok := o.(D); ok && o.GetNamespace() == owner.GetNamespace() && metav1.IsControlledBy(o, owner) {
			out = append(out, d)
		}
	}
	return out
}

// ControllerRef returns a controller reference to a stored object.
func ControllerRef(owner kube.Object) metav1.OwnerReference {
	return *metav1.NewControllerRef(owner, owner.GetObjectKind().GroupVersionKind())
}

// Without returns a copy of refs that has none to owner.
func Without(refs []metav1.OwnerReference, owner kube.Object) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(refs), func(r metav1.OwnerReference) bool { return r.UID == owner.GetUID() })
}
