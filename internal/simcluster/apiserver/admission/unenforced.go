package admission

import (
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/webhook"
)

const podSecurityLabel = "pod-security.kubernetes.io/enforce"

// Inert names what a real server would enforce because o exists, and this one
// does not. It returns "" for most objects.
func Inert(o kube.Object) string {
	switch o.(type) {
	case *corev1.ResourceQuota:
		return "resource quotas"
	case *corev1.LimitRange:
		return "limit ranges"
	case *registration.ValidatingAdmissionPolicyBinding, *registration.MutatingAdmissionPolicyBinding:
		return "admission policies"
	}
	return ""
}

// Unenforced names the rules by which a real server would judge a write, and
// this one does not.
func (p Plugins) Unenforced(r *webhook.Request) (rules []string) {
	name := func(o kube.Object) { rules = append(rules, Inert(o)+" ("+kube.KeyOf(o).String()+")") }
	if r.Operation == admissionv1.Create && r.Namespace != "" {
		_, pod := r.Object.(*corev1.Pod)
		_, claim := r.Object.(*corev1.PersistentVolumeClaim)
		for _, o := range p.Cluster.List(schema.GroupKind{Kind: "ResourceQuota"}, r.Namespace) {
			if pod || claim || counts(o.(*corev1.ResourceQuota), r.Resource.GroupResource()) {
				name(o)
			}
		}
		for _, o := range p.Cluster.List(schema.GroupKind{Kind: "LimitRange"}, r.Namespace) {
			if pod || claim {
				name(o)
			}
		}
		if level := r.NamespaceLabels[podSecurityLabel]; pod && level != "" && level != "privileged" {
			rules = append(rules, "Pod Security admission ("+podSecurityLabel+" on Namespace "+r.Namespace+")")
		}
	}
	for _, kind := range []string{"MutatingAdmissionPolicy", "ValidatingAdmissionPolicy"} {
		for _, binding := range p.Cluster.List(schema.GroupKind{Group: registration.GroupName, Kind: kind + "Binding"}, "") {
			if p.binds(binding, schema.GroupKind{Group: registration.GroupName, Kind: kind}, r) {
				name(binding)
			}
		}
	}
	return rules
}

func counts(quota *corev1.ResourceQuota, gr schema.GroupResource) bool {
	_, short := quota.Spec.Hard[corev1.ResourceName(gr.String())]
	_, long := quota.Spec.Hard[corev1.ResourceName("count/"+gr.String())]
	return short || long
}

// binds tells whether a binding's policy could change or refuse a request.
func (p Plugins) binds(binding kube.Object, policyKind schema.GroupKind, r *webhook.Request) bool {
	var narrowed, constraints *registration.MatchResources
	key := kube.Key{GroupKind: policyKind}
	switch b := binding.(type) {
	case *registration.MutatingAdmissionPolicyBinding:
		key.Name, narrowed = b.Spec.PolicyName, b.Spec.MatchResources
	case *registration.ValidatingAdmissionPolicyBinding:
		if !slices.Contains(b.Spec.ValidationActions, registration.Deny) {
			return false
		}
		key.Name, narrowed = b.Spec.PolicyName, b.Spec.MatchResources
	}
	switch policy := p.Cluster.Get(key).(type) {
	case *registration.MutatingAdmissionPolicy:
		constraints = policy.Spec.MatchConstraints
	case *registration.ValidatingAdmissionPolicy:
		constraints = policy.Spec.MatchConstraints
	}
	return constraints != nil && r.Within(constraints) && (narrowed == nil || r.Within(narrowed))
}
