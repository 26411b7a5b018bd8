package command

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/golang-jwt/jwt/v5"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	utilrand "k8s.io/apimachinery/pkg/util/rand"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/token"
)

// Node is the one that the operator's pod is said to run on.
const Node = "node-a"

// Deployment is the one that the program stands in for. It is zero if the manifests have none.
func (p *Program) Deployment() kube.Key { return p.workload }

// Account is the service account of the program's pod.
func (p *Program) Account() types.NamespacedName {
	return types.NamespacedName{Namespace: p.pod.Namespace, Name: cmp.Or(p.pod.Spec.ServiceAccountName, "default")}
}

// NewPod returns the pod of one process, named as a Deployment's are. Its name is the same for
// the same identity, and another for any other.
func (p *Program) NewPod(release, identity string) *corev1.Pod {
	const longestPrefix, hashLength, suffixLength = 46, 10, 5
	pod := p.pod.DeepCopy()
	hash := nameFor(release, hashLength)
	pod.GenerateName = fmt.Sprintf("%.*s-%s-", longestPrefix, cmp.Or(p.workload.Name, pod.Name), hash)
	pod.Name = pod.GenerateName + nameFor(identity, suffixLength)
	pod.Labels = labels.Merge(pod.Labels, labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: hash})
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, kube.OperatorAnnotation, release)
	pod.Spec.ServiceAccountName = p.Account().Name
	c := &pod.Spec.Containers[0]
	c.Name, c.Image = cmp.Or(c.Name, "operator"), cmp.Or(c.Image, "operator")
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodRunning, PodIP: loopback, PodIPs: []corev1.PodIP{{IP: loopback}}, HostIP: loopback, HostIPs: []corev1.HostIP{{IP: loopback}},
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		ContainerStatuses: []corev1.ContainerStatus{{
			Name: c.Name, Image: c.Image, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}},
		}},
	}
	return pod
}

// nameFor returns a digest in the letters of generated names.
func nameFor(text string, length int) string {
	sum := sha256.Sum256([]byte(text))
	return utilrand.SafeEncodeString(hex.EncodeToString(sum[:]))[:length]
}

// In returns the program as it runs in a pod that NewPod has made.
func (p *Program) In(pod *corev1.Pod) *Program {
	placed := *p
	placed.pod = p.pod.DeepCopy()
	placed.pod.ObjectMeta = pod.ObjectMeta
	return &placed
}

// newToken is the process's credential. A token review takes it for its service account's.
func (p *Process) newToken() string {
	account := p.Account()
	holder := token.Holder{Namespace: account.Namespace, Account: token.Reference{Name: account.Name}}
	return token.Claims{Kubernetes: holder, RegisteredClaims: jwt.RegisteredClaims{ID: rand.Text()}}.Sign()
}
