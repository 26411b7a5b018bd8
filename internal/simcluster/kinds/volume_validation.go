package kinds

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// volumes returns the names that containers may mount.
func (c *checker) volumes(list *field.Path, volumes []corev1.Volume) seen[string] {
	names := seen[string]{}
	for i := range volumes {
		p, v := list.Index(i), &volumes[i]
		c.required(p.Child("name"), v.Name, dnsLabel)
		names.once(c, p.Child("name"), v.Name)
		c.anySource(p, &v.VolumeSource)
		c.volumeSource(p, &v.VolumeSource)
	}
	return names
}

// anySource checks a struct whose every field is a type of volume: one is set,
// and has the fields that its JSON never omits, and any volumeName.
func (c *checker) anySource(p *field.Path, sources any) {
	var members []member
	all := reflect.ValueOf(sources).Elem()
	for i := range all.NumField() {
		if all.Field(i).IsNil() {
			continue
		}
		name, _, _ := strings.Cut(all.Type().Field(i).Tag.Get("json"), ",")
		members = append(members, member{name, true})
		if name == "gcePersistentDisk" {
			name = "persistentDisk" // as a real server calls it
		}
		for f, value := range all.Field(i).Elem().Fields() {
			key, _, optional := strings.Cut(f.Tag.Get("json"), ",")
			optional = optional && key != "volumeName"
			if kind := value.Kind(); !optional && (kind == reflect.String || kind == reflect.Slice) && name != "projected" {
				c.missing(value.Len() == 0, p.Child(name, key))
			}
		}
	}
	c.union(p, "volume", members...)
}

func (c *checker) nfs(p *field.Path, s *corev1.NFSVolumeSource) {
	if s != nil {
		c.invalid(!strings.HasPrefix(s.Path, "/"), p.Child("nfs", "path"), s.Path, "must be an absolute path")
	}
}

func (c *checker) hostPath(p *field.Path, s *corev1.HostPathVolumeSource) {
	if s != nil {
		c.matches(p.Child("hostPath", "path"), s.Path, noBackstep)
		oneOf(c, p.Child("hostPath", "type"), s.Type, corev1.HostPathUnset, corev1.HostPathBlockDev, corev1.HostPathCharDev,
			corev1.HostPathDirectory, corev1.HostPathDirectoryOrCreate, corev1.HostPathFile, corev1.HostPathFileOrCreate, corev1.HostPathSocket)
	}
}

func (c *checker) csiDriver(p *field.Path, name string) {
	c.optional(p.Child("csi", "driver"), strings.ToLower(name), dnsSubdomain)
}

func (c *checker) volumeSource(p *field.Path, s *corev1.VolumeSource) {
	c.hostPath(p, s.HostPath)
	c.nfs(p, s.NFS)
	switch {
	case s.EmptyDir != nil:
		c.forbidden(s.EmptyDir.SizeLimit != nil && s.EmptyDir.SizeLimit.Sign() < 0, p.Child("emptyDir", "sizeLimit"), "SizeLimit field must be a valid resource quantity")
	case s.ConfigMap != nil:
		c.missing(s.ConfigMap.Name == "", p.Child("configMap", "name"))
		c.fileMode(p.Child("configMap", "defaultMode"), s.ConfigMap.DefaultMode)
		c.keyFiles(p.Child("configMap", "items"), s.ConfigMap.Items)
	case s.Secret != nil:
		c.missing(s.Secret.SecretName == "", p.Child("secret", "secretName"))
		c.fileMode(p.Child("secret", "defaultMode"), s.Secret.DefaultMode)
		c.keyFiles(p.Child("secret", "items"), s.Secret.Items)
	case s.DownwardAPI != nil:
		c.fileMode(p.Child("downwardAPI", "defaultMode"), s.DownwardAPI.DefaultMode)
		c.downwardFiles(p.Child("downwardAPI"), s.DownwardAPI.Items)
	case s.Projected != nil:
		c.projected(p.Child("projected"), s.Projected)
	case s.Ephemeral != nil:
		if p, t := p.Child("ephemeral", "volumeClaimTemplate"), s.Ephemeral.VolumeClaimTemplate; !c.missing(t == nil, p) {
			c.labels(p.Child("metadata", "labels"), t.Labels)
			c.claimSpec(p.Child("spec"), &t.Spec)
		}
	case s.CSI != nil:
		c.csiDriver(p, s.CSI.Driver)
		c.missing(s.CSI.NodePublishSecretRef != nil && s.CSI.NodePublishSecretRef.Name == "", p.Child("csi", "nodePublishSecretRef", "name"))
	}
}

func (c *checker) projected(p *field.Path, s *corev1.ProjectedVolumeSource) {
	c.fileMode(p.Child("defaultMode"), s.DefaultMode)
	paths := map[string]bool{}
	claim := func(path string) {
		c.invalid(path != "" && paths[path], p, path, "conflicting duplicate paths")
		paths[path] = true
	}
	keys := func(p *field.Path, name string, items []corev1.KeyToPath) {
		c.missing(name == "", p.Child("name"))
		c.keyFiles(p.Child("items"), items)
		for _, item := range items {
			claim(item.Path)
		}
	}
	for i, source := range s.Sources {
		at := p.Child("sources").Index(i)
		c.forbidden(count(source.ConfigMap != nil, source.Secret != nil, source.DownwardAPI != nil, source.ServiceAccountToken != nil) > 1,
			at, "may not specify more than 1 volume type per source")
		if source.ConfigMap != nil {
			keys(at.Child("configMap"), source.ConfigMap.Name, source.ConfigMap.Items)
		}
		if source.Secret != nil {
			keys(at.Child("secret"), source.Secret.Name, source.Secret.Items)
		}
		if source.DownwardAPI != nil {
			c.downwardFiles(at.Child("downwardAPI"), source.DownwardAPI.Items)
			for _, item := range source.DownwardAPI.Items {
				claim(item.Path)
			}
		}
		if token := source.ServiceAccountToken; token != nil {
			between(c, at.Child("serviceAccountToken", "expirationSeconds"), token.ExpirationSeconds, 600, 1<<32)
			c.missing(token.Path == "", p.Child("path"))
		}
	}
}

func (c *checker) fileMode(p *field.Path, mode *int32) { between(c, p, mode, 0, 0o777) }

func (c *checker) keyFiles(list *field.Path, items []corev1.KeyToPath) {
	for i, item := range items {
		p := list.Index(i)
		c.missing(item.Key == "", p.Child("key"))
		c.required(p.Child("path"), item.Path, relativePath)
		c.fileMode(p.Child("mode"), item.Mode)
	}
}

func (c *checker) downwardFiles(p *field.Path, items []corev1.DownwardAPIVolumeFile) {
	for _, item := range items {
		c.required(p.Child("path"), item.Path, relativePath)
		c.fileMode(p.Child("mode"), item.Mode)
		c.invalid((item.FieldRef != nil) == (item.ResourceFieldRef != nil), p, item.Path, "exactly one of fieldRef and resourceFieldRef is required")
		c.fieldRef(p.Child("fieldRef"), item.FieldRef, "metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid")
		if ref := item.ResourceFieldRef; ref != nil && item.FieldRef == nil && !c.missing(ref.ContainerName == "", p.Child("resourceFieldRef", "containerName")) {
			c.resourceFieldRef(p.Child("resourceFieldRef"), ref)
		}
	}
}
