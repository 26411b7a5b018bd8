package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// closeGates does to a pod spec what closed feature gates do beyond dropping
// their fields, and so must run before dropDisabled. old has the stored spec,
// if there is one, whose use of a feature keeps it open.
func closeGates(s *corev1.PodSpec, old []*corev1.PodSpec, v Version) {
	closed := func(f feature, uses func(*corev1.Container) bool) bool {
		return !v.has(f) && !slices.ContainsFunc(old, func(s *corev1.PodSpec) bool {
			return slices.ContainsFunc(slices.Collect(containers(s)), uses)
		})
	}
	for c := range containers(s) {
		if c.SecurityContext != nil && c.SecurityContext.ProcMount != nil && closed(procMountType, unmasksProc) {
			c.SecurityContext.ProcMount = new(corev1.DefaultProcMount)
		}
		hooks := c.Lifecycle
		if hooks == nil {
			continue
		}
		noSleep := closed(podLifecycleSleepAction, sleeps)
		for _, h := range []**corev1.LifecycleHandler{&hooks.PostStart, &hooks.PreStop} {
			if noSleep && *h != nil && (*h).Sleep != nil && **h == (corev1.LifecycleHandler{Sleep: (*h).Sleep}) {
				*h = nil
			}
		}
		if hooks.PostStart == nil && hooks.PreStop == nil && (noSleep || hooks.StopSignal != nil) {
			c.Lifecycle = nil
		}
	}
	if v.has(restartPolicyDropped) && !v.has(containerRestartRules) {
		for i := range s.Containers {
			s.Containers[i].RestartPolicy = nil
		}
		for i := range s.InitContainers {
			if c := &s.InitContainers[i]; !isSidecar(c) {
				c.RestartPolicy = nil
			}
		}
	}
	if !v.has(imageVolume) && !slices.ContainsFunc(old, func(s *corev1.PodSpec) bool { return slices.ContainsFunc(s.Volumes, isImage) }) {
		dropImageVolumes(s)
	}
}

func unmasksProc(c *corev1.Container) bool {
	return c.SecurityContext != nil && ptr.Deref(c.SecurityContext.ProcMount, "") == corev1.UnmaskedProcMount
}

func sleeps(c *corev1.Container) bool {
	hooks := c.Lifecycle
	return hooks != nil && (hooks.PostStart != nil && hooks.PostStart.Sleep != nil || hooks.PreStop != nil && hooks.PreStop.Sleep != nil)
}

func isSidecar(c *corev1.Container) bool {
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
