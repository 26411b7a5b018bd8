package discover

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/cron"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// A sample is written for a reader who has a cluster with GPUs, or has made a Secret in an
// earlier step of the guide. This file guesses, from the names of its fields, what a sample
// needs before it can have pods. A wrong guess only makes another sample seem better.

// reference is an object that a sample names.
type reference struct {
	// kinds has those that it may be of.
	kinds []string
	// namespace is empty unless the sample gives one.
	namespace, name string
	// mayBeAbsent is set if the sample can have pods without it.
	mayBeAbsent bool
}

func (r reference) isTo(o *unstructured.Unstructured) bool {
	inNamespace := r.namespace == "" || r.namespace == cmp.Or(o.GetNamespace(), metav1.NamespaceDefault)
	return inNamespace && o.GetName() == r.name && slices.Contains(r.kinds, o.GetKind())
}

// referredKinds are the built-in kinds that samples name, by the word that a field has for one.
var referredKinds = map[string]string{
	"secret": "Secret", "configmap": "ConfigMap", "serviceaccount": "ServiceAccount", "claim": "PersistentVolumeClaim",
	"priorityclass": "PriorityClass", "runtimeclass": "RuntimeClass", "storageclass": "StorageClass",
}

// referenceEnding is what follows the kind in a field such as secretName or configMapKeyRef.
var referenceEnding = regexp.MustCompile(`(key)?(ref|reference)?(name)?$`)

// referencesOf returns the objects that a sample names, which may be of custom kinds too.
func referencesOf(o *unstructured.Unstructured, custom customKinds) (references []reference) {
	tree.Walk(o.Object["spec"], func(path tree.Path, value any) bool {
		name := tree.As[string](value)
		if name == "" {
			name = tree.As[string](value, "name")
		}
		if name == "" {
			return true
		}
		kinds := kindsNamedBy(path.Last(), custom.names())
		if len(kinds) == 0 && tree.Get(value, "key") != nil {
			kinds = []string{"Secret", "ConfigMap"}
		}
		if len(kinds) > 0 {
			references = append(references, reference{
				kinds: kinds, namespace: tree.As[string](value, "namespace"), name: name,
				mayBeAbsent: mayBeAbsent(path.Last(), value, custom),
			})
		}
		return true
	})
	return references
}

// mayBeAbsent tells whether a reference is optional, or names something to be made. The sample
// may say so. So does "database: shop" or "username: shop", where the kind has no pods.
func mayBeAbsent(field string, value any, custom customKinds) bool {
	if _, isText := value.(string); !isText {
		return tree.As[bool](value, "optional") || tree.As[bool](value, "generate")
	}
	subject := strings.TrimSuffix(strings.ToLower(field), "name")
	return slices.ContainsFunc(custom, func(definition *apiextensionsv1.CustomResourceDefinition) bool {
		return strings.EqualFold(subject, definition.Spec.Names.Kind) && !hasPods(definition)
	})
}

func kindsNamedBy(field string, custom []string) (kinds []string) {
	subject := referenceEnding.ReplaceAllString(strings.ToLower(field), "")
	for word, kind := range referredKinds {
		if strings.HasSuffix(subject, word) {
			kinds = append(kinds, kind)
		}
	}
	for _, kind := range custom {
		if strings.EqualFold(subject, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// obstacles counts what in a sample would keep its pods from running, or from lasting, on
// ordinary nodes.
func obstacles(o *unstructured.Unstructured) (count int) {
	tree.Walk(o.Object, func(path tree.Path, value any) bool {
		if isObstacle(path, value) {
			count++
		}
		return path.Last() != "status"
	})
	if neverRests(o) {
		count++
	}
	return count
}

// neverRests tells whether a sample asks for work so often that no step would settle.
func neverRests(o *unstructured.Unstructured) bool {
	_, frequent := cron.Frequent(o.Object)
	return frequent
}

func isObstacle(path tree.Path, value any) bool {
	field, parent := path.Last(), path.Parent().Last()
	switch {
	case parent == "limits" || parent == "requests":
		return strings.Contains(field, "/") // An extended resource, such as a GPU.
	case parent == "annotations":
		return strings.Contains(field, "topology")
	case parent == "nodeSelector":
		return true
	case countField.MatchString(field):
		return value == int64(0)
	}
	switch field {
	case "suspend", "suspended", "paused", "stopped":
		return value == true
	case "nodeName", "schedulerName", "resourceClaims", "ttlSecondsAfterFinished", "activeDeadlineSeconds", "requiredDuringSchedulingIgnoredDuringExecution":
		return true
	}
	return false
}

// isStub tells whether a sample is as kubebuilder left it, with nothing in its spec.
func isStub(o *unstructured.Unstructured) bool {
	return len(tree.As[tree.Map](o.Object, "spec")) == 0
}

// isReplicated tells whether a sample asks for several pods, as it takes to show their order.
func isReplicated(o *unstructured.Unstructured) (several bool) {
	tree.Walk(o.Object["spec"], func(path tree.Path, value any) bool {
		if countField.MatchString(path.Last()) && tree.As[int64](value) > 1 {
			several = true
		}
		return true
	})
	return several
}
