package prerequisite

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
)

// selection is the values that some labels of a node must have, by key.
type selection map[string][]string

// pool is nodes that a sample selects, and the taints that it tolerates there.
type pool struct {
	selection
	taints []cluster.Taint
}

// Nodes returns the default nodes with the labels that the samples select, and further nodes
// for what those cannot also be, such as tainted. It returns nil if the samples select nothing.
func Nodes(samples []*unstructured.Unstructured) []cluster.Node {
	pools, topologies := placementsOf(samples)
	if len(pools)+len(topologies) == 0 {
		return nil
	}
	nodes := cluster.DefaultNodes()
	for i := range nodes {
		nodes[i].Labels = map[string]string{}
	}
	for _, p := range pools {
		defaults := nodes[:len(cluster.DefaultNodes())]
		if len(p.taints) > 0 || !p.fitsAll(defaults) {
			nodes = p.addTo(nodes)
			continue
		}
		for i := range defaults {
			p.label(&defaults[i], 0)
		}
	}
	for _, key := range topologies {
		for _, node := range nodes {
			node.Labels[key] = cmp.Or(node.Labels[key], node.Name)
		}
	}
	return nodes
}

// placementsOf finds selectors by their shape, in pods, volumes and storage classes alike. It
// also returns the keys that pods are to be spread or gathered by, beyond those of every node.
func placementsOf(samples []*unstructured.Unstructured) (pools []pool, topologies []string) {
	for _, sample := range samples {
		tree.Walk(sample.Object, func(path tree.Path, value any) bool {
			s := selection{}
			switch key, _ := value.(string); {
			case path.Last() == "topologyKey" && key != "" && !isPlace(key):
				topologies = append(topologies, key)
			case path.Last() == "nodeSelector":
				for key, wanted := range tree.As[tree.Map](value) {
					if text, ok := wanted.(string); ok {
						s[key] = []string{text}
					}
				}
			case path.Parent().Last() == "nodeSelectorTerms" || path.Parent().Last() == "allowedTopologies":
				s.require(slices.Concat(tree.As[tree.List](value, "matchExpressions"), tree.As[tree.List](value, "matchLabelExpressions")))
			}
			if len(s) == 0 {
				return true
			}
			p := pool{s, toleratedAround(sample.Object, path)}
			if !slices.ContainsFunc(pools, func(o pool) bool { return reflect.DeepEqual(o, p) }) {
				pools = append(pools, p)
			}
			return true
		})
	}
	return pools, topologies
}

// toleratedAround returns the taints that are named beside a node selector or an affinity.
func toleratedAround(sample tree.Map, path tree.Path) (taints []cluster.Taint) {
	end := slices.IndexFunc(path, func(key string) bool { return key == "nodeSelector" || key == "affinity" })
	if end < 0 {
		return nil
	}
	tolerations := tree.As[tree.List](sample, path[:end].To("tolerations")...)
	if tolerations == nil {
		tolerations = tree.As[tree.List](sample, path[:end+1].To("tolerations")...)
	}
	for _, t := range tolerations {
		taint := cluster.Taint{Key: tree.As[string](t, "key"), Value: tree.As[string](t, "value")}
		effect := corev1.TaintEffect(cmp.Or(tree.As[string](t, "effect"), string(corev1.TaintEffectNoSchedule)))
		// Kubernetes sets and clears its own, by a node's condition.
		isCondition := strings.HasPrefix(taint.Key, "node.kubernetes.io/")
		known := slices.ContainsFunc(taints, func(o cluster.Taint) bool { return o.Key == taint.Key })
		if taint.Key != "" && effect == corev1.TaintEffectNoSchedule && !isCondition && !known {
			taints = append(taints, taint)
		}
	}
	return taints
}

func (s selection) require(expressions tree.List) {
	for _, e := range expressions {
		switch key := tree.As[string](e, "key"); tree.As[string](e, "operator") {
		case "Exists":
			if !isPlace(key) {
				s[key] = []string{"true"}
			}
		case "In", "":
			for _, value := range tree.As[tree.List](e, "values") {
				s[key] = append(s[key], tree.As[string](value))
			}
		}
	}
}

func isPlace(key string) bool {
	return key == corev1.LabelHostname || key == corev1.LabelTopologyZone || key == corev1.LabelTopologyRegion
}

// fitsAll tells whether some nodes can all be given the first of each label's values.
func (s selection) fitsAll(nodes []cluster.Node) bool {
	for key, values := range s {
		taken := slices.ContainsFunc(nodes, func(n cluster.Node) bool { return n.Labels[key] != "" && n.Labels[key] != values[0] })
		if taken || key == corev1.LabelHostname || key == corev1.LabelTopologyZone {
			return false
		}
	}
	return true
}

// label gives a node the nth of each label's values.
func (s selection) label(node *cluster.Node, n int) {
	for key, values := range s {
		switch value := values[n%len(values)]; key {
		case corev1.LabelHostname:
			node.Name = value
		case corev1.LabelTopologyZone:
			node.Zone = value
		default:
			node.Labels[key] = value
		}
	}
}

// addTo adds as many nodes as there are by default, since replicas often shun each other's.
func (p pool) addTo(nodes []cluster.Node) []cluster.Node {
	defaults := cluster.DefaultNodes()
	for n := range max(len(defaults), len(p.selection[corev1.LabelHostname]), len(p.selection[corev1.LabelTopologyZone])) {
		node := cluster.Node{Name: fmt.Sprint("node-", len(nodes)+1), Zone: defaults[n%len(defaults)].Zone, Labels: map[string]string{}, Taints: p.taints}
		p.label(&node, n)
		if !slices.ContainsFunc(nodes, func(o cluster.Node) bool { return o.Name == node.Name }) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// MoreNodes adds copies of the nodes, in the same zones, until there are at least so many.
func MoreNodes(nodes []cluster.Node, least int) []cluster.Node {
	if nodes == nil {
		nodes = cluster.DefaultNodes()
	}
	all := slices.Clone(nodes)
	for n := 2; len(all) < least; n++ {
		for _, node := range nodes {
			another := node
			another.Name, another.Labels = fmt.Sprint(node.Name, "-", n), maps.Clone(node.Labels)
			// A label that pods are spread by has its node's name.
			for key, value := range node.Labels {
				if value == node.Name {
					another.Labels[key] = another.Name
				}
			}
			all = append(all, another)
		}
	}
	return all
}
