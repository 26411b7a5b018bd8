package kinds

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var namespaceRules = rules[corev1.Namespace]{
	validName: labelName,
	defaults: func(ns *corev1.Namespace, _ Version) {
		fill(&ns.Status.Phase, corev1.NamespaceActive)
		labelWithName(ns)
	},
	prepare: func(ns, old *corev1.Namespace, _ Version) {
		if old != nil {
			ns.Spec.Finalizers = old.Spec.Finalizers
			return
		}
		labelWithName(ns)
		ns.Status = corev1.NamespaceStatus{Phase: corev1.NamespaceActive}
		if !slices.Contains(ns.Spec.Finalizers, corev1.FinalizerKubernetes) {
			ns.Spec.Finalizers = append(ns.Spec.Finalizers, corev1.FinalizerKubernetes)
		}
	},
	validateStatus: func(c *checker, ns, _ *corev1.Namespace) {
		phase := corev1.NamespaceActive
		if ns.DeletionTimestamp != nil {
			phase = corev1.NamespaceTerminating
		}
		oneOf(c, statusPath.Child("Phase"), &ns.Status.Phase, phase)
	},
	fields: func(ns *corev1.Namespace) fields.Set { return fields.Set{"status.phase": string(ns.Status.Phase)} },
}

func labelWithName(ns *corev1.Namespace) {
	if ns.Name != "" {
		metav1.SetMetaDataLabel(&ns.ObjectMeta, corev1.LabelMetadataName, ns.Name)
	}
}

// A node, alone of all kinds, keeps the status that it is created with.
var nodeRules = rules[corev1.Node]{
	defaults: func(n *corev1.Node, _ Version) {
		roundUp(n.Status.Capacity, n.Status.Allocatable)
		if n.Status.Allocatable == nil {
			n.Status.Allocatable = n.Status.Capacity.DeepCopy()
		}
		if s := &n.Spec; s.PodCIDR != "" && (len(s.PodCIDRs) == 0 || s.PodCIDRs[0] != s.PodCIDR) {
			s.PodCIDRs = []string{s.PodCIDR}
		} else if len(s.PodCIDRs) > 0 {
			s.PodCIDR = s.PodCIDRs[0]
		}
	},
	prepare:  func(n, _ *corev1.Node, _ Version) { n.Spec.ConfigSource = nil }, //nolint:staticcheck // A real server drops it.
	validate: validateNode,
	fields: func(n *corev1.Node) fields.Set {
		return fields.Set{"spec.unschedulable": strconv.FormatBool(n.Spec.Unschedulable)}
	},
}

func validateNode(c *checker, n, old *corev1.Node) {
	for i, cidr := range n.Spec.PodCIDRs {
		c.add(validation.IsValidCIDRForLegacyField(specPath.Child("podCIDRs").Index(i), cidr, false, nil)...)
	}
	taints := seen[string]{}
	for i, taint := range n.Spec.Taints {
		p := field.NewPath("metadata", "taints").Index(i)
		c.matches(p.Child("key"), taint.Key, qualifiedName)
		c.matches(p.Child("value"), taint.Value, labelValue)
		oneOf(c, p.Child("effect"), &taint.Effect, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
		taints.once(c, p, taint.Key+":"+string(taint.Effect))
	}
	if old != nil {
		const why = `node updates may not change it except from "" to valid`
		c.forbidden(len(old.Spec.PodCIDRs) > 0 && !slices.Equal(n.Spec.PodCIDRs, old.Spec.PodCIDRs), specPath.Child("podCIDRs"), why)
		c.forbidden(n.Spec.DoNotUseExternalID != old.Spec.DoNotUseExternalID, specPath.Child("externalID"), "may not be updated")
		c.forbidden(old.Spec.ProviderID != "" && n.Spec.ProviderID != old.Spec.ProviderID, specPath.Child("providerID"), why)
	}
}
