package twin

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// Unfinished says how a custom object's status shows that its operator is not done with it. It goes
// by Kubernetes' two conventions: a condition called Ready, or else status.observedGeneration. It
// is empty if the operator is done, or follows neither.
func Unfinished(line *timeline.Timeline, key kube.Key, at int) string {
	o, ok := line.Object(key, at).(*unstructured.Unstructured)
	if !ok {
		return ""
	}
	for _, condition := range tree.As[tree.List](o.Object, "status", "conditions") {
		if tree.As[string](condition, "type") != "Ready" {
			continue
		}
		if status := tree.As[string](condition, "status"); status != string(metav1.ConditionTrue) {
			return fmt.Sprintf("its condition Ready is %s", status)
		}
		return ""
	}
	definition := line.Definition(o, at)
	if definition == nil || definition.Schema == nil || definition.Schema.OpenAPIV3Schema == nil {
		return ""
	}
	const observed = "observedGeneration"
	reports := definition.Schema.OpenAPIV3Schema.Properties["status"].Properties[observed].Type == "integer"
	if reports && tree.As[int64](o.Object, "status", observed) < o.GetGeneration() {
		return "its status.observedGeneration is behind"
	}
	return ""
}
