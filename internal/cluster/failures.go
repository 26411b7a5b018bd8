package cluster

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/actor/typed"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/nodes"
	"github.com/rollcheck/rollcheck/internal/nodes/podstatus"
)

// SetReady makes a pod's readiness probes fail, or pass again. A later pod of
// the same name is not affected.
func (c *Cluster) SetReady(pod kube.Key, ready bool) error {
	p, err := c.pod(pod)
	if err != nil {
		return err
	}
	c.kubelet.SetReady(p.UID, ready)
	c.queue(nodes.KubeletName, pod)
	return nil
}

// CrashContainer has a pod's first container exit with status 1, as soon as it
// runs. The pod's restartPolicy decides what follows.
func (c *Cluster) CrashContainer(pod kube.Key) error {
	p, err := c.pod(pod)
	if err != nil {
		return err
	}
	if podstatus.Finished(p) {
		return fmt.Errorf("%s has finished, so it has no container to crash", pod)
	}
	c.kubelet.Crash(p.UID)
	c.queue(nodes.KubeletName, pod)
	return nil
}

// LoseNode silences a node's kubelet. After the grace period the node and its
// pods are marked not ready, and the pods are evicted as their tolerations run
// out. They stay terminating until the node is restored or deleted.
func (c *Cluster) LoseNode(name string) error { return c.setSilent(name, true) }

// RestoreNode brings a lost node back, with its containers still running.
func (c *Cluster) RestoreNode(name string) error { return c.setSilent(name, false) }

func (c *Cluster) setSilent(node string, silent bool) error {
	key := typed.Nodes.Key("", node)
	if c.API.Get(key) == nil {
		return fmt.Errorf("there is no %s", key)
	}
	c.queue(nodes.KubeletName, c.kubelet.SetSilent(node, silent)...)
	c.queue(monitorName, key)
	return nil
}

func (c *Cluster) pod(key kube.Key) (*corev1.Pod, error) {
	pod, ok := c.API.Get(key).(*corev1.Pod)
	if !ok {
		return nil, fmt.Errorf("there is no pod %s/%s", key.Namespace, key.Name)
	}
	return pod, nil
}

func (c *Cluster) queue(actor string, keys ...kube.Key) {
	for _, a := range c.actors {
		if a.Name() == actor {
			a.Add(keys...)
		}
	}
	c.signal()
}
