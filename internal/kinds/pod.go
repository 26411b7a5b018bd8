package kinds

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	resourcehelper "k8s.io/component-helpers/resource"
)

var podRules = rules[corev1.Pod]{
	defaults:        defaultPod,
	prepare:         preparePod,
	prepareStatus:   func(p, old *corev1.Pod, _ Version) { fill(&p.Status.QOSClass, old.Status.QOSClass) },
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
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, LastTransitionTime: now(),
			Reason: corev1.PodReasonSchedulingGated, Message: "Scheduling is blocked due to non-empty scheduling gates",
		}}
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

func validatePod(c *checker, p, old *corev1.Pod) {
	if old != nil && same(&p.Spec, &old.Spec) {
		return
	}
	s := &p.Spec
	c.podSpec(specPath, s, true)
	if old != nil {
		c.podSpecUpdate(s, &old.Spec)
		return
	}
	c.forbidden(len(s.EphemeralContainers) > 0, specPath.Child("ephemeralContainers"), "cannot be set on create; use the ephemeralcontainers updates instead")
	c.forbidden(s.NodeName != "" && len(s.SchedulingGates) > 0, specPath.Child("nodeName"), "cannot be set until all schedulingGates have been cleared")
}

func (c *checker) podSpecUpdate(s, old *corev1.PodSpec) {
	const resized = "pod updates may not add or remove containers"
	if c.forbidden(len(s.Containers) != len(old.Containers), specPath.Child("containers"), resized) ||
		c.forbidden(len(s.InitContainers) != len(old.InitContainers), specPath.Child("initContainers"), resized) {
		return
	}
	if was, is := old.ActiveDeadlineSeconds, s.ActiveDeadlineSeconds; was != nil &&
		c.invalid(is == nil || *is > *was, specPath.Child("activeDeadlineSeconds"), is, "may only be lowered once it is set") {
		return
	}
	for _, kept := range old.Tolerations {
		found := slices.ContainsFunc(s.Tolerations, func(t corev1.Toleration) bool {
			t.TolerationSeconds = kept.TolerationSeconds
			return t == kept
		})
		if c.forbidden(!found, specPath.Child("tolerations"), "existing toleration can not be modified except its tolerationSeconds") {
			break
		}
	}
	for i, gate := range s.SchedulingGates {
		c.forbidden(!slices.Contains(old.SchedulingGates, gate), specPath.Child("schedulingGates").Index(i).Child("name"),
			"only deletion is allowed, but found new scheduling gate '"+gate.Name+"'")
	}

	// With the changes that are allowed undone, the rest must be as it was.
	rest := s.DeepCopy()
	for i := range rest.Containers {
		rest.Containers[i].Image = old.Containers[i].Image
	}
	for i := range rest.InitContainers {
		rest.InitContainers[i].Image = old.InitContainers[i].Image
	}
	rest.ActiveDeadlineSeconds, rest.Tolerations, rest.SchedulingGates = old.ActiveDeadlineSeconds, old.Tolerations, old.SchedulingGates
	if len(old.SchedulingGates) > 0 {
		c.narrowedPlacement(rest, old)
	}
	if !same(rest, old) {
		c.forbidden(true, specPath, "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,"+
			"`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),"+
			"`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative); this one changes "+changedFields(rest, old))
	}
}

// narrowedPlacement checks that a gated pod's choice of nodes only narrowed,
// and undoes the change in s.
func (c *checker) narrowedPlacement(s, old *corev1.PodSpec) {
	kept := true
	for key, value := range old.NodeSelector {
		now, ok := s.NodeSelector[key]
		kept = kept && ok && now == value
	}
	c.invalid(!kept, specPath.Child("nodeSelector"), s.NodeSelector, "only additions to spec.nodeSelector are allowed (no mutations or deletions)")
	s.NodeSelector = old.NodeSelector

	path := specPath.Child("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
	terms, oldTerms := requiredNodeTerms(s.Affinity), requiredNodeTerms(old.Affinity)
	if len(oldTerms) > 0 && !c.invalid(len(terms) != len(oldTerms), path, terms, "no additions/deletions to non-empty NodeSelectorTerms list are allowed") {
		extends := func(list, start []corev1.NodeSelectorRequirement) bool {
			return len(list) >= len(start) && same(list[:len(start)], start)
		}
		for i, was := range oldTerms {
			c.invalid(!extends(terms[i].MatchExpressions, was.MatchExpressions) || !extends(terms[i].MatchFields, was.MatchFields),
				path.Index(i), terms[i], "only additions are allowed (no mutations or deletions)")
		}
	}
	fillPtr(&s.Affinity, corev1.Affinity{})
	if old.Affinity != nil {
		s.Affinity.NodeAffinity = old.Affinity.NodeAffinity
	} else if s.Affinity.NodeAffinity = nil; *s.Affinity == (corev1.Affinity{}) {
		s.Affinity = nil
	}
}

func requiredNodeTerms(a *corev1.Affinity) []corev1.NodeSelectorTerm {
	if a == nil || a.NodeAffinity == nil || a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
}

func changedFields(s, old *corev1.PodSpec) string {
	var names []string
	for f, value := range reflect.ValueOf(*s).Fields() {
		if !same(value.Interface(), reflect.ValueOf(*old).FieldByIndex(f.Index).Interface()) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			names = append(names, "spec."+name)
		}
	}
	return strings.Join(names, ", ")
}

func validatePodStatus(c *checker, p, old *corev1.Pod) {
	c.optional(statusPath.Child("nominatedNodeName"), p.Status.NominatedNodeName, dnsSubdomain)
	for i, condition := range p.Status.Conditions {
		c.matches(statusPath.Child("conditions").Index(i).Child("Type"), string(condition.Type), qualifiedName)
	}
}
