package command

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

const (
	serviceAccountPath = "/var/run/secrets/kubernetes.io/serviceaccount"
	// certificatePath is where controller-runtime looks unless told otherwise.
	certificatePath = "/tmp/k8s-webhook-server/serving-certs"
)

// files are contents by relative path.
type files map[string][]byte

// volume is a folder whose files are kept current.
type volume struct {
	folder  string
	read    func() (files, error)
	written files
	version int
}

// planMounts makes the volumes, and returns where each path in the pod leads.
func (p *Process) planMounts(folder string) map[string]string {
	mounts := map[string]string{}
	add := func(name string, read func() (files, error)) string {
		v := &volume{folder: filepath.Join(folder, "volumes", name), read: read}
		p.volumes = append(p.volumes, v)
		return v.folder
	}
	for _, v := range p.pod.Spec.Volumes {
		source := filepath.Join(p.shared, v.Name)
		if p.shared == "" || v.EmptyDir == nil {
			source = add(v.Name, func() (files, error) { return p.contents(v.VolumeSource) })
		}
		for _, m := range p.container().VolumeMounts {
			if m.Name == v.Name {
				mounts[path.Join("/", m.MountPath)] = filepath.Join(source, m.SubPath)
			}
		}
	}
	if mounts[serviceAccountPath] == "" {
		mounts[serviceAccountPath] = add(".account", func() (files, error) {
			return files{"token": []byte(p.api.Token), "ca.crt": p.api.Authority, "namespace": []byte(p.pod.Namespace)}, nil
		})
	}
	covered := func(mount string) bool {
		return strings.HasPrefix(mount, path.Dir(certificatePath))
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(mounts)), covered) {
		mounts[certificatePath] = add(".certificate", func() (files, error) { return p.certificateFiles(), nil })
	}
	return mounts
}

func (p *Process) certificateFiles() files {
	return files{corev1.TLSCertKey: p.serving.Certificate, corev1.TLSPrivateKeyKey: p.serving.Key, "ca.crt": p.serving.Certificate}
}

// contents is empty for a volume that is only a place to write.
func (p *Process) contents(v corev1.VolumeSource) (files, error) {
	var sources []corev1.VolumeProjection
	switch {
	case v.Projected != nil:
		sources = v.Projected.Sources
	case v.ConfigMap != nil:
		sources = []corev1.VolumeProjection{{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: v.ConfigMap.LocalObjectReference, Items: v.ConfigMap.Items, Optional: v.ConfigMap.Optional,
		}}}
	case v.Secret != nil:
		sources = []corev1.VolumeProjection{{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: v.Secret.SecretName}, Items: v.Secret.Items, Optional: v.Secret.Optional,
		}}}
	case v.DownwardAPI != nil:
		sources = []corev1.VolumeProjection{{DownwardAPI: &corev1.DownwardAPIProjection{Items: v.DownwardAPI.Items}}}
	}
	all := files{}
	for _, source := range sources {
		more, err := p.projected(source)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, more)
	}
	return all, nil
}

// certificateName matches the names that people give to a certificate's Secret.
var certificateName = regexp.MustCompile(`cert|tls|webhook`)

func (p *Process) projected(source corev1.VolumeProjection) (data files, err error) {
	var items []corev1.KeyToPath
	switch {
	case source.ServiceAccountToken != nil:
		data = files{source.ServiceAccountToken.Path: []byte(p.api.Token)}
	case source.DownwardAPI != nil:
		data = files{}
		for _, item := range source.DownwardAPI.Items {
			data[item.Path] = p.downward(item.FieldRef, item.ResourceFieldRef)
		}
	case source.ConfigMap != nil && source.ConfigMap.Name == kube.RootCA:
		data, items = files{"ca.crt": p.api.Authority}, source.ConfigMap.Items
	case source.ConfigMap != nil:
		items = source.ConfigMap.Items
		data, err = p.data(typed.ConfigMaps.Key(p.pod.Namespace, source.ConfigMap.Name), source.ConfigMap.Optional)
	case source.Secret != nil:
		key := typed.Secrets.Key(p.pod.Namespace, source.Secret.Name)
		items = source.Secret.Items
		// The pod could not start without it, so something else would issue it.
		requiredCertificate := !ptr.Deref(source.Secret.Optional, false) && certificateName.MatchString(key.Name)
		issued := p.certified.Has(key.Name) || requiredCertificate
		if data, err = p.data(key, source.Secret.Optional); issued && p.Record.Get(key) == nil {
			data, err = p.certificateFiles(), nil
		}
	}
	if len(items) == 0 {
		return data, err
	}
	chosen := files{}
	for _, item := range items {
		if value, found := data[item.Key]; found {
			chosen[item.Path] = value
		}
	}
	return chosen, err
}

// refresh brings the files up to date.
func (v *volume) refresh() (changed bool, err error) {
	current, err := v.read()
	unchanged := v.written != nil && maps.EqualFunc(current, v.written, bytes.Equal)
	if err != nil || unchanged {
		return false, err
	}
	return true, v.write(current)
}

// write changes all the files at once, by the same links as a kubelet, since
// programs that watch for changes know those.
func (v *volume) write(current files) (err error) {
	const link = "..data"
	v.version++
	version := fmt.Sprint("..", v.version)
	if err := os.MkdirAll(filepath.Join(v.folder, version), 0o700); err != nil {
		return err
	}
	for name, data := range current {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the path %q leads out of its volume", name)
		}
		file := filepath.Join(v.folder, version, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o700))
	}
	next := filepath.Join(v.folder, link+"_tmp")
	err = errors.Join(err, os.Symlink(version, next), os.Rename(next, filepath.Join(v.folder, link)))
	// Links that are there already, or that the program has replaced, stay.
	for name := range current {
		top, _, _ := strings.Cut(name, "/")
		_ = os.Symlink(filepath.Join(link, top), filepath.Join(v.folder, top))
	}
	for name := range v.written {
		if _, kept := current[name]; !kept {
			_ = os.Remove(filepath.Join(v.folder, name))
		}
	}
	v.written = current
	return err
}
