package upgrade

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// steersRollout matches the names of fields such as updateStrategy and primaryUpdateMethod.
var steersRollout = regexp.MustCompile(`(?i)^strategy$|(update|upgrade|rollout)(strategy|policy|method|mode|type)`)

const rollingUpdate = string(appsv1.RollingUpdateDeploymentStrategyType)

// strategy is a field that steers a rollout, with the values that a sample does not have.
type strategy struct {
	path   tree.Path
	others []string
}

// otherStrategies returns variants that between them have each accepted value of each such
// field. The nth has the nth value of all of them, and is named after the first of those.
func otherStrategies(base *unstructured.Unstructured, sampleName string, spec properties, accepted func(*unstructured.Unstructured) bool) (variants []*unstructured.Unstructured) {
	for _, s := range strategiesIn(tree.Path{"spec"}, base.Object["spec"], spec) {
		n := 0
		for _, value := range s.others {
			variant := renamed(base, sampleName+"-"+nameOf(value))
			if n < len(variants) {
				variant = variants[n].DeepCopy()
			}
			tree.Set(variant.Object, s.path, value)
			if value != rollingUpdate {
				// Kubernetes refuses those settings beside any other type.
				tree.Remove(variant.Object, s.path.Parent().To("rollingUpdate"))
			}
			switch {
			case !accepted(variant):
				continue
			case n < len(variants):
				variants[n] = variant
			default:
				variants = append(variants, variant)
			}
			n++
		}
	}
	return variants
}

// nameOf makes a short part of a name from a value.
func nameOf(value string) string {
	const longest = 12
	letters := strings.Join(strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r < 'a' || r > 'z' }), "")
	return letters[:min(len(letters), longest)]
}

// strategiesIn looks in the structures that a sample has, and in any strategy that it leaves out.
func strategiesIn(path tree.Path, value any, schema properties) (found []strategy) {
	for i, item := range tree.As[tree.List](value) {
		found = append(found, strategiesIn(path.At(i), item, itemsOf(schema))...)
	}
	for _, name := range tree.Keys(schema.Properties) {
		field, inner := schema.Properties[name], tree.Get(value, name)
		isType := name == "type" && steersRollout.MatchString(path.Last())
		values := enumOf(field)
		if isType && len(values) == 0 {
			values = builtInTypes(schema)
		}
		switch steers := isType || steersRollout.MatchString(name); {
		case steers && len(values) > 0:
			current := currentValue(inner, field)
			found = append(found, strategy{path.To(name), slices.DeleteFunc(values, func(v string) bool { return v == current })})
		case steers || inner != nil:
			found = append(found, strategiesIn(path.To(name), inner, field)...)
		}
	}
	return found
}

func enumOf(field properties) (values []string) {
	for _, raw := range field.Enum {
		var value string
		if json.Unmarshal(raw.Raw, &value) == nil && value != "" {
			values = append(values, value)
		}
	}
	return values
}

// builtInTypes is for a CRD that embeds a workload's strategy, whose schema lists no values.
func builtInTypes(strategy properties) []string {
	settings := strategy.Properties["rollingUpdate"].Properties
	if _, ofStatefulSet := settings["partition"]; ofStatefulSet {
		return []string{rollingUpdate, string(appsv1.OnDeleteStatefulSetStrategyType)}
	}
	// A DaemonSet's looks the same, and may be offered a type that its operator then refuses.
	if _, ofDeployment := settings["maxSurge"]; ofDeployment {
		return []string{rollingUpdate, string(appsv1.RecreateDeploymentStrategyType)}
	}
	return nil
}

// currentValue takes a field with no value and no default to mean what it does in Kubernetes.
func currentValue(value any, field properties) string {
	current := tree.As[string](value)
	if current == "" && field.Default != nil {
		_ = json.Unmarshal(field.Default.Raw, &current) // The CRD was refused if this is no string.
	}
	if current == "" {
		return rollingUpdate
	}
	return current
}
