package kinds

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"
)

var podRules = rules[corev1.Pod]{
	defaults:        defaultPod,
	prepare:         preparePod,
	prepareStatus:   preparePodStatus,
	validate:        validatePod,
	validateStatus:  validatePodStatus,
	generation:      func(p *corev1.Pod) any { return &p.Spec },
	generationSince: podGeneration,
	fields: func(p *corev1.Pod) fields.Set {
		return fields.Set{
			"spec.hostNetwork":         strconv.FormatBool(p.Spec.HostNetwork),
			"spec.nodeName":            p.Spec.NodeName,
			"spec.restartPolicy":       string(p.Spec.RestartPolicy),
			"spec.schedulerName":       p.Spec.SchedulerName,
			"spec.serviceAccountName":  p.Spec.ServiceAccountName,
			"status.nominatedNodeName": p.Status.NominatedNodeName,
			"status.phase":             string(p.Status.Phase),
			"status.podIP":             p.Status.PodIP,
		}
	},
}

var podTemplateRules = rules[corev1.PodTemplate]{
	defaults:   func(t *corev1.PodTemplate, v Version) { defaultPodSpec(&t.Template.Spec, v) },
	generation: func(t *corev1.PodTemplate) any { return &t.Template },
}

// defaultPod adds the defaults that a pod gets and a template does not.
func defaultPod(p *corev1.Pod, v Version) {
	s := &p.Spec
	defaultPodSpec(s, v)
	fillPtr(&s.EnableServiceLinks, true)
	if *s.TerminationGracePeriodSeconds < 0 {
		s.TerminationGracePeriodSeconds = new(int64(1))
	}
	for _, list := range [][]corev1.Container{s.InitContainers, s.Containers} {
		for i := range list {
			c := &list[i]
			fillResources(&c.Resources.Requests, c.Resources.Limits, func(corev1.ResourceName) bool { return true })
			for j := range c.Ports {
				if s.HostNetwork {
					fill(&c.Ports[j].HostPort, c.Ports[j].ContainerPort)
				}
			}
		}
	}
	if s.Resources != nil && v.has(podLevelResources) {
		defaultPodResources(p)
	}

	if status := &p.Status; len(status.PodIPs) > 0 && status.PodIP == "" {
		status.PodIP = status.PodIPs[0].IP
	} else if status.PodIP != "" && (len(status.PodIPs) == 0 || status.PodIPs[0].IP != status.PodIP) {
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	}
}

func defaultPodResources(p *corev1.Pod) {
	r := p.Spec.Resources
	if len(r.Limits)+len(r.Requests) > 0 {
		fillResources(&r.Limits, resourcehelper.AggregateContainerLimits(p, resourcehelper.PodResourcesOptions{}), func(name corev1.ResourceName) bool {
			_, requested := r.Requests[name]
			return isHugePages(name) && !requested
		})
	}
	if len(r.Limits) > 0 {
		fillResources(&r.Requests, resourcehelper.AggregateContainerRequests(p, resourcehelper.PodResourcesOptions{}), isCompute)
		fillResources(&r.Requests, r.Limits, resourcehelper.IsSupportedPodLevelResource)
	}
}

// fillResources copies the wanted quantities that a list lacks.
func fillResources(list *corev1.ResourceList, from corev1.ResourceList, wanted func(corev1.ResourceName) bool) {
	for name, q := range from {
		if _, set := (*list)[name]; set || !wanted(name) {
			continue
		}
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[name] = q.DeepCopy()
	}
}

func isCompute(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

// now is the time as precisely as it is stored.
func now() metav1.Time { return metav1.NewTime(time.Now().Truncate(time.Second)) }

func preparePod(p, old *corev1.Pod, v Version) {
	if old != nil {
		return
	}
	p.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: qosClass(&p.Spec)}
	if len(p.Spec.SchedulingGates) > 0 {
		p.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse,
			Reason: corev1.PodReasonSchedulingGated, Message: "Scheduling is blocked due to non-empty scheduling gates",
		}}
		if v.has(gatedConditionTimed) {
			p.Status.Conditions[0].LastTransitionTime = now()
		}
	}
	if v.has(appArmorFields) {
		syncAppArmor(p, v)
	}
	for _, term := range affinityTerms(p.Spec.Affinity) {
		mergeLabelKeys(term.LabelSelector, p.Labels, term.MatchLabelKeys, metav1.LabelSelectorOpIn)
		mergeLabelKeys(term.LabelSelector, p.Labels, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	}
	if v.has(topologySpreadSelectorMerge) {
		for _, spread := range p.Spec.TopologySpreadConstraints {
			mergeLabelKeys(spread.LabelSelector, p.Labels, spread.MatchLabelKeys, metav1.LabelSelectorOpIn)
		}
	}
}

