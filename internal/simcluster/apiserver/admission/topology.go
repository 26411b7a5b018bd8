package admission

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// LabelWithTopology gives a pod that has a node that node's zone and region.
func (p Plugins) LabelWithTopology(pod *corev1.Pod) {
	node := p.Cluster.Get(kube.Key{GroupKind: schema.GroupKind{Kind: "Node"}, Name: pod.Spec.NodeName})
	if node == nil {
		return
	}
	for _, name := range []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion} {
		if value, has := node.GetLabels()[name]; has {
			pod.Labels = labels.Merge(pod.Labels, labels.Set{name: value})
		}
	}
}
