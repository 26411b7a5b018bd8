package nodes

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// config finds the ConfigMaps and Secrets that a pod needs in order to start,
// and has the pod synced again when one that it lacks is written.
type config struct {
	client  kube.Client
	waiters *actor.Waiters
	pod     *corev1.Pod
}

// need is an object, and the entries that it must have.
type need struct {
	object   kube.Key
	optional *bool
	entries  []string
}

func (c config) configMap(name string, optional *bool, entries ...string) need {
	return need{typed.ConfigMaps.Key(c.pod.Namespace, name), optional, entries}
}

func (c config) secret(name string, optional *bool, entries ...string) need {
	return need{typed.Secrets.Key(c.pod.Namespace, name), optional, entries}
}

func (c config) volumesExist() bool {
	var needs []need
	for _, v := range c.pod.Spec.Volumes {
		switch {
		case v.ConfigMap != nil:
			needs = append(needs, c.configMap(v.ConfigMap.Name, v.ConfigMap.Optional, entries(v.ConfigMap.Items)...))
		case v.Secret != nil:
			needs = append(needs, c.secret(v.Secret.SecretName, v.Secret.Optional, entries(v.Secret.Items)...))
		case v.Projected != nil:
			for _, s := range v.Projected.Sources {
				if s.ConfigMap != nil {
					needs = append(needs, c.configMap(s.ConfigMap.Name, s.ConfigMap.Optional, entries(s.ConfigMap.Items)...))
				}
				if s.Secret != nil {
					needs = append(needs, c.secret(s.Secret.Name, s.Secret.Optional, entries(s.Secret.Items)...))
				}
			}
		}
	}
	return c.problem(needs) == ""
}

// envProblem says why the container's environment cannot be built, or "".
func (c config) envProblem(container *corev1.Container) string {
	var needs []need
	for _, from := range container.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			needs = append(needs, c.configMap(ref.Name, ref.Optional))
		}
		if ref := from.SecretRef; ref != nil {
			needs = append(needs, c.secret(ref.Name, ref.Optional))
		}
	}
	for _, env := range container.Env {
		if env.ValueFrom == nil {
			continue
		}
		if ref := env.ValueFrom.ConfigMapKeyRef; ref != nil {
			needs = append(needs, c.configMap(ref.Name, ref.Optional, ref.Key))
		}
		if ref := env.ValueFrom.SecretKeyRef; ref != nil {
			needs = append(needs, c.secret(ref.Name, ref.Optional, ref.Key))
		}
	}
	return c.problem(needs)
}

func (c config) problem(needs []need) string {
	for _, n := range needs {
		if ptr.Deref(n.optional, false) || n.object == typed.ConfigMaps.Key(c.pod.Namespace, kube.RootCA) {
			continue
		}
		c.waiters.Wait(kube.KeyOf(c.pod), n.object)
		o := c.client.Get(n.object)
		if o == nil {
			return fmt.Sprintf("%s %q not found", strings.ToLower(n.object.Kind), n.object.Name)
		}
		for _, entry := range n.entries {
			if !hasEntry(o, entry) {
				return fmt.Sprintf("couldn't find key %s in %s", entry, n.object)
			}
		}
	}
	return ""
}

func hasEntry(o kube.Object, entry string) bool {
	var text, binary bool
	switch o := o.(type) {
	case *corev1.ConfigMap:
		_, text = o.Data[entry]
		_, binary = o.BinaryData[entry]
	case *corev1.Secret:
		_, binary = o.Data[entry]
	}
	return text || binary
}

func entries(items []corev1.KeyToPath) []string {
	var keys []string
	for _, item := range items {
		keys = append(keys, item.Key)
	}
	return keys
}
