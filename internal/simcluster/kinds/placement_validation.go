package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

// placement checks the fields that say where a pod may run.
func (c *checker) placement(p *field.Path, s *corev1.PodSpec) {
	c.labels(p.Child("nodeSelector"), s.NodeSelector)
	for i := range s.Tolerations {
		c.toleration(p.Child("tolerations").Index(i), &s.Tolerations[i])
	}
	c.spreadConstraints(p.Child("topologySpreadConstraints"), s.TopologySpreadConstraints)
	if s.Affinity == nil {
		return
	}
	p = p.Child("affinity")
	if a := s.Affinity.NodeAffinity; a != nil {
		c.nodeAffinity(p.Child("nodeAffinity"), a)
	}
	if a := s.Affinity.PodAffinity; a != nil {
		c.podAffinity(p.Child("podAffinity"), a)
	}
	if a := s.Affinity.PodAntiAffinity; a != nil {
		c.podAffinity(p.Child("podAntiAffinity"), (*corev1.PodAffinity)(a))
	}
}

func (c *checker) toleration(p *field.Path, t *corev1.Toleration) {
	c.optional(p.Child("key"), t.Key, qualifiedName)
	oneOf(c, p.Child("operator"), &t.Operator, "", corev1.TolerationOpEqual, corev1.TolerationOpExists)
	if t.Operator == corev1.TolerationOpExists {
		c.invalid(t.Value != "", p.Child("operator"), t.Value, "value must be empty when `operator` is 'Exists'")
	} else {
		c.invalid(t.Key == "", p.Child("operator"), t.Operator, "operator must be Exists when `key` is empty")
		c.optional(p.Child("operator"), t.Value, labelValue)
	}
	oneOf(c, p.Child("effect"), &t.Effect, "", corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
	c.invalid(t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute, p.Child("effect"), t.Effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
}

func (c *checker) spreadConstraints(list *field.Path, constraints []corev1.TopologySpreadConstraint) {
	pairs := seen[string]{}
	for i, s := range constraints {
		p := list.Index(i)
		atLeast(c, p.Child("maxSkew"), &s.MaxSkew, 1)
		c.missing(s.TopologyKey == "", p.Child("topologyKey"))
		oneOf(c, p.Child("whenUnsatisfiable"), &s.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
		pairs.once(c, list, "{"+s.TopologyKey+", "+string(s.WhenUnsatisfiable)+"}")
		atLeast(c, p.Child("minDomains"), s.MinDomains, 1)
		c.invalid(s.MinDomains != nil && s.WhenUnsatisfiable != corev1.DoNotSchedule, p.Child("minDomains"), s.MinDomains, "can only use minDomains if whenUnsatisfiable=DoNotSchedule")
		oneOf(c, p.Child("nodeAffinityPolicy"), s.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
		oneOf(c, p.Child("nodeTaintsPolicy"), s.NodeTaintsPolicy, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
		c.selector(p.Child("labelSelector"), s.LabelSelector)
		c.forbidden(len(s.MatchLabelKeys) > 0 && s.LabelSelector == nil, p.Child("matchLabelKeys"), "must not be specified when labelSelector is not set")
	}
}

func (c *checker) nodeAffinity(p *field.Path, a *corev1.NodeAffinity) {
	if a.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		c.nodeSelector(p.Child(requiredTerms), a.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	for i, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		between(c, p.Child(preferredTerms).Index(i).Child("weight"), &term.Weight, 1, 100)
		c.nodeTerm(p.Child(preferredTerms).Index(i).Child("preference"), term.Preference)
	}
}

func (c *checker) nodeSelector(p *field.Path, s *corev1.NodeSelector) {
	p = p.Child("nodeSelectorTerms")
	c.missing(len(s.NodeSelectorTerms) == 0, p)
	for i, term := range s.NodeSelectorTerms {
		c.nodeTerm(p.Index(i), term)
	}
}

func (c *checker) nodeTerm(term *field.Path, t corev1.NodeSelectorTerm) {
	for i, r := range t.MatchExpressions {
		p := term.Child("matchExpressions").Index(i)
		c.matches(p.Child("key"), r.Key, qualifiedName)
		switch r.Operator {
		case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
			c.missing(len(r.Values) == 0, p.Child("values"))
		case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
			c.forbidden(len(r.Values) > 0, p.Child("values"), "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
		case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
			c.invalid(len(r.Values) != 1, p.Child("values"), r.Values, "must be a single value when `operator` is 'Lt' or 'Gt'")
		default:
			c.invalid(true, p.Child("operator"), r.Operator, "not a valid selector operator")
		}
	}
	for i, r := range t.MatchFields {
		p := term.Child("matchFields").Index(i)
		oneOf(c, p.Child("key"), &r.Key, "metadata.name")
		oneOf(c, p.Child("operator"), &r.Operator, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn)
		c.invalid(len(r.Values) != 1, p.Child("values"), r.Values, "must be only one value")
	}
}

func (c *checker) podAffinity(p *field.Path, a *corev1.PodAffinity) {
	for i, term := range a.RequiredDuringSchedulingIgnoredDuringExecution {
		c.podTerm(p.Child(requiredTerms).Index(i), term)
	}
	for i, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		between(c, p.Child(preferredTerms).Index(i).Child("weight"), &term.Weight, 1, 100)
		c.podTerm(p.Child(preferredTerms).Index(i).Child("podAffinityTerm"), term.PodAffinityTerm)
	}
}

func (c *checker) podTerm(p *field.Path, t corev1.PodAffinityTerm) {
	c.selector(p.Child("labelSelector"), t.LabelSelector)
	c.selector(p.Child("namespaceSelector"), t.NamespaceSelector)
	c.required(p.Child("topologyKey"), t.TopologyKey, qualifiedName)
	const why = "must not be specified when labelSelector is not set"
	c.forbidden(len(t.MatchLabelKeys) > 0 && t.LabelSelector == nil, p.Child("matchLabelKeys"), why)
	c.forbidden(len(t.MismatchLabelKeys) > 0 && t.LabelSelector == nil, p.Child("mismatchLabelKeys"), why)
}
