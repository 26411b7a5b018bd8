package kinds

import (
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// For returns the built-in kinds that a version serves and stores by default.
// Where a kind has two API versions, the preferred one is first. Callers share
// the result, and must not change it.
func For(v Version) []Kind {
	if kinds, ok := kindCache.Load(v); ok {
		return kinds.([]Kind)
	}
	var kinds []Kind
	for _, r := range table {
		if v.AtLeast(r.since) {
			kinds = append(kinds, r.build(v))
		}
	}
	kindCache.Store(v, kinds)
	return kinds
}

var kindCache sync.Map

type trait int

const (
	namespaced trait = 1 << iota
	status
	scale
	inAll
	putCreates
	putNeedsVersion

	workload = namespaced | status | inAll
)

type row struct {
	apiVersion, kind string
	// names are the resource and then its short names.
	names  string
	traits trait
	since  int
	// rules is nil for a kind that is stored as it is.
	rules interface{ bind(*Kind, Version) }
}

func (r row) build(v Version) Kind {
	names := strings.Fields(r.names)
	k := Kind{
		GroupVersionKind:     schema.FromAPIVersionAndKind(r.apiVersion, r.kind),
		Resource:             names[0],
		ShortNames:           names[1:],
		Namespaced:           r.traits&namespaced != 0,
		Status:               r.traits&status != 0,
		Scale:                r.traits&scale != 0,
		CreateOnUpdate:       r.traits&putCreates != 0,
		NeedsResourceVersion: r.traits&putNeedsVersion != 0,
	}
	if r.traits&inAll != 0 {
		k.Categories = []string{"all"}
	} else if k.Group == "admissionregistration.k8s.io" {
		k.Categories = []string{"api-extensions"}
	}
	if r.rules != nil {
		r.rules.bind(&k, v)
	}
	return k
}

// Sources: discovery on real servers up to 1.34, and for later versions the
// lifecycle tags of k8s.io/api v0.37.
var table = []row{
	{"v1", "ConfigMap", "configmaps cm", namespaced, 0, configMapRules},
	{"v1", "Endpoints", "endpoints ep", namespaced | putCreates, 0, nil},
	{"v1", "Event", "events ev", namespaced | putCreates, 0, eventRules},
	{"v1", "LimitRange", "limitranges limits", namespaced | putCreates, 0, nil},
	{"v1", "Namespace", "namespaces ns", status, 0, namespaceRules},
	{"v1", "Node", "nodes no", status, 0, nodeRules},
	{"v1", "PersistentVolume", "persistentvolumes pv", status, 0, volumeRules},
	{"v1", "PersistentVolumeClaim", "persistentvolumeclaims pvc", namespaced | status, 0, claimRules},
	{"v1", "Pod", "pods po", workload, 0, podRules},
	{"v1", "PodTemplate", "podtemplates", namespaced, 0, podTemplateRules},
	{"v1", "ReplicationController", "replicationcontrollers rc", workload | scale, 0, nil},
	{"v1", "ResourceQuota", "resourcequotas quota", namespaced | status, 0, nil},
	{"v1", "Secret", "secrets", namespaced, 0, secretRules},
	{"v1", "Service", "services svc", workload | putCreates, 0, serviceRules},
	{"v1", "ServiceAccount", "serviceaccounts sa", namespaced, 0, serviceAccountRules},

	{"apps/v1", "ControllerRevision", "controllerrevisions", namespaced, 0, controllerRevisionRules},
	{"apps/v1", "DaemonSet", "daemonsets ds", workload, 0, daemonSetRules},
	{"apps/v1", "Deployment", "deployments deploy", workload | scale, 0, deploymentRules},
	{"apps/v1", "ReplicaSet", "replicasets rs", workload | scale, 0, replicaSetRules},
	{"apps/v1", "StatefulSet", "statefulsets sts", workload | scale, 0, statefulSetRules},
	{"events.k8s.io/v1", "Event", "events ev", namespaced | putCreates, 0, newEventRules},
	{"autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers hpa", workload, 0, autoscalerRules},
	{"autoscaling/v1", "HorizontalPodAutoscaler", "horizontalpodautoscalers hpa", workload, 0, autoscalerV1Rules},
	{"batch/v1", "CronJob", "cronjobs cj", workload, 0, cronJobRules},
	{"batch/v1", "Job", "jobs", workload, 0, jobRules},
	{"certificates.k8s.io/v1", "CertificateSigningRequest", "certificatesigningrequests csr", status, 0, nil},
	{"certificates.k8s.io/v1", "ClusterTrustBundle", "clustertrustbundles", 0, 37, nil},
	{"certificates.k8s.io/v1", "PodCertificateRequest", "podcertificaterequests", namespaced | status, 37, nil},
	{"networking.k8s.io/v1", "IPAddress", "ipaddresses ip", 0, 33, nil},
	{"networking.k8s.io/v1", "Ingress", "ingresses ing", namespaced | status, 0, nil},
	{"networking.k8s.io/v1", "IngressClass", "ingressclasses", 0, 0, nil},
	{"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies netpol", namespaced, 0, nil},
	{"networking.k8s.io/v1", "ServiceCIDR", "servicecidrs", status, 33, nil},
	{"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets pdb", namespaced | status | putNeedsVersion, 0, budgetRules},
	{"rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", putCreates, 0, clusterRoleRules},
	{"rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings", putCreates, 0, clusterRoleBindingRules},
	{"rbac.authorization.k8s.io/v1", "Role", "roles", namespaced | putCreates, 0, roleRules},
	{"rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings", namespaced | putCreates, 0, roleBindingRules},
	{"storage.k8s.io/v1", "CSIDriver", "csidrivers", 0, 0, nil},
	{"storage.k8s.io/v1", "CSINode", "csinodes", 0, 0, nil},
	{"storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities", namespaced, 0, nil},
	{"storage.k8s.io/v1", "StorageClass", "storageclasses sc", 0, 0, storageClassRules},
	{"storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", status, 0, nil},
	{"storage.k8s.io/v1", "VolumeAttributesClass", "volumeattributesclasses vac", 0, 34, nil},
	{"admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", "mutatingadmissionpolicies", 0, 36, nil},
	{"admissionregistration.k8s.io/v1", "MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings", 0, 36, nil},
	{"admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", putNeedsVersion, 0, mutatingWebhookRules},
	{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", status, 30, nil},
	{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", 0, 30, nil},
	{"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", putNeedsVersion, 0, validatingWebhookRules},
	{"scheduling.k8s.io/v1", "PriorityClass", "priorityclasses pc", 0, 0, nil},
	{"coordination.k8s.io/v1", "Lease", "leases", namespaced | putCreates | putNeedsVersion, 0, leaseRules},
	{"node.k8s.io/v1", "RuntimeClass", "runtimeclasses", putCreates, 0, nil},
	{"discovery.k8s.io/v1", "EndpointSlice", "endpointslices", namespaced, 0, nil},
	{"resource.k8s.io/v1", "DeviceClass", "deviceclasses", 0, 34, nil},
	{"resource.k8s.io/v1", "DeviceTaintRule", "devicetaintrules", status, 37, nil},
	{"resource.k8s.io/v1", "ResourceClaim", "resourceclaims", namespaced | status, 34, nil},
	{"resource.k8s.io/v1", "ResourceClaimTemplate", "resourceclaimtemplates", namespaced, 34, nil},
	{"resource.k8s.io/v1", "ResourceSlice", "resourceslices", 0, 34, nil},
	{"flowcontrol.apiserver.k8s.io/v1", "FlowSchema", "flowschemas", status, 0, nil},
	{"flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", "prioritylevelconfigurations", status, 0, nil},
	{"storagemigration.k8s.io/v1", "StorageVersionMigration", "storageversionmigrations", status, 37, nil},
}
