package kinds

import policyv1 "k8s.io/api/policy/v1"

var budgetRules = rules[policyv1.PodDisruptionBudget]{
	validName: pathSegmentName,
	prepare: func(b, old *policyv1.PodDisruptionBudget, _ Version) {
		if old == nil {
			b.Status = policyv1.PodDisruptionBudgetStatus{}
		}
	},
	validate: func(c *checker, b, _ *policyv1.PodDisruptionBudget) {
		s := &b.Spec
		c.invalid(s.MinAvailable != nil && s.MaxUnavailable != nil, specPath, s, "minAvailable and maxUnavailable cannot be both set")
		c.countOrPercent(specPath.Child("minAvailable"), s.MinAvailable, true)
		c.countOrPercent(specPath.Child("maxUnavailable"), s.MaxUnavailable, true)
		c.selector(specPath.Child("selector"), s.Selector)
		oneOf(c, specPath.Child("unhealthyPodEvictionPolicy"), s.UnhealthyPodEvictionPolicy, policyv1.AlwaysAllow, policyv1.IfHealthyBudget)
	},
	validateStatus: func(c *checker, b, _ *policyv1.PodDisruptionBudget) {
		atLeast(c, statusPath.Child("disruptionsAllowed"), &b.Status.DisruptionsAllowed, 0)
		atLeast(c, statusPath.Child("currentHealthy"), &b.Status.CurrentHealthy, 0)
		atLeast(c, statusPath.Child("desiredHealthy"), &b.Status.DesiredHealthy, 0)
		atLeast(c, statusPath.Child("expectedPods"), &b.Status.ExpectedPods, 0)
	},
	generation: func(b *policyv1.PodDisruptionBudget) any { return &b.Spec },
}
