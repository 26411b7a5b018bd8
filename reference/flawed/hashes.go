package flawed

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/dump"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/controller"
	"github.com/rollcheck/rollcheck/reference/revision"
)

// These flaws make a hash depend on the release.

func hashOf(o client.Object) string {
	return o.GetLabels()[v1alpha1.RevisionLabel]
}

// sameHash does not look at what a revision with another hash means.
func sameHash(s *controller.State, pod *corev1.Pod) bool {
	return hashOf(pod) == s.Newest.Hash
}

// hashSeesDefault counts the start policy, which v3's webhook fills in at the
// first write of any kind.
func hashSeesDefault(op *operator) {
	op.Hash = func(roles []v1alpha1.Role) (string, error) {
		hash, err := op.right.Hash(roles)
		for i := range roles {
			hash += string(roles[i].Start)
		}
		return revision.Digest([]byte(hash)), err
	}
}

// hashOfStructShape hashes a dump of Go values, unset fields included, and trusts
// the hash alone. One binary holds one version of a library, so the fields that
// the library gains with each release are declared here.
func hashOfStructShape(op *operator) {
	type podV1 struct{ Roles []revision.Meaning }
	type podV2 struct {
		podV1
		Resources *corev1.ResourceRequirements
	}
	type podV3 struct {
		podV2
		HostnameOverride *string
	}
	op.Hash = func(roles []v1alpha1.Role) (string, error) {
		v1 := podV1{revision.MeaningOf(roles)}
		shapes := map[string]any{"v1": v1, "v2": podV2{podV1: v1}, "v3": podV3{podV2: podV2{podV1: v1}}}
		return revision.Digest([]byte(dump.ForHash(shapes[op.release.Name]))), nil
	}
	op.UpToDate = sameHash
}

// newSchemePrefix starts the hashes of the scheme that came with history.
const newSchemePrefix = "02"

func (op *operator) useNewScheme() {
	op.Hash = func(roles []v1alpha1.Role) (string, error) {
		hash, err := op.right.Hash(roles)
		return newSchemePrefix + hash, err
	}
}

// noDowngrade changes the hash scheme in v2, with care for upgrades and none for
// the release before, which cannot read the new labels.
func noDowngrade(op *operator) {
	if !op.release.KeepsHistory {
		return
	}
	op.useNewScheme()
	op.UpToDate = func(s *controller.State, pod *corev1.Pod) bool {
		return op.right.UpToDate(s, pod) || newSchemePrefix+hashOf(pod) == s.Newest.Hash
	}
}

// editLostInRestamp changes the hash scheme in v2, and gives every pod with an old
// hash that of the spec, whether or not the pod was built from it.
func editLostInRestamp(op *operator) {
	if !op.release.KeepsHistory {
		return
	}
	op.useNewScheme()
	oldScheme := func(hash string) bool {
		return len(hash) == len(revision.Digest(nil))
	}
	op.podReconciler = func(ctx context.Context, set *v1alpha1.GroupSet, pod *corev1.Pod) (ctrl.Result, error) {
		if set == nil || !oldScheme(hashOf(pod)) {
			return ctrl.Result{}, nil
		}
		hash, err := op.Hash(set.Spec.Roles)
		if err != nil {
			return ctrl.Result{}, fmt.Errorf("restamping %s: %w", pod.Name, err)
		}
		patch := unlessChanged(pod)
		pod.Labels[v1alpha1.RevisionLabel] = hash
		return ctrl.Result{}, client.IgnoreNotFound(op.mgr.GetClient().Patch(ctx, pod, patch))
	}
	op.Plan = func(s *controller.State) controller.Plan {
		for _, g := range s.Groups {
			for _, pod := range g.Pods {
				if oldScheme(hashOf(pod)) {
					return controller.Plan{}
				}
			}
		}
		return op.right.Plan(s)
	}
}
