package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// nodeSet is a cluster's machines, simulated or real.
type nodeSet interface {
	SetReady(pod kube.Key, ready bool) error
	CrashContainer(pod kube.Key) error
	LoseNode(name string) error
	RestoreNode(name string) error
	Actors() []*actor.Actor
	Observe(kube.Write)
}

// breakage is what steps have broken, whose effects are to be waited for.
type breakage struct {
	mu      *sync.Mutex
	unready map[types.UID]bool
	// crashed has each pod's restart count from before its crash.
	crashed map[types.UID]int32
	lost    map[string]bool
	// gone has the objects that have been removed.
	gone map[types.UID]bool
	// hopeless is why the run cannot go on, if it cannot.
	hopeless string
}

func newBreakage() breakage {
	return breakage{mu: &sync.Mutex{}, unready: map[types.UID]bool{}, crashed: map[types.UID]int32{}, lost: map[string]bool{}, gone: map[types.UID]bool{}}
}

func (b *breakage) locked(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

func (b *breakage) observe(w kube.Write) {
	if w.After == nil {
		b.locked(func() { b.gone[w.Before.GetUID()] = true })
	}
}

func (b *breakage) giveUp(why string) { b.locked(func() { b.hopeless = why }) }

// reconnect restores the nodes that a run which was cut short has left lost.
func (b *breakage) reconnect(c *Cluster) {
	var lost []string
	b.locked(func() { lost = slices.Collect(maps.Keys(b.lost)) })
	for _, name := range lost {
		_ = c.RestoreNode(name) // If it fails, so does the next run, and says why.
	}
}

func (c *Cluster) pod(key kube.Key) (*corev1.Pod, error) {
	if pod := typed.Pods.Get(client{c}, key.Namespace, key.Name); pod != nil {
		return pod, nil
	}
	return nil, fmt.Errorf("there is no %s", key)
}

// SetReady makes a pod unready, or ready again.
func (c *Cluster) SetReady(key kube.Key, ready bool) error {
	pod, err := c.pod(key)
	if err != nil {
		return err
	}
	c.breakage.locked(func() { c.breakage.unready[pod.UID] = !ready })
	return c.nodes.SetReady(key, ready)
}

// CrashContainer ends a pod's first container.
func (c *Cluster) CrashContainer(key kube.Key) error {
	pod, err := c.pod(key)
	if err == nil {
		err = c.nodes.CrashContainer(key)
	}
	if err == nil {
		c.breakage.locked(func() { c.breakage.crashed[pod.UID] = restarts(pod) })
	}
	return err
}

// LoseNode silences a node's kubelet.
func (c *Cluster) LoseNode(name string) error {
	err := c.nodes.LoseNode(name)
	if err == nil {
		c.breakage.locked(func() { c.breakage.lost[name] = true })
	}
	return err
}

// RestoreNode ends a LoseNode, if there was one.
func (c *Cluster) RestoreNode(name string) error {
	var lost bool
	c.breakage.locked(func() { lost = c.breakage.lost[name]; delete(c.breakage.lost, name) })
	if !lost {
		return nil
	}
	return c.nodes.RestoreNode(name)
}

func restarts(pod *corev1.Pod) (n int32) {
	for _, status := range pod.Status.ContainerStatuses {
		n += status.RestartCount
	}
	return n
}

// kubelets is real nodes. Its one actor opens and closes the stand-ins' readiness gates.
type kubelets struct {
	cluster *Cluster
	gates   *actor.Actor
}

func newKubelets(c *Cluster) *kubelets {
	k := &kubelets{cluster: c}
	k.gates = actor.New("readiness-gate", gatekeeper{c})
	return k
}

func (k *kubelets) Actors() []*actor.Actor { return []*actor.Actor{k.gates} }

func (k *kubelets) Observe(w kube.Write) {
	k.gates.Observe(w)
	if (history.Write{Write: w}).Disrupts() && w.After != nil && w.After.GetDeletionTimestamp() == nil {
		k.cluster.breakage.giveUp(fmt.Sprintf("%s changed an image of %s in place, which a stand-in pod cannot follow; --cluster local can", w.Actor, w.Key))
	}
}

func (k *kubelets) SetReady(pod kube.Key, _ bool) error {
	k.gates.Add(pod)
	return nil
}

func (k *kubelets) CrashContainer(key kube.Key) error {
	pod, err := k.cluster.pod(key)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
		return s.Name == pod.Spec.Containers[0].Name && s.State.Running != nil
	})
	if i < 0 {
		return errors.New("its first container is not running")
	}
	return k.shell(pod.Spec.NodeName, "ctr --namespace k8s.io task kill --signal KILL "+strings.TrimPrefix(pod.Status.ContainerStatuses[i].ContainerID, "containerd://"))
}

func (k *kubelets) LoseNode(name string) error { return k.shell(name, "kill -STOP $(pidof kubelet)") }
func (k *kubelets) RestoreNode(name string) error {
	return k.shell(name, "kill -CONT $(pidof kubelet)")
}

func (k *kubelets) shell(name, script string) error {
	c := k.cluster
	node := typed.Nodes.Get(client{c}, "", name)
	if c.site.Shell == nil || node == nil {
		return fmt.Errorf("rollcheck cannot reach into the nodes of %s; --cluster kind and --cluster local can do this", c.site.Name)
	}
	return c.site.Shell(context.WithoutCancel(c.ctx), node, script)
}

type gatekeeper struct{ *Cluster }

func (gatekeeper) Observe(w kube.Write) []kube.Key {
	if _, isPod := w.After.(*corev1.Pod); isPod {
		return []kube.Key{w.Key}
	}
	return nil
}

// Sync patches, since an update would race with the kubelet's.
func (g gatekeeper) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	pod := typed.Pods.Get(client(g), key.Namespace, key.Name)
	if pod == nil || pod.DeletionTimestamp != nil {
		return 0, nil
	}
	want := corev1.ConditionTrue
	g.breakage.locked(func() {
		if g.breakage.unready[pod.UID] {
			want = corev1.ConditionFalse
		}
	})
	if gate := podstatus.Condition(&pod.Status, readyGate); gate != nil && gate.Status == want {
		return 0, nil
	}
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"status":{"conditions":[{"type":%q,"status":%q}]}}`, pod.UID, readyGate, want)
	_, err := g.witnessed.Resource(pods.WithVersion("v1")).Namespace(key.Namespace).Patch(ctx, key.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	return 0, err
}
