package kinds

import coordinationv1 "k8s.io/api/coordination/v1"

var leaseRules = rules[coordinationv1.Lease]{
	validate: func(c *checker, lease, _ *coordinationv1.Lease) {
		atLeast(c, specPath.Child("leaseDurationSeconds"), lease.Spec.LeaseDurationSeconds, 1)
		atLeast(c, specPath.Child("leaseTransitions"), lease.Spec.LeaseTransitions, 0)
	},
}
