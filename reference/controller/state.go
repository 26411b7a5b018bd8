package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/revision"
)

// State is a set and what it owns, at about one moment. The objects that it
// owns may be the cache's own, and must not be modified.
type State struct {
	Set *v1alpha1.GroupSet
	// Newest is the revision of the set's spec.
	Newest revision.Revision
	// Stored are the set's ControllerRevisions, oldest first.
	Stored []*appsv1.ControllerRevision
	// Groups are those with pods and those below spec.replicas, by index.
	Groups []Group

	keepsHistory bool
	// inUse are the hashes that pods run, or that a pod may be built from.
	inUse []string
	// older are the stored revisions in use, other than Newest, by hash.
	older map[string]olderRevision
	// budget always comes from the cache, and is nil if that has none.
	budget  *policyv1.PodDisruptionBudget
	orphans []client.Object
}

// Group is the pods with one index.
type Group struct {
	Index int
	// Pods are not terminating. They are sorted by name.
	Pods []*corev1.Pod
	// Terminating pods serve nobody, but still hold their names.
	Terminating []*corev1.Pod
	// Available means that every member is there and serving.
	Available bool
	// Outdated means that some pod does not run what the spec asks for.
	Outdated bool
	// Retiring means that the set's status lists one of Pods for deletion.
	Retiring bool
}

// observe reads the set and then its pods, in that order: a status write that
// succeeds then proves that no other operator chose pods to delete meanwhile.
// It returns nil if the set is gone or going, which leaves the rest to the
// garbage collector.
func (r *Reconciler) observe(ctx context.Context, from client.Reader, key client.ObjectKey) (*State, error) {
	set := &v1alpha1.GroupSet{}
	if err := from.Get(ctx, key, set); err != nil || set.DeletionTimestamp != nil {
		return nil, client.IgnoreNotFound(err)
	}
	hash, err := r.Hash(set.Spec.Roles)
	if err != nil {
		return nil, err
	}
	s := &State{Set: set, Newest: revision.Revision{Hash: hash, Roles: set.Spec.Roles}, keepsHistory: r.keepsHistory}

	var list corev1.PodList
	if err := from.List(ctx, &list, labelledFor(set)...); err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	pods := ownedBy(r, set, list.Items)
	s.inUse = hashesInUse(s, pods)
	noteOrphans(r, s, pods...)

	if r.keepsHistory {
		if err := r.observeHistory(ctx, s); err != nil {
			return nil, err
		}
	}
	if s.budget, err = r.readBudget(ctx, r.client, set); err != nil {
		return nil, err
	}
	if s.budget != nil {
		noteOrphans(r, s, s.budget)
	}
	s.Groups = r.groupsOf(s, pods)
	return s, nil
}

func hashesInUse(s *State, pods []*corev1.Pod) []string {
	hashes := sets.New(s.Newest.Hash, s.Set.Status.CurrentRevision)
	for _, pod := range pods {
		hashes.Insert(hashOf(pod))
	}
	return sets.List(hashes.Delete(""))
}

func (p *Parts) groupsOf(s *State, pods []*corev1.Pod) []Group {
	byIndex := map[int][]*corev1.Pod{}
	for i := range limitsOf(s.Set).replicas {
		byIndex[i] = nil
	}
	for _, pod := range pods {
		if i, err := strconv.Atoi(pod.Labels[v1alpha1.GroupLabel]); err == nil && i >= 0 {
			byIndex[i] = append(byIndex[i], pod)
		}
	}

	retiring := sets.New(s.Set.Status.Retiring...)
	groups := make([]Group, 0, len(byIndex))
	for _, i := range slices.Sorted(maps.Keys(byIndex)) {
		g, up := Group{Index: i}, 0
		for _, pod := range byIndex[i] {
			if p.Serving(pod) {
				up++
			}
			if pod.DeletionTimestamp != nil {
				g.Terminating = append(g.Terminating, pod)
				continue
			}
			g.Pods = append(g.Pods, pod)
			g.Outdated = g.Outdated || !p.UpToDate(s, pod)
			g.Retiring = g.Retiring || retiring.Has(pod.UID)
		}
		g.Available = up > 0 && up >= groupSize(slices.Concat(g.Pods, g.Terminating)[0])
		groups = append(groups, g)
	}
	return groups
}

// mixed reports whether the group's pods come from several revisions. That
// takes two operators at work at once.
func (g Group) mixed() bool {
	return slices.ContainsFunc(g.Pods, func(pod *corev1.Pod) bool { return hashOf(pod) != hashOf(g.Pods[0]) })
}

// pod returns the group's pod with that name, terminating or not, or nil.
func (g Group) pod(name string) *corev1.Pod {
	for _, pods := range [][]*corev1.Pod{g.Pods, g.Terminating} {
		i, found := slices.BinarySearchFunc(pods, name, func(pod *corev1.Pod, name string) int { return cmp.Compare(pod.Name, name) })
		if found {
			return pods[i]
		}
	}
	return nil
}

func hashOf(o client.Object) string {
	return o.GetLabels()[v1alpha1.RevisionLabel]
}

func upToDate(s *State, pod *corev1.Pod) bool {
	return hashOf(pod) == s.Newest.Hash || s.older[hashOf(pod)].meansNewest
}

// serving does not trust the Ready condition of a terminating pod, which a
// finalizer or a silent node can keep for ever.
func serving(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && hasCondition(pod, corev1.PodReady, corev1.ConditionTrue)
}

func hasCondition(pod *corev1.Pod, kind corev1.PodConditionType, status corev1.ConditionStatus) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == kind && c.Status == status
	})
}
