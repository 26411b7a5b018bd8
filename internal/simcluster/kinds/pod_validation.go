package kinds

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func validatePod(c *checker, p, old *corev1.Pod) {
	if old != nil {
		c.appArmorKept(p.Annotations, old.Annotations)
	}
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

func (c *checker) appArmorKept(annotations, old map[string]string) {
	var changed field.ErrorList
	for _, side := range []map[string]string{annotations, old} {
		for key := range side {
			if strings.HasPrefix(key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix) && annotations[key] != old[key] {
				changed = append(changed, field.Forbidden(metaPath.Child("annotations").Key(key), "may not add, remove or update AppArmor annotations"))
			}
		}
	}
	c.sorted(changed)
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
	c.appArmorKept(p.Annotations, old.Annotations)
	c.optional(statusPath.Child("nominatedNodeName"), p.Status.NominatedNodeName, dnsSubdomain)
	for i, condition := range p.Status.Conditions {
		switch condition.Type {
		case corev1.PodScheduled, corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady:
		default:
			c.matches(statusPath.Child("conditions").Index(i).Child("Type"), string(condition.Type), qualifiedName)
		}
	}
}
