//nolint:staticcheck // Endpoints is deprecated, but every supported version writes it.
package endpoints

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Kind is what New's controller writes.
var Kind = typed.Kind[*corev1.Endpoints]{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Endpoints")}

// New returns the controller of Endpoints, which must observe every write.
func New(c kube.Client, version func() kinds.Version) *Controller {
	return newController(c, &single{c, version, map[kube.Key]bool{}})
}

// single is the form of one Endpoints object for each Service.
type single struct {
	client  kube.Client
	version func() kinds.Version
	// published tells the objects to withdraw from those that a client wrote.
	published map[kube.Key]bool
}

func (*single) serviceOf(o kube.Object) string {
	if _, ok := o.(*corev1.Endpoints); ok {
		return o.GetName()
	}
	return ""
}

func (f *single) publish(ctx context.Context, service *corev1.Service, pods []*corev1.Pod) (err error) {
	f.published[kube.KeyOf(service)] = true
	labels, subsets := inheritedLabels(service), subsetsOf(service, pods)
	if f.version().Behaviour().EndpointsLabelled {
		labels["endpoints.kubernetes.io/managed-by"] = "endpoint-controller"
	}
	switch stored := Kind.Get(f.client, service.Namespace, service.Name); {
	case stored == nil:
		_, err = f.client.Create(ctx, &corev1.Endpoints{
			ObjectMeta: metav1.ObjectMeta{Namespace: service.Namespace, Name: service.Name, Labels: labels}, Subsets: subsets,
		})
	case !maps.Equal(stored.Labels, labels) || !equality.Semantic.DeepEqual(stored.Subsets, subsets):
		_, err = typed.Update(ctx, f.client, stored, func(e *corev1.Endpoints) { e.Labels, e.Subsets = labels, subsets })
	}
	return err
}

func (f *single) withdraw(ctx context.Context, service kube.Key) error {
	if stored := Kind.Get(f.client, service.Namespace, service.Name); stored != nil && f.published[service] {
		if err := typed.Delete(ctx, f.client, stored, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	delete(f.published, service)
	return nil
}

// subsetsOf puts together the ports that have the same pods behind them.
func subsetsOf(service *corev1.Service, pods []*corev1.Pod) (subsets []corev1.EndpointSubset) {
	var byPort []corev1.EndpointSubset
	add := func(ports []corev1.EndpointPort, pod *corev1.Pod) {
		i := slices.IndexFunc(byPort, func(s corev1.EndpointSubset) bool { return equality.Semantic.DeepEqual(s.Ports, ports) })
		if i < 0 {
			i, byPort = len(byPort), append(byPort, corev1.EndpointSubset{Ports: ports})
		}
		list := &byPort[i].Addresses
		if !service.Spec.PublishNotReadyAddresses && !podstatus.Ready(pod) {
			list = &byPort[i].NotReadyAddresses
		}
		*list = append(*list, addressOf(service, pod))
	}
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Status.PodIP, b.Status.PodIP) })
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil && !service.Spec.PublishNotReadyAddresses {
			continue
		}
		if len(service.Spec.Ports) == 0 {
			add(nil, pod)
		}
		for _, port := range portsOf(service, pod) {
			add([]corev1.EndpointPort{port}, pod)
		}
	}
	for _, s := range byPort {
		i := slices.IndexFunc(subsets, func(other corev1.EndpointSubset) bool {
			other.Ports = s.Ports
			return equality.Semantic.DeepEqual(other, s)
		})
		if i < 0 {
			subsets = append(subsets, s)
		} else {
			subsets[i].Ports = append(subsets[i].Ports, s.Ports...)
		}
	}
	return subsets
}
