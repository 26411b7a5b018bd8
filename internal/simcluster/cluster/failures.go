package cluster

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/nodes"
)

// SetReady makes a pod's readiness probes fail, or pass again. A later pod of
// the same name is not affected.
func (m *Machines) SetReady(pod kube.Key, ready bool) error {
	p, err := m.pod(pod)
	if err != nil {
		return err
	}
	m.kubelet.SetReady(p.UID, ready)
	m.queue(nodes.KubeletName, pod)
	return nil
}

// CrashContainer has a pod's first container exit with status 1, as soon as it
// runs. The pod's restartPolicy decides what follows.
func (m *Machines) CrashContainer(pod kube.Key) error {
	p, err := m.pod(pod)
	if err != nil {
		return err
	}
	if podstatus.Finished(p) {
		return fmt.Errorf("%s has finished, so it has no container to crash", pod)
	}
	m.kubelet.Crash(p.UID)
	m.queue(nodes.KubeletName, pod)
	return nil
}

// LoseNode silences a node's kubelet. After the grace period the node and its
// pods are marked not ready, and the pods are evicted as their tolerations run
// out. They stay terminating until the node is restored or deleted.
func (m *Machines) LoseNode(name string) error { return m.setSilent(name, true) }

// RestoreNode brings a lost node back, with its containers still running.
func (m *Machines) RestoreNode(name string) error { return m.setSilent(name, false) }

func (m *Machines) setSilent(node string, silent bool) error {
	key := typed.Nodes.Key("", node)
	if m.client.Get(key) == nil {
		return fmt.Errorf("there is no %s", key)
	}
	m.queue(nodes.KubeletName, m.kubelet.SetSilent(node, silent)...)
	m.queue(monitorName, key)
	return nil
}

func (m *Machines) pod(key kube.Key) (*corev1.Pod, error) {
	pod, ok := m.client.Get(key).(*corev1.Pod)
	if !ok {
		return nil, fmt.Errorf("there is no pod %s/%s", key.Namespace, key.Name)
	}
	return pod, nil
}

func (m *Machines) queue(actor string, keys ...kube.Key) {
	m.actor(actor).Add(keys...)
	m.signal()
}
