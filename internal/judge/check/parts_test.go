package check

import (
	"cmp"
	"crypto/rand"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
)

// These give a story's App the parts that a database has: claims, a password, a Service, roles.

func claimNamed(name string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: historytest.Meta(name)}
}

// keepsData gives each database pod a claim, unless spec.ephemeral is set. The claim's name has
// spec.diskName and spec.flavour in it.
func keepsData(spec tree.Map, pod *corev1.Pod) {
	if strings.HasPrefix(pod.Name, "db") && spec["ephemeral"] == nil {
		name := cmp.Or(tree.As[string](spec, "diskName"), tree.As[string](spec, "flavour"), "data") + "-" + pod.Name
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
		pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}}
	}
}

// putClaim writes one of spec.size and spec.class.
func (s *story) putClaim(name string) {
	claim := claimNamed(name)
	claim.Spec.StorageClassName = new(cmp.Or(tree.As[string](s.spec(), "class"), "standard"))
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(cmp.Or(tree.As[string](s.spec(), "size"), "1Gi"))}
	claim.Status.Phase = corev1.ClaimBound
	s.Put(s.Operator(), claim)
}

func (s *story) installWithData(expandable bool) {
	s.shape = keepsData
	s.Put(historytest.Kubernetes, &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "standard"}, AllowVolumeExpansion: &expandable})
	s.install()
}

// wipe has the operator delete a pod and its claim.
func (s *story) wipe(pod string) {
	s.drop(pod)
	s.Delete(s.Operator(), claimNamed("data-"+pod))
}

func (s *story) owned(name string) metav1.ObjectMeta {
	return historytest.Meta(name, historytest.Get(s.Builder, s.app))
}

func (s *story) putPassword(value string) {
	s.Put(s.Operator(), &corev1.Secret{ObjectMeta: s.owned("password"), Data: map[string][]byte{"password": []byte(value)}})
}

// installWithPassword has the database read a generated password as it starts.
func (s *story) installWithPassword() {
	s.shape = func(_ tree.Map, pod *corev1.Pod) {
		if strings.HasPrefix(pod.Name, "db") {
			source := &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "password"}}
			pod.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: source}}
		}
	}
	s.besides = func(s *story) { s.putPassword(rand.Text()) }
	s.install()
}

// rollDatabase replaces its pods, one at a time.
func (s *story) rollDatabase() {
	for _, name := range []string{"db-2", "db-1", "db-0"} {
		s.replace(name)
	}
}

// hasRoles makes db-0 the primary and the others replicas. spec.podLabels overrides a role.
func hasRoles(spec tree.Map, pod *corev1.Pod) {
	if strings.HasPrefix(pod.Name, "db") {
		pod.Labels = map[string]string{"role": cmp.Or(tree.As[string](spec, "podLabels"), either(pod.Name == "db-0", "replica", "primary"))}
	}
}

func (s *story) service(role, address string) *corev1.Service {
	return &corev1.Service{ObjectMeta: s.owned("reads"), Spec: corev1.ServiceSpec{Selector: map[string]string{"role": role}, ClusterIP: address}}
}

// installWithService adds one for the replicas, which selects nothing during spec.maintenance.
func (s *story) installWithService() {
	s.shape = hasRoles
	s.besides = func(s *story) {
		s.Put(s.Operator(), s.service(either(s.spec()["maintenance"] != nil, "replica", "none"), "10.0.0.1"))
	}
	s.install()
}

// gated gives each pod a readiness gate, which is open.
func gated(_ tree.Map, pod *corev1.Pod) {
	pod.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/serving"}}
	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: "example.com/serving", Status: corev1.ConditionTrue})
}

func (s *story) setGate(name string, status corev1.ConditionStatus) {
	pod := historytest.Get(s.Builder, podNamed(name))
	pod.Status.Conditions[1].Status = status
	s.PutStatus(s.Operator(), pod)
}

// blackOut has the operator delete all of the database's pods, and then make them again.
func (s *story) blackOut() {
	names := []string{"db-0", "db-1", "db-2"}
	for _, name := range names {
		s.drop(name)
	}
	for _, name := range names {
		s.add(name)
	}
	s.Rest()
}

// askToRestart has the user do to a workload what kubectl rollout restart does.
func (s *story) askToRestart(name string) {
	s.Step("restart StatefulSet/" + name)
	set := s.workload(name)
	set.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "noon"}
	s.Record(history.RestartRequest{Key: kube.KeyOf(s.Put(history.User, set))})
}

// writePassword has the user write to the operator's Secret.
func (s *story) writePassword(change func(*corev1.Secret)) {
	s.Step("patch Secret/password")
	secret := historytest.Get(s.Builder, &corev1.Secret{ObjectMeta: s.owned("password")})
	change(secret)
	s.Put(history.User, secret)
}