// syncAppArmor keeps each container's profile and its deprecated annotation alike.
func syncAppArmor(p *corev1.Pod, v Version) {
	const localhost = corev1.DeprecatedAppArmorBetaProfileNamePrefix
	annotations := map[corev1.AppArmorProfileType]string{
		corev1.AppArmorProfileTypeLocalhost:      localhost,
		corev1.AppArmorProfileTypeRuntimeDefault: corev1.DeprecatedAppArmorBetaProfileRuntimeDefault,
		corev1.AppArmorProfileTypeUnconfined:     corev1.DeprecatedAppArmorBetaProfileNameUnconfined,
	}
	for c := range containers(&p.Spec) {
		key := corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + c.Name
		own := ptr.Deref(c.SecurityContext, corev1.SecurityContext{}).AppArmorProfile
		profile := cmp.Or(own, p.Spec.SecurityContext.AppArmorProfile)
		value, annotated := p.Annotations[key]
		if !annotated && profile != nil && !v.has(appArmorAnnotationsEnded) {
			metav1.SetMetaDataAnnotation(&p.ObjectMeta, key, annotations[profile.Type]+ptr.Deref(profile.LocalhostProfile, ""))
		}
		for kind, prefix := range annotations {
			file, ok := strings.CutPrefix(value, prefix)
			meant := &corev1.AppArmorProfile{Type: kind}
			if prefix == localhost {
				meant.LocalhostProfile = &file
			}
			if ok && own == nil && !same(meant, profile) {
				fillPtr(&c.SecurityContext, corev1.SecurityContext{})
				c.SecurityContext.AppArmorProfile = meant
			}
		}
	}
}

// preparePodStatus restores what an older kubelet would leave out.
func preparePodStatus(p, old *corev1.Pod, v Version) {
	if v.has(qosClassKept) {
		fill(&p.Status.QOSClass, old.Status.QOSClass)
	}
	fill(&p.Status.ObservedGeneration, old.Status.ObservedGeneration)
	for i, condition := range p.Status.Conditions {
		if j := slices.IndexFunc(old.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type }); j >= 0 {
			fill(&p.Status.Conditions[i].ObservedGeneration, old.Status.Conditions[j].ObservedGeneration)
		}
	}
}

func affinityTerms(a *corev1.Affinity) (terms []corev1.PodAffinityTerm) {
	add := func(required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		terms = append(terms, required...)
		for _, weighted := range preferred {
			terms = append(terms, weighted.PodAffinityTerm)
		}
	}
	if a != nil && a.PodAffinity != nil {
		add(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a != nil && a.PodAntiAffinity != nil {
		add(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return terms
}

func mergeLabelKeys(s *metav1.LabelSelector, labels map[string]string, keys []string, op metav1.LabelSelectorOperator) {
	for _, key := range keys {
		if value, ok := labels[key]; ok && s != nil {
			s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: op, Values: []string{value}})
		}
	}
}

func qosClass(s *corev1.PodSpec) corev1.PodQOSClass {
	var all []corev1.ResourceRequirements
	if s.Resources != nil {
		all = append(all, *s.Resources)
	} else {
		for c := range containers(s) {
			all = append(all, c.Resources)
		}
	}
	asks, guaranteed := false, true
	for _, r := range all {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := r.Requests[name], r.Limits[name]
			asks = asks || request.Sign() > 0 || limit.Sign() > 0
			guaranteed = guaranteed && limit.Sign() > 0 && request.Cmp(limit) == 0
		}
	}
	switch {
	case !asks:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	}
	return corev1.PodQOSBurstable
}
