package kinds

import (
	"math"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var jobRules = rules[batchv1.Job]{
	defaults: defaultJob,
	prepare:  prepareJob,
	validate: validateJob,
	validateStatus: func(c *checker, j, _ *batchv1.Job) {
		atLeast(c, statusPath.Child("active"), &j.Status.Active, 0)
		atLeast(c, statusPath.Child("succeeded"), &j.Status.Succeeded, 0)
		atLeast(c, statusPath.Child("failed"), &j.Status.Failed, 0)
	},
	generation: func(j *batchv1.Job) any { return &j.Spec },
	fields: func(j *batchv1.Job) fields.Set {
		return fields.Set{"status.successful": strconv.Itoa(int(j.Status.Succeeded))}
	},
}

func defaultJob(j *batchv1.Job, v Version) {
	s := &j.Spec
	if s.Parallelism == nil {
		fillPtr(&s.Completions, 1)
	}
	fillPtr(&s.Parallelism, 1)
	if s.BackoffLimitPerIndex != nil {
		fillPtr(&s.BackoffLimit, math.MaxInt32)
	}
	fillPtr(&s.BackoffLimit, 6)
	fillPtr(&s.CompletionMode, batchv1.NonIndexedCompletion)
	fillPtr(&s.Suspend, false)
	fillPtr(&s.ManualSelector, false)
	if s.PodFailurePolicy != nil {
		fillPtr(&s.PodReplacementPolicy, batchv1.Failed)
		for _, rule := range s.PodFailurePolicy.Rules {
			for i := range rule.OnPodConditions {
				fill(&rule.OnPodConditions[i].Status, corev1.ConditionTrue)
			}
		}
	}
	fillPtr(&s.PodReplacementPolicy, batchv1.TerminatingOrFailed)
	if len(j.Labels) == 0 && s.Template.Labels != nil {
		// As on a real server they are one map, so the Job gets the generated labels too.
		j.Labels = s.Template.Labels
	}
	defaultPodSpec(&s.Template.Spec, v)
}

// generatedLabels tie a job's pods to it, unless it has a manual selector.
func generatedLabels(j *batchv1.Job) [][2]string {
	return [][2]string{
		{"job-name", j.Name}, {batchv1.JobNameLabel, j.Name},
		{"controller-uid", string(j.UID)}, {batchv1.ControllerUidLabel, string(j.UID)},
	}
}

func prepareJob(j, old *batchv1.Job, v Version) {
	if old != nil {
		return
	}
	// An update that sets it is refused, whatever the gate says.
	if !v.has(jobManagedBy) {
		j.Spec.ManagedBy = nil
	}
	j.Status = batchv1.JobStatus{}
	if *j.Spec.ManualSelector {
		return
	}
	for _, label := range generatedLabels(j) {
		if !metav1.HasLabel(j.Spec.Template.ObjectMeta, label[0]) {
			metav1.SetMetaDataLabel(&j.Spec.Template.ObjectMeta, label[0], label[1])
		}
	}
	fillPtr(&j.Spec.Selector, metav1.LabelSelector{})
	if _, set := j.Spec.Selector.MatchLabels[batchv1.ControllerUidLabel]; !set {
		metav1.AddLabelToSelector(j.Spec.Selector, batchv1.ControllerUidLabel, string(j.UID))
	}
}

func validateJob(c *checker, j, old *batchv1.Job) {
	s := &j.Spec
	c.jobSpec(specPath, s)
	c.selectsTemplate(specPath, s.Selector, &s.Template)
	if !*s.ManualSelector && s.Selector != nil {
		generated := map[string]string{}
		for _, label := range generatedLabels(j) {
			key, want := label[0], label[1]
			generated[key] = want
			c.invalid(s.Template.Labels[key] != want, templatePath.Child("metadata", "labels").Key(key), s.Template.Labels, "must be '"+want+"'")
		}
		c.invalid(!selects(s.Selector, generated), specPath.Child("selector"), s.Selector, "`selector` not auto-generated")
	}
	if old == nil {
		return
	}

	was := &old.Spec
	if !same(s.Completions, was.Completions) {
		elastic := *s.CompletionMode == batchv1.IndexedCompletion && same(s.Completions, s.Parallelism)
		c.invalid(!elastic, specPath.Child("completions"), s.Completions, "field is immutable, but for an indexed job together with parallelism")
	}
	immutable(c, specPath.Child("selector"), s.Selector, was.Selector)
	immutable(c, specPath.Child("completionMode"), s.CompletionMode, was.CompletionMode)
	immutable(c, specPath.Child("podFailurePolicy"), s.PodFailurePolicy, was.PodFailurePolicy)
	immutable(c, specPath.Child("backoffLimitPerIndex"), s.BackoffLimitPerIndex, was.BackoffLimitPerIndex)
	immutable(c, specPath.Child("managedBy"), s.ManagedBy, was.ManagedBy)
	immutable(c, specPath.Child("successPolicy"), s.SuccessPolicy, was.SuccessPolicy)
	template := &was.Template
	if *was.Suspend && (old.Status.StartTime == nil || c.has(mutablePodResourcesForSuspendedJobs) && old.Status.Active == 0) {
		template = withPlacementOf(template, &s.Template, c.Version)
	}
	immutable(c, templatePath, &s.Template, template)
}

// withPlacementOf returns old with the changes that a suspended job may take.
func withPlacementOf(old, t *corev1.PodTemplateSpec, v Version) *corev1.PodTemplateSpec {
	old = old.DeepCopy()
	old.Labels, old.Annotations = t.Labels, t.Annotations
	s := &old.Spec
	s.NodeSelector, s.Tolerations, s.SchedulingGates = t.Spec.NodeSelector, t.Spec.Tolerations, t.Spec.SchedulingGates
	fillPtr(&s.Affinity, corev1.Affinity{})
	s.Affinity.NodeAffinity = ptr.Deref(t.Spec.Affinity, corev1.Affinity{}).NodeAffinity
	if t.Spec.Affinity == nil && *s.Affinity == (corev1.Affinity{}) {
		s.Affinity = nil
	}
	if v.has(mutablePodResourcesForSuspendedJobs) {
		for i := range min(len(s.Containers), len(t.Spec.Containers)) {
			s.Containers[i].Resources = t.Spec.Containers[i].Resources
		}
		for i := range min(len(s.InitContainers), len(t.Spec.InitContainers)) {
			s.InitContainers[i].Resources = t.Spec.InitContainers[i].Resources
		}
	}
	return old
}

func (c *checker) jobSpec(p *field.Path, s *batchv1.JobSpec) {
	atLeast(c, p.Child("parallelism"), s.Parallelism, 0)
	atLeast(c, p.Child("completions"), s.Completions, 0)
	atLeast(c, p.Child("activeDeadlineSeconds"), s.ActiveDeadlineSeconds, 0)
	atLeast(c, p.Child("backoffLimit"), s.BackoffLimit, 0)
	atLeast(c, p.Child("ttlSecondsAfterFinished"), s.TTLSecondsAfterFinished, 0)
	atLeast(c, p.Child("backoffLimitPerIndex"), s.BackoffLimitPerIndex, 0)
	atLeast(c, p.Child("maxFailedIndexes"), s.MaxFailedIndexes, 0)
	c.missing(s.MaxFailedIndexes != nil && s.BackoffLimitPerIndex == nil, p.Child("backoffLimitPerIndex"))
	oneOf(c, p.Child("completionMode"), s.CompletionMode, batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)
	if ptr.Deref(s.CompletionMode, "") == batchv1.IndexedCompletion {
		c.missing(s.Completions == nil, p.Child("completions"))
		c.invalid(s.Completions != nil && ptr.Deref(s.MaxFailedIndexes, 0) > *s.Completions, p.Child("maxFailedIndexes"), s.MaxFailedIndexes, "must be less than or equal to completions")
	} else {
		const why = "requires indexed completion mode"
		c.invalid(s.BackoffLimitPerIndex != nil, p.Child("backoffLimitPerIndex"), s.BackoffLimitPerIndex, why)
		c.invalid(s.MaxFailedIndexes != nil, p.Child("maxFailedIndexes"), s.MaxFailedIndexes, why)
		c.invalid(s.SuccessPolicy != nil, p.Child("successPolicy"), s.SuccessPolicy, why)
	}

	restart, restartPath := &s.Template.Spec.RestartPolicy, p.Child("template", "spec", "restartPolicy")
	if s.PodFailurePolicy == nil {
		oneOf(c, p.Child("podReplacementPolicy"), s.PodReplacementPolicy, batchv1.Failed, batchv1.TerminatingOrFailed)
		oneOf(c, restartPath, restart, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	} else {
		oneOf(c, p.Child("podReplacementPolicy"), s.PodReplacementPolicy, batchv1.Failed)
		oneOf(c, restartPath, restart, corev1.RestartPolicyNever)
	}
	c.templateMeta(p.Child("template"), &s.Template)
	c.podSpec(p.Child("template", "spec"), &s.Template.Spec, false)
}

var cronJobRules = rules[batchv1.CronJob]{
	defaults: func(j *batchv1.CronJob, v Version) {
		fill(&j.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
		fillPtr(&j.Spec.Suspend, false)
		fillPtr(&j.Spec.SuccessfulJobsHistoryLimit, 3)
		fillPtr(&j.Spec.FailedJobsHistoryLimit, 1)
		defaultPodSpec(&j.Spec.JobTemplate.Spec.Template.Spec, v)
	},
	generation: func(j *batchv1.CronJob) any { return &j.Spec },
}
