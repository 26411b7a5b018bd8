package kinds

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var templatePath = specPath.Child("template")

var deploymentRules = rules[appsv1.Deployment]{
	defaults: func(d *appsv1.Deployment, v Version) {
		s := &d.Spec
		fillPtr(&s.Replicas, 1)
		fillPtr(&s.RevisionHistoryLimit, 10)
		fillPtr(&s.ProgressDeadlineSeconds, 600)
		fill(&s.Strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
		if s.Strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
			fillPtr(&s.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
			fillPtr(&s.Strategy.RollingUpdate.MaxUnavailable, intstr.FromString("25%"))
			fillPtr(&s.Strategy.RollingUpdate.MaxSurge, intstr.FromString("25%"))
		}
		defaultPodSpec(&s.Template.Spec, v)
	},
	prepare: func(d, old *appsv1.Deployment, _ Version) {
		if old == nil {
			d.Status = appsv1.DeploymentStatus{}
		}
	},
	validate: validateDeployment,
	validateStatus: func(c *checker, d, _ *appsv1.Deployment) {
		s := &d.Status
		c.replicaCounts(s.Replicas, s.ReadyReplicas, s.AvailableReplicas, s.ObservedGeneration)
		c.partOfReplicas("updatedReplicas", s.UpdatedReplicas, s.Replicas)
		atLeast(c, statusPath.Child("unavailableReplicas"), &s.UnavailableReplicas, 0)
	},
	// Annotations count because they are copied to ReplicaSets.
	generation: func(d *appsv1.Deployment) any { return []any{&d.Spec, d.Annotations} },
}

func validateDeployment(c *checker, d, old *appsv1.Deployment) {
	s := &d.Spec
	c.workload(s.Selector, &s.Template, s.MinReadySeconds)
	atLeast(c, specPath.Child("replicas"), s.Replicas, 0)
	atLeast(c, specPath.Child("revisionHistoryLimit"), s.RevisionHistoryLimit, 0)
	c.invalid(*s.ProgressDeadlineSeconds <= s.MinReadySeconds, specPath.Child("progressDeadlineSeconds"), *s.ProgressDeadlineSeconds, "must be greater than minReadySeconds")

	p := specPath.Child("strategy", "rollingUpdate")
	switch rolling := s.Strategy.RollingUpdate; s.Strategy.Type {
	case appsv1.RecreateDeploymentStrategyType:
		c.forbidden(rolling != nil, p, "may not be specified when strategy `type` is 'Recreate'")
	case appsv1.RollingUpdateDeploymentStrategyType:
		unavailable := c.countOrPercent(p.Child("maxUnavailable"), rolling.MaxUnavailable, true)
		surge := c.countOrPercent(p.Child("maxSurge"), rolling.MaxSurge, false)
		c.invalid(unavailable == 0 && surge == 0, p.Child("maxUnavailable"), rolling.MaxUnavailable, "may not be 0 when `maxSurge` is 0")
	default:
		oneOf(c, specPath.Child("strategy"), &s.Strategy.Type, appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType)
	}
	if old != nil {
		immutable(c, specPath.Child("selector"), s.Selector, old.Spec.Selector)
	}
}

var replicaSetRules = rules[appsv1.ReplicaSet]{
	defaults: func(rs *appsv1.ReplicaSet, v Version) {
		fillPtr(&rs.Spec.Replicas, 1)
		defaultPodSpec(&rs.Spec.Template.Spec, v)
	},
	prepare: func(rs, old *appsv1.ReplicaSet, _ Version) {
		if old == nil {
			rs.Status = appsv1.ReplicaSetStatus{}
		}
	},
	validate: func(c *checker, rs, old *appsv1.ReplicaSet) {
		c.workload(rs.Spec.Selector, &rs.Spec.Template, rs.Spec.MinReadySeconds)
		atLeast(c, specPath.Child("replicas"), rs.Spec.Replicas, 0)
		if old != nil {
			immutable(c, specPath.Child("selector"), rs.Spec.Selector, old.Spec.Selector)
		}
	},
	validateStatus: func(c *checker, rs, _ *appsv1.ReplicaSet) {
		s := &rs.Status
		c.replicaCounts(s.Replicas, s.ReadyReplicas, s.AvailableReplicas, s.ObservedGeneration)
		c.partOfReplicas("fullyLabeledReplicas", s.FullyLabeledReplicas, s.Replicas)
	},
	generation: func(rs *appsv1.ReplicaSet) any { return &rs.Spec },
	fields: func(rs *appsv1.ReplicaSet) fields.Set {
		return fields.Set{"status.replicas": strconv.Itoa(int(rs.Status.Replicas))}
	},
}

var daemonSetRules = rules[appsv1.DaemonSet]{
	defaults: func(ds *appsv1.DaemonSet, v Version) {
		if !metav1.HasAnnotation(ds.ObjectMeta, appsv1.DeprecatedTemplateGeneration) {
			metav1.SetMetaDataAnnotation(&ds.ObjectMeta, appsv1.DeprecatedTemplateGeneration, "0")
		}
		s := &ds.Spec
		fillPtr(&s.RevisionHistoryLimit, 10)
		fill(&s.UpdateStrategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
		if s.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
			fillPtr(&s.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
			fillPtr(&s.UpdateStrategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
			fillPtr(&s.UpdateStrategy.RollingUpdate.MaxSurge, intstr.FromInt32(0))
		}
		defaultPodSpec(&s.Template.Spec, v)
	},
	// Inside a real server, that annotation is a field of the spec.
	hide: func(ds *appsv1.DaemonSet, metadataOnly bool) {
		if metadataOnly {
			delete(ds.Annotations, appsv1.DeprecatedTemplateGeneration)
		}
	},
	prepareStatus: func(ds, old *appsv1.DaemonSet, _ Version) {
		ds.Annotations[appsv1.DeprecatedTemplateGeneration] = old.Annotations[appsv1.DeprecatedTemplateGeneration]
	},
	prepare:  prepareDaemonSet,
	validate: validateDaemonSet,
	validateStatus: func(c *checker, ds, _ *appsv1.DaemonSet) {
		s := &ds.Status
		atLeast(c, statusPath.Child("currentNumberScheduled"), &s.CurrentNumberScheduled, 0)
		atLeast(c, statusPath.Child("desiredNumberScheduled"), &s.DesiredNumberScheduled, 0)
		atLeast(c, statusPath.Child("numberReady"), &s.NumberReady, 0)
		atLeast(c, statusPath.Child("observedGeneration"), &s.ObservedGeneration, 0)
	},
	generation: func(ds *appsv1.DaemonSet) any { return &ds.Spec },
}

// prepareDaemonSet counts the changes of template in an annotation.
func prepareDaemonSet(ds, old *appsv1.DaemonSet, _ Version) {
	count := func(ds *appsv1.DaemonSet) int64 {
		n, _ := strconv.ParseInt(ds.Annotations[appsv1.DeprecatedTemplateGeneration], 10, 64)
		return n
	}
	n := max(count(ds), 1)
	if old == nil {
		ds.Status = appsv1.DaemonSetStatus{}
	} else if n = count(old); !same(&ds.Spec.Template, &old.Spec.Template) {
		n++
	}
	metav1.SetMetaDataAnnotation(&ds.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.FormatInt(n, 10))
}

func validateDaemonSet(c *checker, ds, old *appsv1.DaemonSet) {
	s := &ds.Spec
	c.workload(s.Selector, &s.Template, s.MinReadySeconds)
	atLeast(c, specPath.Child("revisionHistoryLimit"), s.RevisionHistoryLimit, 0)
	p := specPath.Child("updateStrategy")
	oneOf(c, p, &s.UpdateStrategy.Type, appsv1.RollingUpdateDaemonSetStrategyType, appsv1.OnDeleteDaemonSetStrategyType)
	if rolling := s.UpdateStrategy.RollingUpdate; s.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		p := p.Child("rollingUpdate")
		unavailable := c.countOrPercent(p.Child("maxUnavailable"), rolling.MaxUnavailable, true)
		surge := c.countOrPercent(p.Child("maxSurge"), rolling.MaxSurge, true)
		c.invalid(unavailable != 0 && surge != 0, p.Child("maxSurge"), rolling.MaxSurge, "may not be set when maxUnavailable is non-zero")
		c.invalid(unavailable == 0 && surge == 0, p.Child("maxUnavailable"), rolling.MaxUnavailable, "cannot be 0 when maxSurge is 0")
	}
	if old != nil {
		immutable(c, specPath.Child("selector"), s.Selector, old.Spec.Selector)
	}
}

// workload checks what the kinds that keep pods running share.
func (c *checker) workload(selector *metav1.LabelSelector, t *corev1.PodTemplateSpec, minReadySeconds int32) {
	c.podSpec(templatePath.Child("spec"), &t.Spec, false)
	c.longRunning(selector, t, minReadySeconds)
}

func (c *checker) longRunning(selector *metav1.LabelSelector, t *corev1.PodTemplateSpec, minReadySeconds int32) {
	c.selectsTemplate(specPath, selector, t)
	c.templateMeta(templatePath, t)
	c.invalid(selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0, specPath.Child("selector"), selector, "empty selector is invalid")
	atLeast(c, specPath.Child("minReadySeconds"), &minReadySeconds, 0)
	oneOf(c, templatePath.Child("spec", "restartPolicy"), &t.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	c.forbidden(t.Spec.ActiveDeadlineSeconds != nil, templatePath.Child("spec", "activeDeadlineSeconds"), "activeDeadlineSeconds is not supported in this kind")
}

func (c *checker) selectsTemplate(spec *field.Path, selector *metav1.LabelSelector, t *corev1.PodTemplateSpec) {
	c.selector(spec.Child("selector"), selector)
	c.invalid(!selects(selector, t.Labels), spec.Child("template", "metadata", "labels"), t.Labels, "`selector` does not match template `labels`")
}

func (c *checker) templateMeta(p *field.Path, t *corev1.PodTemplateSpec) {
	c.labels(p.Child("labels"), t.Labels)
	c.annotations(p.Child("annotations"), t.Annotations)
}

func (c *checker) replicaCounts(replicas, ready, available int32, observedGeneration int64) {
	atLeast(c, statusPath.Child("replicas"), &replicas, 0)
	atLeast(c, statusPath.Child("observedGeneration"), &observedGeneration, 0)
	c.partOfReplicas("readyReplicas", ready, replicas)
	c.partOfReplicas("availableReplicas", available, replicas)
	c.invalid(available > ready, statusPath.Child("availableReplicas"), available, "cannot be greater than readyReplicas")
}

func (c *checker) partOfReplicas(name string, n, replicas int32) {
	atLeast(c, statusPath.Child(name), &n, 0)
	c.invalid(n > replicas, statusPath.Child(name), n, "cannot be greater than status.replicas")
}

// selects takes a malformed selector, which is reported elsewhere, to match.
func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	s, err := metav1.LabelSelectorAsSelector(selector)
	return err != nil || s.Matches(set)
}
