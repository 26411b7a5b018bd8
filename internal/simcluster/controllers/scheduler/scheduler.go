// Package scheduler binds pods to nodes. It rules nodes out as kube-scheduler
// does, with the same messages, but ranks the rest without chance.
package scheduler

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/volume"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Pods wait on these keys for any change to the nodes and storage, and for any
// change to what runs where.
var (
	anyResource  = kube.Key{Name: "resources"}
	anyPlacement = kube.Key{Name: "placements"}
)

// Scheduler is the default scheduler's actor.Controller.
type Scheduler struct {
	client     kube.Client
	version    func() kinds.Version
	placements *placements
	free       volume.Free
	waiters    actor.Waiters
}

// New returns a scheduler, which must observe every write.
func New(c kube.Client, version func() kinds.Version) *Scheduler {
	return &Scheduler{client: c, version: version, placements: newPlacements(), free: volume.NewFree()}
}

// Observe implements actor.Controller.
func (s *Scheduler) Observe(w kube.Write) []kube.Key {
	s.free.Observe(w)
	switch o := w.Object().(type) {
	case *corev1.Pod:
		before, after, _ := typed.Pods.Change(w)
		if o.Spec.NodeName == "" && after != nil && podstatus.Active(after) {
			if w.Subresource == "status" {
				return nil
			}
			return []kube.Key{kube.KeyOf(o)}
		}
		if before != nil && after != nil && before.Spec.NodeName == after.Spec.NodeName && maps.Equal(before.Labels, after.Labels) &&
			podstatus.Finished(before) == podstatus.Finished(after) && podstatus.Active(before) == podstatus.Active(after) {
			return nil
		}
		s.placements.note(kube.KeyOf(o), after)
		return s.waiters.Wake(anyPlacement)
	case *corev1.PersistentVolumeClaim:
		return s.waiters.Wake(kube.KeyOf(o))
	case *corev1.PersistentVolume:
		if o.Spec.ClaimRef == nil {
			return s.waiters.Wake(anyResource)
		}
		return s.waiters.Wake(typed.Claims.Key(o.Spec.ClaimRef.Namespace, o.Spec.ClaimRef.Name))
	case *corev1.Node, *corev1.Namespace, *storagev1.StorageClass:
		return s.waiters.Wake(anyResource)
	}
	return nil
}

// Sync implements actor.Controller.
func (s *Scheduler) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	s.waiters.Cancel(key)
	pod := typed.Pods.Get(s.client, key.Namespace, key.Name)
	if pod == nil || pod.Spec.NodeName != "" || !podstatus.Active(pod) || len(pod.Spec.SchedulingGates) > 0 {
		return 0, nil
	}
	if what := unmodelled(pod); what != "" {
		s.client.Unmodelled(ctx, what)
		return 0, nil
	}

	s.waiters.Wait(key, anyResource)
	s.waiters.Wait(key, anyPlacement)
	s.placements.catchUp()
	a := &attempt{Scheduler: s, pod: pod, self: newPlacement(pod), nodes: typed.Nodes.List(s.client, "")}
	a.reserved = s.placements.remove(key)
	node, verdict := a.choose(ctx)
	if node == nil {
		return 0, typed.SetPodCondition(ctx, s.client, pod, corev1.PodCondition{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: verdict,
		})
	}

	if len(a.unbound) == 0 {
		s.waiters.Cancel(key)
		return 0, s.client.Bind(ctx, key, node.Name)
	}
	// The pod holds its place while its volumes are made, or a sibling that must
	// avoid it would have its own made in the same zone.
	s.placements.add(key, a.self, node.Name)
	return 0, a.requestVolumes(ctx, node)
}

func unmodelled(pod *corev1.Pod) string {
	switch name := pod.Spec.SchedulerName; {
	case name != "" && name != corev1.DefaultSchedulerName:
		return fmt.Sprintf("the scheduler %q", name)
	case len(pod.Spec.ResourceClaims) > 0:
		return "dynamic resource allocation (a pod's spec.resourceClaims)"
	}
	return ""
}

// attempt is one try at placing one pod.
type attempt struct {
	*Scheduler
	pod   *corev1.Pod
	self  *placement
	nodes []*corev1.Node
	// reserved is the node that an earlier attempt requested volumes for, or "".
	reserved string

	bound   []*corev1.PersistentVolume
	unbound []*corev1.PersistentVolumeClaim
}

// filter returns why a node cannot take the pod, or nothing.
type filter func(*corev1.Node) []string

// choose returns the best node, or the message that says why there is none.
func (a *attempt) choose(ctx context.Context) (*corev1.Node, string) {
	if len(a.nodes) == 0 {
		return nil, "no nodes available to schedule pods"
	}
	if problem := a.findClaims(); problem != "" {
		return nil, a.verdict(problem, 0)
	}
	// A node reports only its first failure, in kube-scheduler's order. Removing
	// other pods could cure only what the crowding filters find.
	filters := []struct {
		filter
		crowding bool
	}{
		{a.cordon, false}, {a.taints, false}, {a.nodeAffinity(), false},
		{a.ports, true}, {a.resources, true}, {a.exclusiveClaims(), true},
		{a.volumes, false}, {a.spread(), true}, {a.podAffinity(), false}, {a.podAntiAffinity(), true},
	}
	var feasible []*corev1.Node
	failures, crowded := map[string]int{}, map[string]bool{}
	for _, node := range a.nodes {
		var reasons []string
		for _, f := range filters {
			reasons = f.filter(node)
			if len(reasons) > 0 {
				if f.crowding {
					crowded[node.Name] = true
				}
				break
			}
		}
		if len(reasons) == 0 {
			feasible = append(feasible, node)
		}
		for _, reason := range reasons {
			failures[reason]++
		}
	}
	if len(feasible) > 0 {
		return a.best(feasible), ""
	}
	if a.couldPreempt(crowded) {
		a.client.Unmodelled(ctx, "preemption of pods with a lower priority")
	}
	return nil, a.verdict(tally(failures), len(crowded))
}

func (a *attempt) couldPreempt(crowded map[string]bool) bool {
	if policy := a.pod.Spec.PreemptionPolicy; len(crowded) == 0 || policy != nil && *policy == corev1.PreemptNever {
		return false
	}
	for _, other := range a.placements.all {
		if crowded[other.node] && schedulinghelpers.PodPriority(other.pod) < schedulinghelpers.PodPriority(a.pod) {
			return true
		}
	}
	return false
}

func (a *attempt) verdict(why string, crowded int) string {
	n := len(a.nodes)
	preemption := tally(map[string]int{
		"No preemption victims found for incoming pod": crowded,
		"Preemption is not helpful for scheduling":     n - crowded,
	})
	return fmt.Sprintf("0/%d nodes are available: %s. preemption: 0/%d nodes are available: %s.", n, why, n, preemption)
}

func tally(counts map[string]int) string {
	var parts []string
	for reason, n := range counts {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", reason))
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}
