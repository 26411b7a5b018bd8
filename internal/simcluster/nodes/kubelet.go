package nodes

import (
	"context"
	"net/netip"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// KubeletName is the Actor of the kubelet's writes.
const KubeletName = "kubelet"

// Options say how containers behave.
type Options struct {
	// StartDelay is the time from binding to readiness, and that of a restart.
	StartDelay time.Duration
	// BadImages cannot be pulled; nor can any from a registry under ".invalid".
	BadImages []string
	// EndlessJobs keeps the pods of Jobs running, as long training runs do.
	EndlessJobs bool
	// AwaitsStart, if set, is true of the pods that stay unready until SetReady says otherwise.
	AwaitsStart func(*corev1.Pod) bool
}

// holdsBack is false of a pod that has been ready, as one of a stored state has.
func (o Options) holdsBack(pod *corev1.Pod) bool {
	return o.AwaitsStart != nil && !podstatus.Holds(&pod.Status, corev1.ContainersReady) && o.AwaitsStart(pod)
}

// Kubelet is the actor.Controller that runs every bound pod.
type Kubelet struct {
	client  kube.Client
	version func() kinds.Version
	options Options
	byNode  *typed.Index[*corev1.Pod]
	waiters actor.Waiters

	// Only Sync, and Register before it, touch these.
	sandboxes             map[kube.Key]*sandbox
	attached              attachments
	lastNodeIP, lastPodIP netip.Addr

	mu      sync.Mutex
	silent  map[string]time.Time
	unready map[types.UID]bool
	crashes map[types.UID]bool
}

// NewKubelet returns a kubelet with no nodes. byNode is from PodsByNode.
func NewKubelet(c kube.Client, version func() kinds.Version, byNode *typed.Index[*corev1.Pod], o Options) *Kubelet {
	return &Kubelet{
		client: c, version: version, options: o, byNode: byNode,
		sandboxes: map[kube.Key]*sandbox{},
		attached:  attachments{},
		silent:    map[string]time.Time{},
		unready:   map[types.UID]bool{},
		crashes:   map[types.UID]bool{},
	}
}

// PodsByNode returns an index of bound pods, for its caller to keep current.
func PodsByNode() *typed.Index[*corev1.Pod] {
	return typed.NewIndex(func(p *corev1.Pod) []string {
		if p.Spec.NodeName == "" {
			return nil
		}
		return []string{p.Spec.NodeName}
	})
}

// SetReady decides the pod's readiness probes from its next Sync on.
func (k *Kubelet) SetReady(pod types.UID, ready bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unready[pod] = !ready
}

// Crash has the pod's first container exit with status 1, once it runs.
func (k *Kubelet) Crash(pod types.UID) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.crashes[pod] = true
}

// SetSilent cuts a node off from the API server, or reconnects it. It returns
// the items that the kubelet should then sync.
func (k *Kubelet) SetSilent(node string, silent bool) []kube.Key {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !silent {
		delete(k.silent, node)
		return k.itemsOf(node)
	}
	if _, already := k.silent[node]; !already {
		k.silent[node] = time.Now()
	}
	return nil
}

// SilentSince tells when a node that is cut off was last heard from.
func (k *Kubelet) SilentSince(node string) (time.Time, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	since, ok := k.silent[node]
	return since, ok
}

func (k *Kubelet) itemsOf(node string) []kube.Key {
	return append([]kube.Key{typed.Nodes.Key("", node)}, k.byNode.Keys(node)...)
}

// Observe implements actor.Controller.
func (k *Kubelet) Observe(w kube.Write) []kube.Key {
	if pod, ok := w.Object().(*corev1.Pod); ok && (w.After == nil || podstatus.Finished(pod)) {
		// Other pods may be waiting for its volumes.
		return append(k.waiters.Wake(w.Key), k.itemsAfter(w)...)
	}
	return k.itemsAfter(w)
}

func (k *Kubelet) itemsAfter(w kube.Write) []kube.Key {
	if w.Actor == KubeletName {
		return nil
	}
	switch o := w.Object().(type) {
	case *corev1.Pod:
		if o.Spec.NodeName != "" {
			return []kube.Key{kube.KeyOf(o)}
		}
	case *corev1.Node:
		if w.Before == nil || Readiness(o) != corev1.ConditionTrue {
			return k.itemsOf(o.Name)
		}
	case *corev1.ConfigMap, *corev1.Secret, *corev1.PersistentVolumeClaim:
		return k.waiters.Wake(kube.KeyOf(o))
	}
	return nil
}

// Sync implements actor.Controller.
func (k *Kubelet) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	if key.GroupKind == typed.Nodes.GroupKind() {
		return 0, k.syncNode(ctx, key.Name)
	}
	k.waiters.Cancel(key)
	pod := typed.Pods.Get(k.client, key.Namespace, key.Name)
	if pod == nil || pod.Spec.NodeName == "" {
		delete(k.sandboxes, key)
		return 0, nil
	}
	node := typed.Nodes.Get(k.client, "", pod.Spec.NodeName)
	if _, silent := k.SilentSince(pod.Spec.NodeName); silent || node == nil {
		return 0, nil
	}

	alarm := actor.NewAlarm()
	if !podstatus.Finished(pod) {
		var err error
		if pod, err = k.run(ctx, pod, node, alarm); err != nil || !podstatus.Finished(pod) {
			return alarm.After(), err
		}
	}
	delete(k.sandboxes, key)
	if grace := pod.DeletionGracePeriodSeconds; grace == nil || *grace == 0 {
		return 0, nil
	}
	return 0, typed.Delete(ctx, k.client, pod, *metav1.NewDeleteOptions(0))
}

// run brings the pod's containers up to the present, and posts its status.
func (k *Kubelet) run(ctx context.Context, pod *corev1.Pod, node *corev1.Node, alarm *actor.Alarm) (*corev1.Pod, error) {
	key := kube.KeyOf(pod)
	s := k.sandboxes[key]
	if s == nil || s.uid != pod.UID {
		s = newSandbox(pod, alarm.Now())
		k.sandboxes[key] = s
		if !s.mountedAt.IsZero() {
			k.hold(pod)
		}
		if ownRestartRules(&pod.Spec) {
			k.client.Unmodelled(ctx, "a container's own restartPolicy and restartPolicyRules")
		}
	}

	k.mu.Lock()
	unready, decided := k.unready[pod.UID]
	if !decided {
		unready = k.options.holdsBack(pod)
	}
	s.crash = s.crash || k.crashes[pod.UID]
	delete(k.crashes, pod.UID)
	k.mu.Unlock()

	s.advance(&pass{
		Options: k.options, Alarm: alarm, pod: pod, probesFail: unready, attach: k.attach,
		config: config{client: k.client, waiters: &k.waiters, pod: pod},
	})
	if s.networked && s.ip == "" {
		s.ip = internalIP(node)
		if !pod.Spec.HostNetwork {
			k.lastPodIP = nextAddress(k.lastPodIP, podRange)
			s.ip = k.lastPodIP.String()
		}
	}
	return k.post(ctx, pod, s.status(pod, internalIP(node), k.version()))
}
