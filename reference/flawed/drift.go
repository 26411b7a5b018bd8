package flawed

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/controller"
)

// These flaws compare a live pod with its template. No such comparison is right:
// it either takes the server's additions for drift, or misses the user's edits.

type comparison func(template, live *corev1.PodSpec) bool

func (same comparison) holds(s *controller.State, pod *corev1.Pod) bool {
	role := newestRole(s, pod.Labels[v1alpha1.RoleLabel])
	return role != nil && same(&role.Template.Spec, &pod.Spec)
}

// overlook keeps the outdated pods that pass the comparison.
func (op *operator) overlook(same comparison) {
	op.UpToDate = func(s *controller.State, pod *corev1.Pod) bool {
		return op.right.UpToDate(s, pod) || same.holds(s, pod)
	}
}

// distrust replaces the running pods that fail the comparison.
func (op *operator) distrust(same comparison) {
	op.UpToDate = func(s *controller.State, pod *corev1.Pod) bool {
		return op.right.UpToDate(s, pod) && (!op.Serving(pod) || same.holds(s, pod))
	}
}

// ignoresMounts looks at containers' names, images and resources alone.
func ignoresMounts(op *operator) {
	op.overlook(func(template, live *corev1.PodSpec) bool {
		return slices.EqualFunc(template.Containers, live.Containers, func(want, have corev1.Container) bool {
			return want.Name == have.Name && want.Image == have.Image &&
				equality.Semantic.DeepEqual(want.Resources.Limits, have.Resources.Limits) &&
				equality.Semantic.DeepDerivative(want.Resources.Requests, have.Resources.Requests)
		})
	})
}

// deepEqual forgets that the server adds defaults and a token mount.
func deepEqual(op *operator) {
	op.distrust(func(template, live *corev1.PodSpec) bool {
		return equality.Semantic.DeepEqual(template.Containers, live.Containers)
	})
}

// deepDerivative skips what the template leaves unset, and so what an edit removed.
func deepDerivative(op *operator) {
	op.overlook(func(template, live *corev1.PodSpec) bool {
		return equality.Semantic.DeepDerivative(template, live)
	})
}

// sidecarReadAsDrift counts containers, which admission may have added to.
func sidecarReadAsDrift(op *operator) {
	op.distrust(func(template, live *corev1.PodSpec) bool {
		return len(template.Containers) == len(live.Containers)
	})
}
