package disruption

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// totalScale sums the replicas that the pods' controllers ask for.
func (c *Controller) totalScale(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) (int32, error) {
	var total int32
	seen, counted := map[types.UID]bool{}, map[types.UID]bool{}
	for _, pod := range pods {
		ref := metav1.GetControllerOfNoCopy(pod)
		if ref == nil || seen[ref.UID] {
			continue
		}
		seen[ref.UID] = true
		owner := c.owner(budget, ref)
		if owner == nil {
			return 0, fmt.Errorf("found no controllers for pod %q", pod.Name)
		}
		if above := metav1.GetControllerOfNoCopy(owner); typed.ReplicaSets.Names(ref) && typed.Deployments.Names(above) {
			if deployment := c.owner(budget, above); deployment != nil {
				owner = deployment
			}
		}
		replicas, ok := c.replicas(owner)
		if !ok {
			return 0, fmt.Errorf("%s does not implement the scale subresource", typed.OwnerKind(*ref))
		}
		if !counted[owner.GetUID()] {
			counted[owner.GetUID()] = true
			total += replicas
		}
	}
	return total, nil
}

// owner has the budget synced again when the owner changes, which a real
// controller notices by resyncing every 30 seconds.
func (c *Controller) owner(budget *policyv1.PodDisruptionBudget, ref *metav1.OwnerReference) kube.Object {
	key := kube.Key{GroupKind: typed.OwnerKind(*ref), Namespace: budget.Namespace, Name: ref.Name}
	c.scales.Wait(kube.KeyOf(budget), key)
	if o := c.client.Get(key); o != nil && o.GetUID() == ref.UID {
		return o
	}
	return nil
}

func (c *Controller) replicas(o kube.Object) (int32, bool) {
	switch o := o.(type) {
	case *appsv1.Deployment:
		return *o.Spec.Replicas, true
	case *appsv1.ReplicaSet:
		return *o.Spec.Replicas, true
	case *appsv1.StatefulSet:
		return *o.Spec.Replicas, true
	case *corev1.ReplicationController:
		return ptr.Deref(o.Spec.Replicas, 1), true
	case *unstructured.Unstructured:
		if path := c.replicasPath(o); path != "" {
			n, _, _ := unstructured.NestedInt64(o.Object, strings.Split(strings.TrimPrefix(path, "."), ".")...)
			return int32(n), true
		}
	}
	return 0, false
}

func (c *Controller) replicasPath(o *unstructured.Unstructured) string {
	crd := typed.Definition(c.client, o.GroupVersionKind().GroupKind())
	if crd == nil {
		return ""
	}
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	versions, _ := field.([]any)
	for _, v := range versions {
		if version, _ := v.(map[string]any); version["name"] == o.GroupVersionKind().Version {
			path, _, _ := unstructured.NestedString(version, "subresources", "scale", "specReplicasPath")
			return path
		}
	}
	return ""
}
