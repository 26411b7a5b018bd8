package state

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	klabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
)

// Nodes returns the dump's nodes, and one for each other that a pod runs on. Each also gets
// the labels that it lacks and that its pods, or those pods' volumes, require. A pod that is
// replaced then has a place, as it does in the cluster that was dumped.
func (s *State) Nodes() (nodes []cluster.Node) {
	labels := map[string]map[string]string{}
	volumes := s.volumeAffinities()
	for _, pod := range s.pods {
		name := pod.Spec.NodeName
		if name == "" {
			continue
		}
		if labels[name] == nil {
			labels[name] = map[string]string{}
		}
		maps.Copy(labels[name], pod.Spec.NodeSelector)
		for _, v := range pod.Spec.Volumes {
			if v.PersistentVolumeClaim != nil {
				satisfy(name, labels[name], volumes[typed.Claims.Key(pod.Namespace, v.PersistentVolumeClaim.ClaimName)])
			}
		}
	}
	// A pod's affinity often allows several zones, and its neighbour's volume only one.
	for _, pod := range s.pods {
		name, affinity := pod.Spec.NodeName, pod.Spec.Affinity
		if name != "" && affinity != nil && affinity.NodeAffinity != nil {
			satisfy(name, labels[name], affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		}
	}
	for _, o := range s.Objects {
		if kube.KeyOf(o).GroupKind == typed.Nodes.GroupKind() {
			labels[o.GetName()] = klabels.Merge(labels[o.GetName()], o.GetLabels())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		nodes = append(nodes, cluster.Node{Name: name, Zone: labels[name][corev1.LabelTopologyZone], Labels: labels[name]})
	}
	return nodes
}

// volumeAffinities returns the nodes that each claim's volume can be used on.
func (s *State) volumeAffinities() map[kube.Key]*corev1.NodeSelector {
	byClaim := map[kube.Key]*corev1.NodeSelector{}
	for _, o := range s.Objects {
		var v corev1.PersistentVolume
		// The restore reports a volume that does not decode.
		if kube.KeyOf(o).GroupKind != typed.Volumes.GroupKind() || runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &v) != nil {
			continue
		}
		if v.Spec.ClaimRef != nil && v.Spec.NodeAffinity != nil {
			byClaim[typed.Claims.Key(v.Spec.ClaimRef.Namespace, v.Spec.ClaimRef.Name)] = v.Spec.NodeAffinity.Required
		}
	}
	return byClaim
}

// satisfy adds to a node's labels those that a selector's first term asks for.
func satisfy(node string, labels map[string]string, selector *corev1.NodeSelector) {
	if selector == nil || len(selector.NodeSelectorTerms) == 0 {
		return
	}
	for _, e := range selector.NodeSelectorTerms[0].MatchExpressions {
		// A node's hostname is its name, unless a local volume shows it to be another.
		namesIt := e.Key == corev1.LabelHostname && slices.Contains(e.Values, node)
		_, has := labels[e.Key]
		if has || namesIt {
			continue
		}
		switch {
		case e.Operator == corev1.NodeSelectorOpIn && len(e.Values) > 0:
			labels[e.Key] = e.Values[0]
		case e.Operator == corev1.NodeSelectorOpExists:
			labels[e.Key] = ""
		}
	}
}
