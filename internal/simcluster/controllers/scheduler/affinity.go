package scheduler

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// term is a compiled corev1.PodAffinityTerm.
type term struct {
	pods        labels.Selector
	namespaces  []string
	byNamespace labels.Selector // nil if there is none
	topologyKey string
}

func newTerms(pod *corev1.Pod, from []corev1.PodAffinityTerm) []term {
	var terms []term
	for _, t := range from {
		terms = append(terms, newTerm(pod, t))
	}
	return terms
}

func newTerm(pod *corev1.Pod, from corev1.PodAffinityTerm) term {
	t := term{pods: compile(from.LabelSelector), namespaces: from.Namespaces, topologyKey: from.TopologyKey}
	if from.NamespaceSelector != nil {
		t.byNamespace = compile(from.NamespaceSelector)
	} else if len(t.namespaces) == 0 {
		t.namespaces = []string{pod.Namespace}
	}
	return t
}

func compile(s *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

func (a *attempt) matches(t term, pod *corev1.Pod) bool {
	if !t.pods.Matches(labels.Set(pod.Labels)) {
		return false
	}
	if listed := slices.Contains(t.namespaces, pod.Namespace); listed || t.byNamespace == nil {
		return listed
	}
	ns := typed.Namespaces.Get(a.client, "", pod.Namespace)
	return ns != nil && t.byNamespace.Matches(labels.Set(ns.Labels))
}

// domain is the nodes that share a label's value.
type domain struct{ key, value string }

// census counts pods by domain.
type census map[domain]int64

func (c census) add(node *corev1.Node, key string, n int64) {
	if node == nil {
		return
	}
	if value, ok := node.Labels[key]; ok {
		c[domain{key, value}] += n
	}
}

// around sums over all the domains that a node is in.
func (c census) around(node *corev1.Node) int64 {
	var sum int64
	for d, n := range c {
		if value, ok := node.Labels[d.key]; ok && value == d.value {
			sum += n
		}
	}
	return sum
}

func (a *attempt) nodeOf(p *placement) *corev1.Node {
	if i := slices.IndexFunc(a.nodes, func(n *corev1.Node) bool { return n.Name == p.node }); i >= 0 {
		return a.nodes[i]
	}
	return nil
}

// survey adds weight to c for each placed pod that the term matches.
func (a *attempt) survey(c census, t term, weight int64) {
	for _, other := range a.placements.all {
		if a.matches(t, other.pod) {
			c.add(a.nodeOf(other), t.topologyKey, weight)
		}
	}
}

func (a *attempt) podAffinity() filter {
	affinity := a.pod.Spec.Affinity
	if affinity == nil || affinity.PodAffinity == nil {
		return func(*corev1.Node) []string { return nil }
	}
	terms := newTerms(a.pod, affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	matchesAll := func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(terms, func(t term) bool { return !a.matches(t, pod) })
	}
	company := census{}
	for _, other := range a.placements.all {
		if matchesAll(other.pod) {
			for _, t := range terms {
				company.add(a.nodeOf(other), t.topologyKey, 1)
			}
		}
	}
	// The first of a group that attracts itself has no one to join.
	first := len(company) == 0 && matchesAll(a.pod)
	return func(node *corev1.Node) []string {
		for _, t := range terms {
			if value, ok := node.Labels[t.topologyKey]; !ok || !first && company[domain{t.topologyKey, value}] == 0 {
				return []string{"node(s) didn't match pod affinity rules"}
			}
		}
		return nil
	}
}

func (a *attempt) podAntiAffinity() filter {
	avoided, unwelcome := census{}, census{}
	for _, t := range a.self.repels {
		a.survey(avoided, t, 1)
	}
	for _, other := range a.placements.repelling {
		for _, t := range other.repels {
			if a.matches(t, a.pod) {
				unwelcome.add(a.nodeOf(other), t.topologyKey, 1)
			}
		}
	}
	return func(node *corev1.Node) []string {
		switch {
		case avoided.around(node) > 0:
			return []string{"node(s) didn't match pod anti-affinity rules"}
		case unwelcome.around(node) > 0:
			return []string{"node(s) didn't satisfy existing pods anti-affinity rules"}
		}
		return nil
	}
}

// preference sums the weights of the pod's preferred terms that a node meets.
func (a *attempt) preference() func(*corev1.Node) int64 {
	affinity := ptr.Deref(a.pod.Spec.Affinity, corev1.Affinity{})
	weights := census{}
	if affinity.PodAffinity != nil {
		for _, t := range affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			a.survey(weights, newTerm(a.pod, t.PodAffinityTerm), int64(t.Weight))
		}
	}
	if affinity.PodAntiAffinity != nil {
		for _, t := range affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			a.survey(weights, newTerm(a.pod, t.PodAffinityTerm), -int64(t.Weight))
		}
	}
	if affinity.NodeAffinity != nil {
		if terms, err := nodeaffinity.NewPreferredSchedulingTerms(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution); err == nil {
			return func(node *corev1.Node) int64 { return weights.around(node) + terms.Score(node) }
		}
	}
	return weights.around
}

// spread enforces the topology spread constraints that are DoNotSchedule.
func (a *attempt) spread() filter {
	const reason = "node(s) didn't match pod topology spread constraints"
	constraints := slices.DeleteFunc(slices.Clone(a.pod.Spec.TopologySpreadConstraints), func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != corev1.DoNotSchedule
	})
	var skews []census
	for _, c := range constraints {
		skews = append(skews, a.skews(c, constraints))
	}
	return func(node *corev1.Node) []string {
		for i, c := range constraints {
			if _, ok := node.Labels[c.TopologyKey]; !ok {
				return []string{reason + " (missing required label)"}
			}
			if skews[i].around(node) > int64(c.MaxSkew) {
				return []string{reason}
			}
		}
		return nil
	}
}

// skews tells how far each domain would be above the emptiest with the pod in it.
func (a *attempt) skews(c corev1.TopologySpreadConstraint, all []corev1.TopologySpreadConstraint) census {
	selector := compile(c.LabelSelector)
	for _, key := range c.MatchLabelKeys {
		if value, ok := a.pod.Labels[key]; ok {
			if r, err := labels.NewRequirement(key, selection.Equals, []string{value}); err == nil {
				selector = selector.Add(*r)
			}
		}
	}
	onNode := map[string]int64{}
	for _, other := range a.placements.all {
		if p := other.pod; !selector.Empty() && p.Namespace == a.pod.Namespace && p.DeletionTimestamp == nil && selector.Matches(labels.Set(p.Labels)) {
			onNode[other.node]++
		}
	}

	counts, affinity := census{}, a.nodeAffinity()
	for _, node := range a.nodes {
		switch {
		case slices.ContainsFunc(all, func(c corev1.TopologySpreadConstraint) bool { return !metav1.HasLabel(node.ObjectMeta, c.TopologyKey) }):
		case ptr.Deref(c.NodeAffinityPolicy, "") != corev1.NodeInclusionPolicyIgnore && affinity(node) != nil:
		case ptr.Deref(c.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor && a.taints(node) != nil:
		default:
			counts.add(node, c.TopologyKey, onNode[node.Name])
		}
	}
	var shift int64
	if len(counts) > 0 && len(counts) >= int(ptr.Deref(c.MinDomains, 1)) {
		shift = -slices.Min(slices.Collect(maps.Values(counts)))
	}
	if selector.Matches(labels.Set(a.pod.Labels)) {
		shift++
	}
	for d := range counts {
		counts[d] += shift
	}
	return counts
}
