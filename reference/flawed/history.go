package flawed

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/controller"
	"github.com/rollcheck/rollcheck/reference/revision"
)

// These flaws mishandle ControllerRevisions, which came with v2.

// storedFor returns the stored revision that a pod's label names, or nil.
func storedFor(s *controller.State, pod *corev1.Pod) *appsv1.ControllerRevision {
	for _, stored := range s.Stored {
		if hashOf(stored) == hashOf(pod) {
			return stored
		}
	}
	return nil
}

func (op *operator) cachedRevisions(ctx context.Context, namespace string, selector labels.Selector) ([]*appsv1.ControllerRevision, error) {
	var list appsv1.ControllerRevisionList
	err := op.mgr.GetClient().List(ctx, &list, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector})
	stored := make([]*appsv1.ControllerRevision, len(list.Items))
	for i := range list.Items {
		stored[i] = &list.Items[i]
	}
	return stored, err
}

// legacyNotAdopted ties a pod to its revision by a label that came with history,
// so the pods from before have no revision, and count as outdated.
func legacyNotAdopted(op *operator) {
	if !op.release.KeepsHistory {
		return
	}
	op.Build = func(s *controller.State, m controller.Member) *corev1.Pod {
		pod := op.right.Build(s, m)
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] = m.Revision.Hash
		return pod
	}
	op.UpToDate = func(s *controller.State, pod *corev1.Pod) bool {
		return metav1.HasLabel(pod.ObjectMeta, appsv1.ControllerRevisionHashLabelKey) && op.right.UpToDate(s, pod)
	}
}

// emptyRevisionSelector lists with an empty selector, which matches every
// object's revisions. Those of other objects are then pruned as unused.
func emptyRevisionSelector(op *operator) {
	op.Revisions = func(ctx context.Context, set *v1alpha1.GroupSet, _ []string) ([]*appsv1.ControllerRevision, error) {
		return op.cachedRevisions(ctx, set.Namespace, labels.SelectorFromSet(nil))
	}
}

// revisionFromStaleCache reads revisions from the cache alone, and takes a
// running pod whose revision is not there for one of an unknown, older spec.
func revisionFromStaleCache(op *operator) {
	if !op.release.KeepsHistory {
		return
	}
	op.Revisions = func(ctx context.Context, set *v1alpha1.GroupSet, _ []string) ([]*appsv1.ControllerRevision, error) {
		return op.cachedRevisions(ctx, set.Namespace, labels.SelectorFromSet(labels.Set{v1alpha1.SetLabel: set.Name}))
	}
	op.UpToDate = func(s *controller.State, pod *corev1.Pod) bool {
		return op.right.UpToDate(s, pod) && (!op.Serving(pod) || storedFor(s, pod) != nil)
	}
}

func revisionsNeverPruned(op *operator) {
	op.Plan = func(s *controller.State) controller.Plan {
		plan := op.right.Plan(s)
		plan.Prune = nil
		return plan
	}
}

// revisionStoredTwice keeps the roles in order, and again by name for look-ups.
func revisionStoredTwice(op *operator) {
	op.Encode = func(roles []v1alpha1.Role) ([]byte, error) {
		return json.Marshal(struct {
			Roles  []v1alpha1.Role          `json:"roles"`
			ByName map[string]v1alpha1.Role `json:"byName"`
		}{roles, byName(roles)})
	}
}

func byName(roles []v1alpha1.Role) map[string]v1alpha1.Role {
	m := make(map[string]v1alpha1.Role, len(roles))
	for _, role := range roles {
		m[role.Name] = role
	}
	return m
}

// roleOrderLost stores roles by way of a map, and then finds that what it stored
// differs from the spec. They come out by name, as from a JSON object, not in
// Go's random order, so that a run can be replayed.
func roleOrderLost(op *operator) {
	op.Encode = func(roles []v1alpha1.Role) ([]byte, error) {
		m := byName(roles)
		var unordered []v1alpha1.Role
		for _, name := range slices.Sorted(maps.Keys(m)) {
			unordered = append(unordered, m[name])
		}
		return op.right.Encode(unordered)
	}
	op.UpToDate = func(s *controller.State, pod *corev1.Pod) bool {
		stored := storedFor(s, pod)
		if stored == nil || !op.Serving(pod) {
			return op.right.UpToDate(s, pod)
		}
		roles, err := revision.Decode(stored.Data.Raw)
		if err != nil {
			return false
		}
		hash, err := op.Hash(roles)
		return err == nil && hash == s.Newest.Hash
	}
}

// revisionBytesCompared names and compares revisions by their bytes. Before v3,
// its libraries write a null timestamp into every template.
func revisionBytesCompared(op *operator) {
	op.Encode = func(roles []v1alpha1.Role) ([]byte, error) {
		roles = slices.Clone(roles)
		for i := range roles {
			roles[i].Start = "" // Counting it is another flaw.
		}
		data, err := op.right.Encode(roles)
		if op.release.Name != "v3" {
			data = bytes.ReplaceAll(data, []byte(`"metadata":{`), []byte(`"metadata":{"creationTimestamp":null,`))
			data = bytes.ReplaceAll(data, []byte(`null,}`), []byte(`null}`))
		}
		return data, err
	}
	op.Hash = func(roles []v1alpha1.Role) (string, error) {
		data, err := op.Encode(roles)
		return revision.Digest(data), err
	}
	// A revision's label is the digest of its bytes, as they were stored.
	op.UpToDate = sameHash
}
