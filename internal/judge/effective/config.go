package effective

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// The kinds that a pod uses. The contents of the first two are filed under
// these paths.
const (
	configMap = "ConfigMap"
	secret    = "Secret"
	claim     = "PersistentVolumeClaim"

	configMapsPath = ".configMaps"
	secretsPath    = ".secrets"
)

// Use is a pod's use of a ConfigMap, a Secret or a claim.
type Use struct {
	Source kube.Key
	// Keys are the entries that it uses; nil means all.
	Keys []string
	// AtStart is set if a container reads them only as it starts.
	AtStart bool
}

// IsConfig tells whether a path is that of ConfigMap or Secret contents.
func IsConfig(path string) bool { return fieldpath.Under(path, configMapsPath) || IsSecret(path) }

// IsSecret tells whether a path's value must not be shown.
func IsSecret(path string) bool { return fieldpath.Under(path, secretsPath) }

// SecretPath returns the path of an entry of a Secret.
func SecretPath(name, key string) string { return fieldpath.Child(secretsPath+"["+name+"]", key) }

// ClaimKeys returns the claims that a pod mounts, by the name of the volume.
func ClaimKeys(pod *corev1.Pod) map[string]kube.Key {
	keys := map[string]kube.Key{}
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			keys[v.Name] = kube.Key{GroupKind: schema.GroupKind{Kind: claim}, Namespace: pod.Namespace, Name: v.PersistentVolumeClaim.ClaimName}
		}
	}
	return keys
}

// Uses lists the ConfigMaps, Secrets and claims that a pod refers to.
func Uses(namespace string, spec *corev1.PodSpec) []Use {
	u := &uses{namespace: namespace}
	containers := slices.Concat(spec.InitContainers, spec.Containers)
	for _, c := range containers {
		u.addEnvironment(c)
	}
	for _, v := range spec.Volumes {
		u.addVolume(v.VolumeSource, "")
		for _, c := range containers {
			for _, mount := range c.VolumeMounts {
				if mount.Name == v.Name && mount.SubPath != "" {
					u.addVolume(v.VolumeSource, mount.SubPath)
				}
			}
		}
	}
	return u.all
}

type uses struct {
	namespace string
	all       []Use
}

func (u *uses) add(kind, name string, atStart bool, keys ...string) {
	u.all = append(u.all, Use{kube.Key{GroupKind: schema.GroupKind{Kind: kind}, Namespace: u.namespace, Name: name}, keys, atStart})
}

func (u *uses) addEnvironment(c corev1.Container) {
	for _, from := range c.EnvFrom {
		if from.ConfigMapRef != nil {
			u.add(configMap, from.ConfigMapRef.Name, true)
		}
		if from.SecretRef != nil {
			u.add(secret, from.SecretRef.Name, true)
		}
	}
	for _, env := range c.Env {
		switch from := env.ValueFrom; {
		case from == nil:
		case from.ConfigMapKeyRef != nil:
			u.add(configMap, from.ConfigMapKeyRef.Name, true, from.ConfigMapKeyRef.Key)
		case from.SecretKeyRef != nil:
			u.add(secret, from.SecretKeyRef.Name, true, from.SecretKeyRef.Key)
		}
	}
}

// addVolume adds a volume's sources. A file mounted by subPath is never updated.
func (u *uses) addVolume(v corev1.VolumeSource, subPath string) {
	add := func(kind, name string, items []corev1.KeyToPath) {
		var keys []string
		for _, item := range items {
			if subPath == "" || strings.HasPrefix(item.Path+"/", subPath+"/") {
				keys = append(keys, item.Key)
			}
		}
		if len(items) == 0 && subPath != "" {
			keys = []string{subPath}
		}
		if len(items) == 0 || len(keys) > 0 {
			u.add(kind, name, subPath != "", keys...)
		}
	}
	switch {
	case v.ConfigMap != nil:
		add(configMap, v.ConfigMap.Name, v.ConfigMap.Items)
	case v.Secret != nil:
		add(secret, v.Secret.SecretName, v.Secret.Items)
	case v.PersistentVolumeClaim != nil:
		add(claim, v.PersistentVolumeClaim.ClaimName, nil)
	case v.Projected != nil:
		for _, source := range v.Projected.Sources {
			if source.ConfigMap != nil {
				add(configMap, source.ConfigMap.Name, source.ConfigMap.Items)
			}
			if source.Secret != nil {
				add(secret, source.Secret.Name, source.Secret.Items)
			}
		}
	}
}

func (p *Pod) addContents(use Use, source kube.Object) {
	add := func(parent, key, value string) {
		if use.Keys != nil && !slices.Contains(use.Keys, key) {
			return
		}
		path := fieldpath.Child(parent+"["+use.Source.Name+"]", key)
		p.Fields[path] = value
		if !p.Config[path].AtStart {
			p.Config[path] = use
		}
	}
	switch source := source.(type) {
	case *corev1.ConfigMap:
		for key, value := range source.Data {
			add(configMapsPath, key, value)
		}
		for key, value := range source.BinaryData {
			add(configMapsPath, key, string(value))
		}
	case *corev1.Secret:
		for key, value := range source.Data {
			add(secretsPath, key, string(value))
		}
	}
}
