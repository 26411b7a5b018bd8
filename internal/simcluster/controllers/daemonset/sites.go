package daemonset

import (
	"slices"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

// site is a node, with the DaemonSet's pods there, oldest first.
type site struct {
	node string
	pods []*corev1.Pod
	// A NoSchedule taint leaves a pod allowed to stay, though not wanted.
	wanted, allowed bool
}

func (p *pass) survey(pods []*corev1.Pod) {
	template := p.template()
	required := nodeaffinity.GetRequiredNodeAffinity(template)
	byNode := map[string]*site{}
	for _, node := range typed.Nodes.List(p.client, "") {
		selected, _ := required.Match(node)
		selected = selected && (template.Spec.NodeName == "" || template.Spec.NodeName == node.Name)
		s := &site{node: node.Name, wanted: selected, allowed: selected}
		for _, taint := range node.Spec.Taints {
			if taint.Effect != corev1.TaintEffectPreferNoSchedule && !scheduling.TolerationsTolerateTaint(logr.Discard(), template.Spec.Tolerations, &taint, false) {
				s.wanted, s.allowed = false, s.allowed && taint.Effect != corev1.TaintEffectNoExecute
			}
		}
		byNode[node.Name] = s
		p.sites = append(p.sites, s)
	}
	slices.SortFunc(pods, workload.ByAge)
	for _, pod := range pods {
		switch s := byNode[target(pod)]; {
		case gone(pod):
		case s != nil:
			s.pods = append(s.pods, pod)
		case pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil:
			p.strays = append(p.strays, pod)
		}
	}
}

// gone tells whether a pod has made room for its successor.
func gone(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil && podstatus.Finished(pod) }

// template returns a pod for any node. It tolerates a node's own troubles, and its cordon.
func (p *pass) template() *corev1.Pod {
	pod := workload.NewPod(&p.ds.Spec.Template, p.ds)
	tolerate := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			t := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
			if i := slices.IndexFunc(pod.Spec.Tolerations, func(own corev1.Toleration) bool { return t.MatchToleration(&own) }); i >= 0 {
				pod.Spec.Tolerations[i] = t
			} else {
				pod.Spec.Tolerations = append(pod.Spec.Tolerations, t)
			}
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule,
		corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if pod.Spec.HostNetwork {
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return pod
}

// podFor returns a pod that the scheduler can put on that node alone.
func (p *pass) podFor(node string) *corev1.Pod {
	pod := p.template()
	metav1.SetMetaDataLabel(&pod.ObjectMeta, hashLabel, p.hash)
	if generation, ok := p.ds.Annotations[appsv1.DeprecatedTemplateGeneration]; ok {
		pod.Labels[generationLabel] = generation
	}
	if pod.Spec.Affinity == nil {
		pod.Spec.Affinity = &corev1.Affinity{}
	}
	if pod.Spec.Affinity.NodeAffinity == nil {
		pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{}
	}
	pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
		}}},
	}
	return pod
}

// target returns the node that a pod is on or was made for, or "".
func target(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return pod.Spec.NodeName
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, r := range term.MatchFields {
			if r.Key == metav1.ObjectNameField && r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1 {
				return r.Values[0]
			}
		}
	}
	return ""
}
