package main

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// render makes a rack's StatefulSet as the Store asks. calm says that no rack was rolling
// as this pass began, and all has the racks as they are now.
func (p *pass) render(set *appsv1.StatefulSet, inputs string, calm bool, all []appsv1.StatefulSet) {
	labels := p.labels("data")
	labels[setLabel] = set.Name
	fresh := set.ResourceVersion == ""
	if fresh {
		p.renderFixed(set, labels)
	}
	set.Spec.Replicas = &p.spec.Replicas

	want := p.template(labels, inputs)
	// A restart that somebody asked for is not to be undone by another.
	for _, name := range []string{restartAnnotation, roundAnnotation} {
		if value, has := set.Spec.Template.Annotations[name]; has {
			want.Annotations[name] = value
		}
	}
	if !fresh {
		p.spoil(set, &want, calm)
	}
	anotherRolls := slices.ContainsFunc(all, func(o appsv1.StatefulSet) bool { return o.Name != set.Name && !settled(&o) })
	if p.style == rolling && !fresh && settled(set) && anotherRolls {
		return
	}
	if set.Annotations[templateAnnotation] != digest(want) {
		set.Spec.Template = want
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, templateAnnotation, digest(want))
	}
}

// renderFixed sets what cannot change once the StatefulSet exists.
func (p *pass) renderFixed(set *appsv1.StatefulSet, labels map[string]string) {
	set.Labels = labels
	set.Spec.ServiceName = p.named("peers").Name
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	set.Spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{p.claimTemplate()}
	if p.style != rolling {
		set.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	}
}

func (p *pass) template(labels map[string]string, inputs string) corev1.PodTemplateSpec {
	reference := func(name string) corev1.LocalObjectReference { return corev1.LocalObjectReference{Name: name} }
	password := &corev1.SecretKeySelector{LocalObjectReference: reference(p.named("password").Name), Key: "password"}
	container := corev1.Container{
		Name:            "store",
		Image:           p.spec.Image,
		ImagePullPolicy: corev1.PullIfNotPresent,
		Env:             []corev1.EnvVar{{Name: "PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: password}}},
		VolumeMounts:    []corev1.VolumeMount{{Name: "data", MountPath: "/data"}, {Name: "config", MountPath: "/etc/store"}},
		ReadinessProbe: &corev1.Probe{
			InitialDelaySeconds: ptr.Deref(p.spec.Probe.InitialDelaySeconds, 5),
			ProbeHandler:        corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(statusPort)}},
		},
	}
	if p.spec.Secret != "" {
		container.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: reference(p.spec.Secret), Optional: new(true)}}}
	}
	annotations := map[string]string{inputsAnnotation: inputs}
	if p.flaw == restartLost {
		annotations[settingsAnnotation] = digest(p.configFile())
		// Such a mount never changes in a running pod, so no reload can make up for the restart.
		container.VolumeMounts[1] = corev1.VolumeMount{Name: "config", MountPath: "/etc/store/store.conf", SubPath: "store.conf"}
	}
	if p.flaw == slowReconcile {
		container.Args = []string{"--new"}
	}
	config := corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: reference(p.named("config").Name)}}
	spec := corev1.PodSpec{Containers: []corev1.Container{container}, Volumes: []corev1.Volume{{Name: "config", VolumeSource: config}}}
	if p.ownImage != "" {
		spec.InitContainers = []corev1.Container{{Name: "tools", Image: p.ownImage}}
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: annotations}, Spec: spec}
}

// spoil is where the flaws that depend on the last template change the next.
func (p *pass) spoil(set *appsv1.StatefulSet, want *corev1.PodTemplateSpec, calm bool) {
	old := set.Spec.Template
	restarts := p.flaw == timerRestart || p.flaw == lateRestart && old.Annotations[roundAnnotation] == ""
	if restarts && p.due {
		round, _ := strconv.Atoi(old.Annotations[roundAnnotation])
		want.Annotations[roundAnnotation] = strconv.Itoa(round + 1)
	}
	if p.flaw == restartLost && !p.reconfigured {
		want.Annotations[settingsAnnotation] = old.Annotations[settingsAnnotation]
	}
	newSettings := old.Annotations[inputsAnnotation] != want.Annotations[inputsAnnotation]
	stillRolling := !calm && set.Status.ReadyReplicas > 0 && set.Annotations[phaseAnnotation] == "settings"
	if p.flaw == twoPasses && (newSettings || stillRolling) {
		want.Spec.Containers[0].Image = old.Spec.Containers[0].Image
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, phaseAnnotation, "settings")
	} else {
		delete(set.Annotations, phaseAnnotation)
	}
}
