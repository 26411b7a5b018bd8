package table

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// layouts follow the columns of Kubernetes 1.34. A kind that is not here shows
// its name and creation time.
var layouts = map[string]layout{
	"v1 Pod":                     define("Name, Ready, Status, Restarts, Age | IP, Node, Nominated Node, Readiness Gates", podRow),
	"apps/v1 Deployment":         define("Name, Ready, Up-to-date, Available, Age | Containers, Images, Selector", deploymentRow),
	"apps/v1 ReplicaSet":         define("Name, Desired, Current, Ready, Age | Containers, Images, Selector", replicaSetRow),
	"apps/v1 StatefulSet":        define("Name, Ready, Age | Containers, Images", statefulSetRow),
	"apps/v1 DaemonSet":          define("Name, Desired, Current, Ready, Up-to-date, Available, Node Selector, Age | Containers, Images, Selector", daemonSetRow),
	"apps/v1 ControllerRevision": define("Name, Controller, Revision, Age", revisionRow),
	"batch/v1 Job":               define("Name, Status, Completions, Duration, Age | Containers, Images, Selector", jobRow),

	"v1 Node":    define("Name, Status, Roles, Age, Version", nodeRow),
	"v1 Service": define("Name, Type, Cluster-IP, External-IP, Port(s), Age | Selector", serviceRow),
	"v1 Event":   define("Last Seen, Type, Reason, Object, Message", eventRow),
	"v1 Namespace": define("Name, Status, Age", func(n *corev1.Namespace) []cell {
		return []cell{n.Name, n.Status.Phase, age(n)}
	}),
	"v1 ConfigMap": define("Name, Data, Age", func(c *corev1.ConfigMap) []cell {
		return []cell{c.Name, len(c.Data) + len(c.BinaryData), age(c)}
	}),
	"v1 Secret": define("Name, Type, Data, Age", func(s *corev1.Secret) []cell {
		return []cell{s.Name, s.Type, len(s.Data), age(s)}
	}),
	"v1 ServiceAccount": define("Name, Secrets, Age", func(a *corev1.ServiceAccount) []cell {
		return []cell{a.Name, len(a.Secrets), age(a)}
	}),
	"v1 PersistentVolumeClaim": define("Name, Status, Volume, Capacity, Access Modes, StorageClass, VolumeAttributesClass, Age", func(c *corev1.PersistentVolumeClaim) []cell {
		return []cell{
			c.Name, unlessTerminating(c.DeletionTimestamp != nil, string(c.Status.Phase)), c.Spec.VolumeName,
			storage(c.Status.Capacity), accessModes(c.Status.AccessModes),
			ptr.Deref(c.Spec.StorageClassName, ""), ptr.Deref(c.Spec.VolumeAttributesClassName, "<unset>"), age(c),
		}
	}),
	"v1 PersistentVolume": define("Name, Capacity, Access Modes, Reclaim Policy, Status, Claim, StorageClass, VolumeAttributesClass, Reason, Age", func(v *corev1.PersistentVolume) []cell {
		claim := ""
		if ref := v.Spec.ClaimRef; ref != nil {
			claim = ref.Namespace + "/" + ref.Name
		}
		return []cell{
			v.Name, storage(v.Spec.Capacity), accessModes(v.Spec.AccessModes), v.Spec.PersistentVolumeReclaimPolicy,
			unlessTerminating(v.DeletionTimestamp != nil, string(v.Status.Phase)), claim,
			v.Spec.StorageClassName, ptr.Deref(v.Spec.VolumeAttributesClassName, "<unset>"), v.Status.Reason, age(v),
		}
	}),
	"storage.k8s.io/v1 StorageClass": define("Name, Provisioner, ReclaimPolicy, VolumeBindingMode, AllowVolumeExpansion, Age", func(c *storagev1.StorageClass) []cell {
		name := c.Name
		if c.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
			name += " (default)"
		}
		return []cell{name, c.Provisioner, c.ReclaimPolicy, c.VolumeBindingMode, ptr.Deref(c.AllowVolumeExpansion, false), age(c)}
	}),
	"policy/v1 PodDisruptionBudget": define("Name, Min Available, Max Unavailable, Allowed Disruptions, Age", func(b *policyv1.PodDisruptionBudget) []cell {
		unset := intstr.FromString("N/A")
		return []cell{b.Name, cmp.Or(b.Spec.MinAvailable, &unset).String(), cmp.Or(b.Spec.MaxUnavailable, &unset).String(), b.Status.DisruptionsAllowed, age(b)}
	}),
	"coordination.k8s.io/v1 Lease": define("Name, Holder, Age", func(l *coordinationv1.Lease) []cell {
		return []cell{l.Name, ptr.Deref(l.Spec.HolderIdentity, ""), age(l)}
	}),
}

