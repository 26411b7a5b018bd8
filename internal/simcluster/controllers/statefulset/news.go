package statefulset

import (
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// news has, for each set with a roster, the names of the pods to look at again. It
// is safe for concurrent use.
type news struct {
	mu   sync.Mutex
	pods map[kube.Key]sets.Set[string]
}

func (n *news) observe(w kube.Write) {
	switch o := w.Object().(type) {
	case *corev1.Pod:
		n.addMember(o.Namespace, o.Name)
	case *corev1.PersistentVolumeClaim:
		// A claim's name ends in its pod's.
		for rest, more := o.Name, true; more; _, rest, more = strings.Cut(rest, "-") {
			n.addMember(o.Namespace, rest)
		}
	}
	// A pod of any name may be given to a set, which must then release it.
	if pod, ok := w.After.(*corev1.Pod); ok {
		if ref := metav1.GetControllerOfNoCopy(pod); typed.StatefulSets.Names(ref) {
			n.add(typed.StatefulSets.Key(pod.Namespace, ref.Name), pod.Name)
		}
	}
}

func (n *news) addMember(namespace, pod string) {
	if i := strings.LastIndex(pod, "-"); i > 0 {
		n.add(typed.StatefulSets.Key(namespace, pod[:i]), pod)
	}
}

func (n *news) add(set kube.Key, pod string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if names := n.pods[set]; names != nil {
		names.Insert(pod)
	}
}

// take returns a set's news, and collects them from now on.
func (n *news) take(set kube.Key) sets.Set[string] {
	n.mu.Lock()
	defer n.mu.Unlock()
	names := sets.New[string]().Union(n.pods[set])
	n.pods[set] = sets.New[string]()
	return names
}

func (n *news) forget(set kube.Key) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.pods, set)
}
