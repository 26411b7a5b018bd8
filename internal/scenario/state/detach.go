package state

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// IsCustom tells whether an API group is not one of Kubernetes' own.
func IsCustom(group string) bool { return !scheme.Scheme.IsGroupRegistered(group) }

// Detached returns the state as a cluster that knows only some kinds can hold it.
//
// Another operator may own what this one works on: a Secret that cert-manager keeps, or
// the operator's own object, made by a platform's controller. Without its owner's kind, such
// an object would be left out. So it loses that owner, and becomes the user's.
func (s *State) Detached(known func(schema.GroupKind) bool) *State {
	foreign := func(ref metav1.OwnerReference) bool { return !known(typed.OwnerKind(ref)) }
	detached := *s
	detached.Objects = slices.Clone(s.Objects)
	for i, o := range s.Objects {
		owners := o.GetOwnerReferences()
		if isInput(kube.KeyOf(o).GroupKind) && slices.ContainsFunc(owners, foreign) {
			detached.Objects[i] = o.DeepCopy()
			detached.Objects[i].SetOwnerReferences(slices.DeleteFunc(owners, foreign))
		}
	}
	return &detached
}

// isInput is false of workloads and their pods, which are their owner's business.
func isInput(kind schema.GroupKind) bool {
	used := []schema.GroupKind{typed.ConfigMaps.GroupKind(), typed.Secrets.GroupKind(), typed.ServiceAccounts.GroupKind(), typed.Claims.GroupKind()}
	return IsCustom(kind.Group) || slices.Contains(used, kind)
}
