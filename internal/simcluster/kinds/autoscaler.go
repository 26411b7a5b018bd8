package kinds

import (
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var autoscalerRules = rules[autoscalingv2.HorizontalPodAutoscaler]{
	defaults: defaultAutoscaler,
	prepare: func(a, old *autoscalingv2.HorizontalPodAutoscaler, _ Version) {
		if old == nil {
			a.Status = autoscalingv2.HorizontalPodAutoscalerStatus{}
		}
	},
	validate: validateAutoscaler,
	validateStatus: func(c *checker, a, _ *autoscalingv2.HorizontalPodAutoscaler) {
		atLeast(c, statusPath.Child("currentReplicas"), &a.Status.CurrentReplicas, 0)
		atLeast(c, statusPath.Child("desiredReplicas"), &a.Status.DesiredReplicas, 0)
	},
	generation:      func(a *autoscalingv2.HorizontalPodAutoscaler) any { return &a.Spec },
	generationSince: hpaGeneration,
}

var autoscalerV1Rules = rules[autoscalingv1.HorizontalPodAutoscaler]{
	defaults: func(a *autoscalingv1.HorizontalPodAutoscaler, _ Version) { fillPtr(&a.Spec.MinReplicas, 1) },
}

func defaultAutoscaler(a *autoscalingv2.HorizontalPodAutoscaler, _ Version) {
	s := &a.Spec
	fillPtr(&s.MinReplicas, 1)
	if len(s.Metrics) == 0 {
		s.Metrics = []autoscalingv2.MetricSpec{{
			Type: autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricSource{
				Name:   corev1.ResourceCPU,
				Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(80))},
			},
		}}
	}
	if s.Behavior == nil {
		return
	}
	double := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: 15}
	four := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: 15}
	defaultScaling(&s.Behavior.ScaleUp, four, double)
	defaultScaling(&s.Behavior.ScaleDown, double)
	fillPtr(&s.Behavior.ScaleUp.StabilizationWindowSeconds, 0)
}

func defaultScaling(rules **autoscalingv2.HPAScalingRules, policies ...autoscalingv2.HPAScalingPolicy) {
	fillPtr(rules, autoscalingv2.HPAScalingRules{})
	fillPtr(&(*rules).SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if (*rules).Policies == nil {
		(*rules).Policies = policies
	}
}

func validateAutoscaler(c *checker, a, _ *autoscalingv2.HorizontalPodAutoscaler) {
	s := &a.Spec
	least := int32(1)
	if c.has(hpaScaleToZero) {
		least = 0
	}
	atLeast(c, specPath.Child("minReplicas"), s.MinReplicas, least)
	atLeast(c, specPath.Child("maxReplicas"), &s.MaxReplicas, max(1, *s.MinReplicas))
	c.missing(s.ScaleTargetRef.Kind == "", specPath.Child("scaleTargetRef", "kind"))
	c.missing(s.ScaleTargetRef.Name == "", specPath.Child("scaleTargetRef", "name"))
	if ref := s.ScaleTargetRef; c.has(autoscalerTargetGroupChecked) && ref.Kind != "ReplicationController" {
		c.invalid(!strings.Contains(ref.APIVersion, "/"), specPath.Child("scaleTargetRef", "apiVersion"), ref.APIVersion, "apiVersion must specify API group")
	}
	for i := range s.Metrics {
		c.metric(specPath.Child("metrics").Index(i), &s.Metrics[i])
	}
	if s.Behavior != nil {
		c.scaling(specPath.Child("behavior", "scaleUp"), s.Behavior.ScaleUp)
		c.scaling(specPath.Child("behavior", "scaleDown"), s.Behavior.ScaleDown)
	}
}

func (c *checker) metric(p *field.Path, m *autoscalingv2.MetricSpec) {
	target := func(p *field.Path, t autoscalingv2.MetricTarget) {
		p = p.Child("target")
		oneOf(c, p.Child("type"), &t.Type, autoscalingv2.AverageValueMetricType, autoscalingv2.UtilizationMetricType, autoscalingv2.ValueMetricType)
		atLeast(c, p.Child("averageUtilization"), t.AverageUtilization, 1)
		c.missing(t.Value == nil && t.AverageValue == nil && t.AverageUtilization == nil, p)
		c.invalid(t.Value != nil && t.Value.Sign() <= 0, p.Child("value"), t.Value, "must be positive")
		c.invalid(t.AverageValue != nil && t.AverageValue.Sign() <= 0, p.Child("averageValue"), t.AverageValue, "must be positive")
	}
	c.forbidden(count(m.Resource != nil, m.ContainerResource != nil, m.Pods != nil, m.Object != nil, m.External != nil) > 1, p, "must populate the given metric source only")
	switch {
	case m.Type == autoscalingv2.ResourceMetricSourceType && m.Resource != nil:
		c.missing(m.Resource.Name == "", p.Child("resource", "name"))
		target(p.Child("resource"), m.Resource.Target)
	case m.Type == autoscalingv2.ContainerResourceMetricSourceType && m.ContainerResource != nil:
		c.required(p.Child("containerResource", "container"), m.ContainerResource.Container, dnsLabel)
		target(p.Child("containerResource"), m.ContainerResource.Target)
	case m.Type == autoscalingv2.PodsMetricSourceType && m.Pods != nil:
		c.missing(m.Pods.Metric.Name == "", p.Child("pods", "metric", "name"))
		target(p.Child("pods"), m.Pods.Target)
	case m.Type == autoscalingv2.ObjectMetricSourceType && m.Object != nil:
		c.missing(m.Object.Metric.Name == "", p.Child("object", "metric", "name"))
		c.missing(m.Object.DescribedObject.Kind == "", p.Child("object", "describedObject", "kind"))
		c.missing(m.Object.DescribedObject.Name == "", p.Child("object", "describedObject", "name"))
		target(p.Child("object"), m.Object.Target)
	case m.Type == autoscalingv2.ExternalMetricSourceType && m.External != nil:
		c.missing(m.External.Metric.Name == "", p.Child("external", "metric", "name"))
		target(p.Child("external"), m.External.Target)
	default:
		c.invalid(true, p, m.Type, "must populate information for the given metric source")
	}
}

func (c *checker) scaling(p *field.Path, rules *autoscalingv2.HPAScalingRules) {
	between(c, p.Child("stabilizationWindowSeconds"), rules.StabilizationWindowSeconds, 0, 3600)
	oneOf(c, p.Child("selectPolicy"), rules.SelectPolicy, autoscalingv2.DisabledPolicySelect, autoscalingv2.MaxChangePolicySelect, autoscalingv2.MinChangePolicySelect)
	c.missing(len(rules.Policies) == 0, p.Child("policies"))
	for i, policy := range rules.Policies {
		p := p.Child("policies").Index(i)
		oneOf(c, p.Child("type"), &policy.Type, autoscalingv2.PercentScalingPolicy, autoscalingv2.PodsScalingPolicy)
		atLeast(c, p.Child("value"), &policy.Value, 1)
		between(c, p.Child("periodSeconds"), &policy.PeriodSeconds, 1, 1800)
	}
}
