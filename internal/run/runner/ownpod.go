package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Operators look up their own pod: to learn their image, to find their Deployment, or to own
// the lock that makes them leader. So each process of a command has one.

// ownPodActor writes those pods. They are in no history, but what goes with them is.
const ownPodActor = "operator's deployment"

// place gives a process its pod, and returns the program as it runs there.
func (s *supervisor) place(p *process) *command.Program {
	program := s.withPodFolder(s.release.command)
	pod := program.NewPod(s.release.Name, fmt.Sprint(s.seed, p.actor))
	above, _ := s.env.record.Get(program.Deployment()).(*appsv1.Deployment)
	stored, err := s.cluster.AddOwnPod(kube.WithActor(s.ctx, ownPodActor), pod, above)
	if err != nil {
		s.env.record.Record(history.Remark{Text: "the operator's own pod could not be stored: " + err.Error()})
		return program.In(pod)
	}
	p.pod = typed.Pods.Key(pod.Namespace, pod.Name)
	return program.In(stored)
}

// AddOwnPod goes past admission, whose webhooks the pod's own process may be needed for.
func (m *simulated) AddOwnPod(ctx context.Context, pod *corev1.Pod, above *appsv1.Deployment) (*corev1.Pod, error) {
	pod.Spec.NodeName = command.Node
	if above != nil {
		set, err := m.ownReplicaSet(ctx, pod, above)
		if err != nil {
			return nil, err
		}
		pod.OwnerReferences = controlledBy(set)
	}
	stored, err := m.restore(ctx, pod, corev1.SchemeGroupVersion.WithKind("Pod"))
	pod, _ = stored.(*corev1.Pod)
	return pod, err
}

func (m *simulated) ownReplicaSet(ctx context.Context, pod *corev1.Pod, above *appsv1.Deployment) (kube.Object, error) {
	name := strings.TrimSuffix(pod.GenerateName, "-")
	if set := m.API.Get(typed.ReplicaSets.Key(pod.Namespace, name)); set != nil {
		return set, nil
	}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: above.Spec.Template.Spec}
	return m.restore(ctx, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: name, Labels: pod.Labels, Annotations: pod.Annotations, OwnerReferences: controlledBy(above)},
		Spec:       appsv1.ReplicaSetSpec{Selector: metav1.SetAsLabelSelector(pod.Labels), Template: template},
		Status:     appsv1.ReplicaSetStatus{Replicas: 1, ReadyReplicas: 1, AvailableReplicas: 1},
	}, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
}

func controlledBy(owner kube.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GetObjectKind().GroupVersionKind())}
}

// restore stores a new object as it is, status and all.
func (m *simulated) restore(ctx context.Context, o kube.Object, kind schema.GroupVersionKind) (kube.Object, error) {
	o.GetObjectKind().SetGroupVersionKind(kind)
	o.SetUID(types.UID(uuid.NewSHA1(uuid.Nil, []byte(o.GetName())).String()))
	o.SetCreationTimestamp(metav1.Now())
	err := m.API.Restore(ctx, &unstructured.Unstructured{Object: fieldpath.Content(o)})
	return m.API.Get(kube.KeyOf(o)), err
}

func (m *simulated) RemoveOwnPod(ctx context.Context, key kube.Key) { m.API.Discard(ctx, key) }

// AddOwnPod puts the pod right below the Deployment, since a real ReplicaSet would replace it.
// No scheduler takes it, so it never runs.
func (c realCluster) AddOwnPod(ctx context.Context, pod *corev1.Pod, above *appsv1.Deployment) (*corev1.Pod, error) {
	pod.Spec.SchedulerName = "none"
	if above != nil {
		pod.OwnerReferences = controlledBy(above)
	}
	created, err := c.Target().Create(ctx, pod.DeepCopy())
	if err != nil {
		return nil, err
	}
	stored := created.(*corev1.Pod)
	pod.Status.QOSClass = stored.Status.QOSClass
	stored.Status = pod.Status
	_, err = c.Target().UpdateStatus(ctx, stored)
	return stored, err
}

func (c realCluster) RemoveOwnPod(ctx context.Context, key kube.Key) {
	// If that fails, it goes with the run's namespaces.
	_ = c.Target().Delete(ctx, key, *metav1.NewDeleteOptions(0))
}
