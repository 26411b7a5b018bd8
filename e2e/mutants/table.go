package mutants

var mutants = []mutant{
	{
		name: "probe-period", label: "objects", kind: "Deployment",
		file: "kinds/podspec_defaults.go", statement: "fill(&p.PeriodSeconds, 10)",
	},
	{
		name: "grpc-probe-service", label: "exchanges",
		file: "kinds/podspec_defaults.go", statement: `fillPtr(&p.GRPC.Service, "")`,
	},
	{
		name: "projected-token-lifetime", label: "objects", kind: "Pod",
		file: "kinds/podspec_defaults.go", statement: "fillPtr(&source.ServiceAccountToken.ExpirationSeconds, 3600)",
	},
	{
		name: "quantity-rounding", label: "objects", kind: "Pod",
		file: "kinds/podspec_defaults.go", statement: "roundUp(c.Resources.Limits, c.Resources.Requests)",
	},
	{
		name: "service-traffic-policy", label: "sequences", kind: "Service",
		file: "kinds/service.go", statement: "fillPtr(&s.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)",
	},
	{
		name: "statefulset-ordered-start", label: "rollouts", kind: "StatefulSet",
		file: "controllers/statefulset/rollout.go", condition: "p.ordered() && (!serving || err != nil)",
	},
	{
		name: "statefulset-claims-go-with-scale", label: "rollouts", kind: "StatefulSet",
		file: "controllers/statefulset/pods.go", condition: "condemned && p.retention().WhenScaled == deleteClaims",
	},
	{
		name: "statefulset-revisions-by-meaning", label: "version-change",
		file: "controllers/statefulset/revisions.go", condition: "p.behaviour.SemanticRevisions",
	},
	{
		name: "deployment-recreate-awaits-old-pods", label: "rollouts", kind: "Deployment",
		file: "controllers/deployment/rollout.go", condition: "slices.ContainsFunc(p.old, p.stillRuns)",
	},
	{
		name: "daemonset-surge", label: "rollouts", kind: "DaemonSet",
		file: "controllers/daemonset/rollout.go", condition: "surge > 0 && s.wanted",
	},
	{
		name: "job-backoff-limit", label: "rollouts", kind: "Job",
		file: "controllers/job/outcome.go", condition: "p.failed() > int(*spec.BackoffLimit)",
	},
	{
		name: "token-goes-with-account", label: "accounts",
		file: "controllers/namespace/tokens.go", statement: "return t.accounts.Wake(w.Key)",
	},
}
