package effective

import (
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func TestAnAmountIsTheSameHoweverItIsSpelled(t *testing.T) {
	limited := func(amount string) *Pod {
		limits := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(amount)}
		return Of(&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{Limits: limits}}}}}, nil)
	}
	for pair, same := range map[[2]string]bool{
		{"1Gi", "1073741824"}: true, {"2G", "1953125Ki"}: true, {"1e3", "1k"}: true, {"1.5", "1500m"}: true, {"1Gi", "1G"}: false,
	} {
		if a, b := limited(pair[0]).Fields, limited(pair[1]).Fields; maps.Equal(a, b) != same {
			t.Errorf("%s and %s gave %v and %v", pair[0], pair[1], a, b)
		}
	}
}
