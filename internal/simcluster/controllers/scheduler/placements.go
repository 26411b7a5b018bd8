package scheduler

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/resource"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
)

// placement is a pod that takes up room on a node.
type placement struct {
	pod      *corev1.Pod
	node     string
	owner    types.UID
	requests map[corev1.ResourceName]int64
	ports    []hostPort
	// repels holds its required anti-affinity terms.
	repels []term
}

type hostPort struct {
	protocol corev1.Protocol
	number   int32
}

func newPlacement(pod *corev1.Pod) *placement {
	p := &placement{pod: pod, requests: map[corev1.ResourceName]int64{corev1.ResourcePods: 1}}
	if ref := metav1.GetControllerOfNoCopy(pod); ref != nil {
		p.owner = ref.UID
	}
	for name, quantity := range resource.PodRequests(pod, resource.PodResourcesOptions{}) {
		p.requests[name] = amount(name, quantity)
	}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, port := range c.Ports {
			if port.HostPort > 0 {
				p.ports = append(p.ports, hostPort{port.Protocol, port.HostPort})
			}
		}
	}
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		p.repels = newTerms(pod, affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	return p
}

// load is the sum of a node's placements.
type load struct {
	requests map[corev1.ResourceName]int64
	ports    map[hostPort]int64
	// siblings counts active pods by controller.
	siblings map[types.UID]int64
}

// placements keeps running totals, so that placing a pod without inter-pod
// rules costs the same however many there are. But for note, it belongs to Sync.
type placements struct {
	all, repelling map[kube.Key]*placement
	loads          map[string]*load

	mu      sync.Mutex
	changed map[kube.Key]*corev1.Pod
}

func newPlacements() *placements {
	return &placements{
		all:       map[kube.Key]*placement{},
		repelling: map[kube.Key]*placement{},
		loads:     map[string]*load{},
		changed:   map[kube.Key]*corev1.Pod{},
	}
}

// note records a pod's new state, nil if it is gone, for the next catchUp.
func (ps *placements) note(key kube.Key, pod *corev1.Pod) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.changed[key] = pod
}

func (ps *placements) catchUp() {
	ps.mu.Lock()
	changed := ps.changed
	ps.changed = map[kube.Key]*corev1.Pod{}
	ps.mu.Unlock()
	for key, pod := range changed {
		ps.remove(key)
		if pod != nil && pod.Spec.NodeName != "" && !podstatus.Finished(pod) {
			ps.add(key, newPlacement(pod), pod.Spec.NodeName)
		}
	}
}

func (ps *placements) add(key kube.Key, p *placement, node string) {
	p.node = node
	ps.all[key] = p
	if len(p.repels) > 0 {
		ps.repelling[key] = p
	}
	ps.on(node).count(p, 1)
}

// remove returns the node that the pod was on, or "".
func (ps *placements) remove(key kube.Key) string {
	p, ok := ps.all[key]
	if !ok {
		return ""
	}
	delete(ps.all, key)
	delete(ps.repelling, key)
	ps.on(p.node).count(p, -1)
	return p.node
}

func (ps *placements) on(node string) *load {
	if ps.loads[node] == nil {
		ps.loads[node] = &load{map[corev1.ResourceName]int64{}, map[hostPort]int64{}, map[types.UID]int64{}}
	}
	return ps.loads[node]
}

func (l *load) count(p *placement, sign int64) {
	for name, n := range p.requests {
		l.requests[name] += sign * n
	}
	for _, port := range p.ports {
		l.ports[port] += sign
	}
	if p.owner != "" && p.pod.DeletionTimestamp == nil {
		l.siblings[p.owner] += sign
	}
}
