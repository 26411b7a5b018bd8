package timeline

import (
	"maps"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// portable returns an object without what ties it to one cluster.
func portable(o kube.Object) map[string]any {
	content := runtime.DeepCopyJSON(fieldpath.Content(unassigned(o)))
	delete(content, "status")
	if metadata, ok := content["metadata"].(map[string]any); ok {
		maps.DeleteFunc(metadata, func(name string, _ any) bool {
			return !slices.Contains([]string{"name", "namespace", "labels", "annotations"}, name)
		})
	}
	return content
}

// unassigned takes back what the API server assigned as it stored an object.
func unassigned(o kube.Object) kube.Object {
	switch o := o.(type) {
	case *corev1.Service:
		if o.Spec.ClusterIP != corev1.ClusterIPNone {
			o = o.DeepCopy()
			o.Spec.ClusterIP, o.Spec.ClusterIPs = "", nil
		}
		return o
	case *appsv1.DaemonSet:
		o = o.DeepCopy()
		delete(o.Annotations, appsv1.DeprecatedTemplateGeneration)
		return o
	case *batchv1.Job:
		if o.Spec.ManualSelector == nil || !*o.Spec.ManualSelector {
			o = o.DeepCopy()
			o.Spec.Selector = nil
			isUID := func(_, value string) bool { return value == string(o.UID) }
			maps.DeleteFunc(o.Labels, isUID)
			maps.DeleteFunc(o.Spec.Template.Labels, isUID)
		}
		return o
	}
	return o
}

// carry returns base with the changes from before to after.
func carry(base, before, after map[string]any) map[string]any {
	result := map[string]any{}
	maps.Copy(result, base)
	for name := range before {
		if _, kept := after[name]; !kept {
			delete(result, name)
		}
	}
	for name, value := range after {
		if old, had := before[name]; had && reflect.DeepEqual(old, value) {
			continue
		}
		result[name] = value
		if inner, nested := value.(map[string]any); nested {
			innerBase, _ := base[name].(map[string]any)
			innerBefore, _ := before[name].(map[string]any)
			result[name] = carry(innerBase, innerBefore, inner)
		}
	}
	return result
}
