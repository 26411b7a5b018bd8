package kinds

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var mutatingWebhookRules = rules[admissionv1.MutatingWebhookConfiguration]{
	defaults: func(config *admissionv1.MutatingWebhookConfiguration, _ Version) {
		for i := range config.Webhooks {
			w := &config.Webhooks[i]
			fillPtr(&w.FailurePolicy, admissionv1.Fail)
			fillPtr(&w.MatchPolicy, admissionv1.Equivalent)
			fillPtr(&w.NamespaceSelector, metav1.LabelSelector{})
			fillPtr(&w.ObjectSelector, metav1.LabelSelector{})
			fillPtr(&w.TimeoutSeconds, 10)
			fillPtr(&w.ReinvocationPolicy, admissionv1.NeverReinvocationPolicy)
			defaultWebhookTarget(w.ClientConfig.Service, w.Rules)
		}
	},
	generation: func(config *admissionv1.MutatingWebhookConfiguration) any { return config.Webhooks },
}

var validatingWebhookRules = rules[admissionv1.ValidatingWebhookConfiguration]{
	defaults: func(config *admissionv1.ValidatingWebhookConfiguration, _ Version) {
		for i := range config.Webhooks {
			w := &config.Webhooks[i]
			fillPtr(&w.FailurePolicy, admissionv1.Fail)
			fillPtr(&w.MatchPolicy, admissionv1.Equivalent)
			fillPtr(&w.NamespaceSelector, metav1.LabelSelector{})
			fillPtr(&w.ObjectSelector, metav1.LabelSelector{})
			fillPtr(&w.TimeoutSeconds, 10)
			defaultWebhookTarget(w.ClientConfig.Service, w.Rules)
		}
	},
	generation: func(config *admissionv1.ValidatingWebhookConfiguration) any { return config.Webhooks },
}

func defaultWebhookTarget(service *admissionv1.ServiceReference, rules []admissionv1.RuleWithOperations) {
	if service != nil {
		fillPtr(&service.Port, 443)
	}
	for i := range rules {
		fillPtr(&rules[i].Scope, admissionv1.AllScopes)
	}
}
