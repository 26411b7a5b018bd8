package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/revision"
)

// Parts are the decisions that operators tend to get wrong. Any of them may be
// replaced between New and SetupWithManager.
type Parts struct {
	// Hash names what the roles' pods run.
	Hash func(roles []v1alpha1.Role) (string, error)
	// Encode returns the data of a ControllerRevision.
	Encode func(roles []v1alpha1.Role) ([]byte, error)
	// Revisions lists a set's ControllerRevisions. If one of the needed hashes
	// is not among them, it does not exist.
	Revisions func(ctx context.Context, set *v1alpha1.GroupSet, needed []string) ([]*appsv1.ControllerRevision, error)
	// UpToDate reports whether a pod runs what the spec asks for. The state's
	// groups are not filled in yet.
	UpToDate func(s *State, pod *corev1.Pod) bool
	// Serving reports whether a pod counts towards availability.
	Serving func(pod *corev1.Pod) bool
	// ControllerOf returns an object's controlling owner, or nil.
	ControllerOf func(o metav1.Object) *metav1.OwnerReference
	// Plan decides what to do. It writes nothing.
	Plan func(s *State) Plan
	// Build returns a member's pod, before it is pinned to a zone.
	Build func(s *State, m Member) *corev1.Pod
	// Zone returns the zone of a bound claim's volume, or "" if it has none.
	Zone func(ctx context.Context, set *v1alpha1.GroupSet, claim *corev1.PersistentVolumeClaim) (string, error)
}

func (r *Reconciler) rightParts() Parts {
	return Parts{
		Hash:         revision.Hash,
		Encode:       revision.Encode,
		Revisions:    r.revisions,
		UpToDate:     upToDate,
		Serving:      serving,
		ControllerOf: metav1.GetControllerOf,
		Plan:         planFor,
		Build:        build,
		Zone:         r.zone,
	}
}
