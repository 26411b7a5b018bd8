package rbac

import (
	"bytes"
	"cmp"
	_ "embed"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// defaultPolicy has the roles and bindings that kube-apiserver 1.34 makes for itself, one on
// each line, less those of Kubernetes' own components. The conformance suite compares them.
//
//go:embed defaults.jsonl
var defaultPolicy []byte

// defaults are not stored, since every run would pay for writing them.
var defaults = sync.OnceValue(func() map[schema.GroupKind]Objects {
	byKind := map[schema.GroupKind]Objects{}
	for line := range bytes.Lines(defaultPolicy) {
		o, kind, err := scheme.Codecs.UniversalDeserializer().Decode(line, nil, nil)
		utilruntime.Must(err)
		byKind[kind.GroupKind()] = append(byKind[kind.GroupKind()], o.(kube.Object))
	}
	return byKind
})

// Objects is a Store of a few objects.
type Objects []kube.Object

// List returns those of a kind. One that has no namespace is taken to be in the default one.
func (all Objects) List(kind schema.GroupKind, namespace string) (found []kube.Object) {
	for _, o := range all {
		inNamespace := namespace == "" || namespace == cmp.Or(o.GetNamespace(), metav1.NamespaceDefault)
		if inNamespace && kube.KeyOf(o).GroupKind == kind {
			found = append(found, o)
		}
	}
	return found
}
