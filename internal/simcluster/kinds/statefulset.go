package kinds

import (
	"bytes"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var statefulSetRules = rules[appsv1.StatefulSet]{
	validName: labelName,
	defaults:  defaultStatefulSet,
	prepare: func(set, old *appsv1.StatefulSet, _ Version) {
		if old == nil {
			set.Status = appsv1.StatefulSetStatus{}
		}
	},
	validate: validateStatefulSet,
	validateStatus: func(c *checker, set, _ *appsv1.StatefulSet) {
		s := &set.Status
		c.replicaCounts(s.Replicas, s.ReadyReplicas, s.AvailableReplicas, s.ObservedGeneration)
		c.partOfReplicas("currentReplicas", s.CurrentReplicas, s.Replicas)
		c.partOfReplicas("updatedReplicas", s.UpdatedReplicas, s.Replicas)
	},
	generation: func(set *appsv1.StatefulSet) any { return &set.Spec },
}

func defaultStatefulSet(set *appsv1.StatefulSet, v Version) {
	s := &set.Spec
	fillPtr(&s.Replicas, 1)
	fillPtr(&s.RevisionHistoryLimit, 10)
	fill(&s.PodManagementPolicy, appsv1.OrderedReadyPodManagement)

	// A type that is written out gets no rollingUpdate, and so no partition.
	if s.UpdateStrategy.Type == "" {
		s.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		fillPtr(&s.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if rolling := s.UpdateStrategy.RollingUpdate; rolling != nil && s.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType {
		fillPtr(&rolling.Partition, 0)
		if v.has(maxUnavailableStatefulSet) {
			fillPtr(&rolling.MaxUnavailable, intstr.FromInt32(1))
		}
	}

	fillPtr(&s.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	fill(&s.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	fill(&s.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	defaultPodSpec(&s.Template.Spec, v)
	for i := range s.VolumeClaimTemplates {
		claim := &s.VolumeClaimTemplates[i]
		claim.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
		defaultClaim(claim, v)
	}
}

func validateStatefulSet(c *checker, set, old *appsv1.StatefulSet) {
	s := &set.Spec
	c.longRunning(s.Selector, &s.Template, s.MinReadySeconds)
	atLeast(c, specPath.Child("replicas"), s.Replicas, 0)
	if s.Ordinals != nil {
		atLeast(c, specPath.Child("ordinals.start"), &s.Ordinals.Start, 0)
	}
	oneOf(c, specPath.Child("podManagementPolicy"), &s.PodManagementPolicy, appsv1.OrderedReadyPodManagement, appsv1.ParallelPodManagement)

	retention, p := s.PersistentVolumeClaimRetentionPolicy, specPath.Child("persistentVolumeClaimRetentionPolicy")
	oneOf(c, p.Child("whenDeleted"), &retention.WhenDeleted, "Retain", "Delete")
	oneOf(c, p.Child("whenScaled"), &retention.WhenScaled, "Retain", "Delete")

	p = specPath.Child("updateStrategy")
	oneOf(c, p, &s.UpdateStrategy.Type, appsv1.RollingUpdateStatefulSetStrategyType, appsv1.OnDeleteStatefulSetStrategyType)
	if rolling := s.UpdateStrategy.RollingUpdate; rolling != nil {
		p = p.Child("rollingUpdate")
		switch s.UpdateStrategy.Type {
		case appsv1.OnDeleteStatefulSetStrategyType:
			c.invalid(true, p, rolling, "only allowed for updateStrategy 'RollingUpdate'")
		case appsv1.RollingUpdateStatefulSetStrategyType:
			atLeast(c, p.Child("partition"), rolling.Partition, 0)
			n := c.countOrPercent(p.Child("maxUnavailable"), rolling.MaxUnavailable, true)
			c.invalid(rolling.MaxUnavailable != nil && n == 0, p.Child("maxUnavailable"), rolling.MaxUnavailable, "cannot be 0")
		}
	}
	// A set that an older version let in can still be scaled and mended.
	if c.has(statefulSetTemplatesChecked) && (old == nil || len(statefulPodErrors(&old.Spec, c.Version)) == 0) {
		c.add(statefulPodErrors(s, c.Version)...)
	}
	if old == nil {
		if c.has(statefulSetServiceNameChecked) {
			c.optional(specPath.Child("serviceName"), s.ServiceName, dnsLabel)
		}
		for i := range s.VolumeClaimTemplates {
			if c.has(statefulSetTemplatesChecked) {
				c.claimSpec(specPath.Child("volumeClaimTemplates").Index(i).Child("spec"), &s.VolumeClaimTemplates[i].Spec)
			}
		}
		return
	}
	was := &old.Spec
	changed := !same(s.Selector, was.Selector) || !same(s.VolumeClaimTemplates, was.VolumeClaimTemplates) ||
		s.ServiceName != was.ServiceName || s.PodManagementPolicy != was.PodManagementPolicy
	mutable := "'replicas', 'ordinals', 'template', 'updateStrategy'"
	if c.has(historyLimitMutable) {
		mutable += ", 'revisionHistoryLimit'"
	} else if *s.RevisionHistoryLimit != *was.RevisionHistoryLimit {
		changed = true
	}
	c.forbidden(changed, specPath, "updates to statefulset spec for fields other than "+mutable+
		", 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden")
}

// statefulPodErrors checks the template as the controller would complete it.
func statefulPodErrors(s *appsv1.StatefulSetSpec, v Version) field.ErrorList {
	pod := s.Template.Spec
	pod.Hostname, pod.Subdomain, pod.Volumes = "", "", slices.Clone(pod.Volumes)
	for _, claim := range s.VolumeClaimTemplates {
		pod.Volumes = append(slices.DeleteFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name }), corev1.Volume{
			Name:         claim.Name,
			VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}},
		})
	}
	c := checker{Version: v}
	c.podSpec(templatePath.Child("spec"), &pod, false)
	return c.errs
}

var controllerRevisionRules = rules[appsv1.ControllerRevision]{
	validate: func(c *checker, r, old *appsv1.ControllerRevision) {
		p := field.NewPath("data")
		c.missing(r.Data.Raw == nil && r.Data.Object == nil, p)
		atLeast(c, field.NewPath("revision"), &r.Revision, 0)
		c.invalid(old != nil && !bytes.Equal(r.Data.Raw, old.Data.Raw), p, string(r.Data.Raw), "field is immutable")
	},
}
