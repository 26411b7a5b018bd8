package snapshot

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func kinds(names ...string) (all []schema.GroupKind) {
	for _, name := range names {
		all = append(all, schema.ParseGroupKind(name))
	}
	return all
}

var (
	podKind       = schema.GroupKind{Kind: "Pod"}
	secretKind    = schema.GroupKind{Kind: "Secret"}
	nodeKind      = schema.GroupKind{Kind: "Node"}
	namespaceKind = schema.GroupKind{Kind: "Namespace"}
	volumeKind    = schema.GroupKind{Kind: "PersistentVolume"}

	// workloadKinds lie between an operator's objects and their pods.
	workloadKinds = kinds("Pod", "StatefulSet.apps", "Deployment.apps", "ReplicaSet.apps", "DaemonSet.apps", "ControllerRevision.apps", "Job.batch")

	// namedKinds are those that a spec refers to by name.
	namedKinds = kinds(
		"ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim",
		"PersistentVolume", "PriorityClass.scheduling.k8s.io", "RuntimeClass.node.k8s.io",
	)

	// companionKinds are those that an operator may make for an object without owning them,
	// so that they outlive it.
	companionKinds = kinds(
		"ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim",
		"PodDisruptionBudget.policy", "Role.rbac.authorization.k8s.io", "RoleBinding.rbac.authorization.k8s.io",
	)

	// clusterKinds are taken whole, since they decide where a new pod and its volumes can go.
	clusterKinds = kinds("Node", "StorageClass.storage.k8s.io")

	// passingKinds are plentiful, and are made anew wherever the rest runs.
	passingKinds = kinds("Event", "Event.events.k8s.io", "Lease.coordination.k8s.io", "EndpointSlice.discovery.k8s.io", "ComponentStatus")
)

func isPassing(kind schema.GroupKind) bool {
	return slices.Contains(passingKinds, kind) || strings.HasSuffix(kind.Group, "metrics.k8s.io")
}