func orNone(values ...string) string { return cmp.Or(strings.Join(values, ","), "<none>") }

func unlessTerminating(terminating bool, status string) string {
	if terminating {
		return "Terminating"
	}
	return status
}

func storage(capacity corev1.ResourceList) string {
	if size, ok := capacity[corev1.ResourceStorage]; ok {
		return size.String()
	}
	return ""
}

var accessModeNames = map[corev1.PersistentVolumeAccessMode]string{
	corev1.ReadWriteOnce: "RWO", corev1.ReadOnlyMany: "ROX", corev1.ReadWriteMany: "RWX", corev1.ReadWriteOncePod: "RWOP",
}

func accessModes(modes []corev1.PersistentVolumeAccessMode) string {
	var names []string
	for _, mode := range modes {
		names = append(names, accessModeNames[mode])
	}
	return strings.Join(names, ",")
}

func nodeRow(n *corev1.Node) []cell {
	status := "Unknown"
	for _, c := range n.Status.Conditions {
		if c.Type == corev1.NodeReady {
			status = "NotReady"
			if c.Status == corev1.ConditionTrue {
				status = "Ready"
			}
		}
	}
	if n.Spec.Unschedulable {
		status += ",SchedulingDisabled"
	}
	var roles []string
	for _, label := range slices.Sorted(maps.Keys(n.Labels)) {
		if role, ok := strings.CutPrefix(label, "node-role.kubernetes.io/"); ok {
			roles = append(roles, role)
		}
	}
	return []cell{n.Name, status, orNone(roles...), age(n), n.Status.NodeInfo.KubeletVersion}
}

func serviceRow(s *corev1.Service) []cell {
	external := orNone(s.Spec.ExternalIPs...)
	switch {
	case s.Spec.Type == corev1.ServiceTypeExternalName:
		external = s.Spec.ExternalName
	case s.Spec.Type == corev1.ServiceTypeLoadBalancer && len(s.Status.LoadBalancer.Ingress) > 0:
		external = cmp.Or(s.Status.LoadBalancer.Ingress[0].IP, s.Status.LoadBalancer.Ingress[0].Hostname)
	case s.Spec.Type == corev1.ServiceTypeLoadBalancer && len(s.Spec.ExternalIPs) == 0:
		external = "<pending>"
	}
	var ports []string
	for _, p := range s.Spec.Ports {
		port := strconv.Itoa(int(p.Port))
		if p.NodePort != 0 {
			port += ":" + strconv.Itoa(int(p.NodePort))
		}
		ports = append(ports, port+"/"+string(p.Protocol))
	}
	return []cell{s.Name, s.Spec.Type, orNone(s.Spec.ClusterIP), external, orNone(ports...), age(s), labels.FormatLabels(s.Spec.Selector)}
}

func eventRow(e *corev1.Event) []cell {
	seen := cmp.Or(e.LastTimestamp.Time, e.FirstTimestamp.Time, e.EventTime.Time)
	if e.Series != nil {
		seen = e.Series.LastObservedTime.Time
	}
	return []cell{since(seen), e.Type, e.Reason, strings.ToLower(e.InvolvedObject.Kind) + "/" + e.InvolvedObject.Name, strings.TrimSpace(e.Message)}
}
