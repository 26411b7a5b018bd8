package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (c *checker) podSpec(p *field.Path, s *corev1.PodSpec, _ bool) {
	c.missing(len(s.Containers) == 0, p.Child("containers"))
}
