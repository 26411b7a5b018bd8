package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// closeGates does to a pod spec what closed feature gates do beyond dropping
// their fields, and so must run before dropDisabled. old has the stored spec,
// if there is one, whose use of a feature keeps it open.
func closeGates(s *corev1.PodSpec, old []*corev1.PodSpec, v Version) {
	masked := !v.has(procMountType) && !slices.ContainsFunc(old, unmasksProc)
	for c := range containers(s) {
		if masked && c.SecurityContext != nil && c.SecurityContext.ProcMount != nil {
			c.SecurityContext.ProcMount = new(corev1.DefaultProcMount)
		}
		if hooks := c.Lifecycle; hooks != nil && hooks.StopSignal != nil && hooks.PostStart == nil && hooks.PreStop == nil {
			c.Lifecycle = nil
		}
	}
	if v.has(restartPolicyDropped) && !v.has(containerRestartRules) {
		for i := range s.Containers {
			s.Containers[i].RestartPolicy = nil
		}
		for i := range s.InitContainers {
			if c := &s.InitContainers[i]; !IsSidecar(c) {
				c.RestartPolicy = nil
			}
		}
	}
	if !v.has(imageVolume) && !slices.ContainsFunc(old, func(s *corev1.PodSpec) bool { return slices.ContainsFunc(s.Volumes, isImage) }) {
		dropImageVolumes(s)
	}
}

func unmasksProc(s *corev1.PodSpec) bool {
	for c := range containers(s) {
		if c.SecurityContext != nil && ptr.Deref(c.SecurityContext.ProcMount, "") == corev1.UnmaskedProcMount {
			return true
		}
	}
	return false
}

// IsSidecar tells whether an init container keeps running.
func IsSidecar(c *corev1.Container) bool {
	return ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

func isImage(v corev1.Volume) bool { return v.Image != nil }

func dropImageVolumes(s *corev1.PodSpec) {
	for _, volume := range s.Volumes {
		if !isImage(volume) {
			continue
		}
		for c := range containers(s) {
			c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name })
		}
	}
	s.Volumes = slices.DeleteFunc(s.Volumes, isImage)
}

// LacksListKey tells whether an object has a list item that this version's
// schema cannot identify, so that the server cannot track who owns its fields.
func LacksListKey(o kube.Object, v Version) bool {
	if v.has(pullSecretKeyDefaulted) {
		return false
	}
	return slices.ContainsFunc(PodSpecs(o), func(s *corev1.PodSpec) bool {
		return slices.Contains(s.ImagePullSecrets, corev1.LocalObjectReference{})
	})
}
