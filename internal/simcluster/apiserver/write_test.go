package apiserver_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	appsapply "k8s.io/client-go/applyconfigurations/apps/v1"
	coreapply "k8s.io/client-go/applyconfigurations/core/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

func TestCreate(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		sent := newPod("a")
		sent.UID, sent.Status.Phase = "mine", corev1.PodRunning
		pod := must(c.pods.Create(c.ctx, sent, create))
		equal(t, "length of the UID", len(pod.UID), 36)
		equal(t, "phase", pod.Status.Phase, corev1.PodPending)
		equal(t, "default", pod.Spec.DNSPolicy, corev1.DNSClusterFirst)
		equal(t, "managers", managers(pod), []string{"tester Update "})
		equal(t, "read back", must(c.pods.Get(c.ctx, "a", get)), pod)
		equal(t, "request", c.writes[0].Request, kube.Request{Actor: "tester", Verb: kube.Create, Key: kube.KeyOf(c.writes[0].After)})

		refused(t, "same name", errOf(c.pods.Create(c.ctx, sent, create)), metav1.StatusReasonAlreadyExists)
		refused(t, "bad name", errOf(c.pods.Create(c.ctx, newPod("A"), create)), metav1.StatusReasonInvalid)
		refused(t, "no namespace", errOf(c.CoreV1().Pods("none").Create(c.ctx, sent, create)), metav1.StatusReasonNotFound)
		equal(t, "refusals observed", len(c.refusals), 3)
	})
}

func TestSeedDecidesIdentifiers(t *testing.T) {
	identify := func(seed uint64) string {
		c, pod := newCluster(t, apiserver.Options{Seed: seed}), newPod("")
		pod.GenerateName = strings.Repeat("x", 70)
		pod = must(c.pods.Create(c.ctx, pod, create))
		equal(t, "length of the name", len(pod.Name), 63)
		return pod.Name + string(pod.UID) + pod.Spec.Volumes[0].Name
	}
	equal(t, "same seed", identify(1), identify(1))
	if identify(1) == identify(2) {
		t.Error("two seeds gave the same identifiers")
	}
}

func TestUpdate(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		deployments := c.AppsV1().Deployments("default")
		first := must(deployments.Create(c.ctx, newDeployment("d"), create))
		time.Sleep(time.Minute)

		ignored := first.DeepCopy()
		ignored.Status.Replicas, ignored.Spec.Replicas = 7, nil
		equal(t, "after a no-op", must(deployments.Update(c.ctx, ignored, update)), first)
		equal(t, "writes", len(c.writes), 1)

		next := first.DeepCopy()
		next.Labels = map[string]string{"a": "b"}
		next = must(deployments.Update(c.ctx, next, update))
		equal(t, "generation after a label", next.Generation, 1)
		next.Spec.Paused = true
		next = must(deployments.Update(c.ctx, next, update))
		equal(t, "generation after a spec change", next.Generation, 2)

		next.Spec.Paused, next.Status.Replicas = false, 3
		next = must(deployments.UpdateStatus(c.ctx, next, update))
		equal(t, "spec after a status write", next.Spec.Paused, true)
		equal(t, "status", next.Status.Replicas, 3)

		refused(t, "stale version", errOf(deployments.Update(c.ctx, first, update)), metav1.StatusReasonConflict)
		next.UID = "another"
		refused(t, "other UID", errOf(deployments.Update(c.ctx, next, update)), metav1.StatusReasonConflict)
		refused(t, "missing", errOf(deployments.Update(c.ctx, newDeployment("none"), update)), metav1.StatusReasonNotFound)
		equal(t, "the first stored object", c.writes[0].After.GetLabels(), nil)
	})
}

func TestPatch(t *testing.T) {
	const sidecar = `{"spec":{"template":{"spec":{"containers":[{"name":"side","image":"s"}]}}}}`
	for _, tc := range []struct {
		name       string
		typ        types.PatchType
		patch      string
		containers int
		reason     metav1.StatusReason
	}{
		{"strategic merges by name", types.StrategicMergePatchType, sidecar, 2, ""},
		{"merge replaces lists", types.MergePatchType, sidecar, 1, ""},
		{"json", types.JSONPatchType, `[{"op":"add","path":"/spec/template/spec/containers/-","value":{"name":"side","image":"s"}}]`, 2, ""},
		{"failed test", types.JSONPatchType, `[{"op":"test","path":"/spec/replicas","value":9}]`, 0, metav1.StatusReasonInvalid},
		{"stale version", types.MergePatchType, `{"metadata":{"resourceVersion":"1"}}`, 0, metav1.StatusReasonConflict},
		{"rename", types.MergePatchType, `{"metadata":{"name":"e"}}`, 0, metav1.StatusReasonBadRequest},
		{"wrong type", types.MergePatchType, `{"spec":{"replicas":"many"}}`, 0, metav1.StatusReasonInvalid},
		{"not JSON", types.StrategicMergePatchType, `{`, 0, metav1.StatusReasonBadRequest},
		{"unknown patch type", "text/plain", `{}`, 0, metav1.StatusReasonUnsupportedMediaType},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c := newCluster(t, apiserver.Options{})
			deployments := c.AppsV1().Deployments("default")
			must(deployments.Create(c.ctx, newDeployment("d"), create))
			d, err := deployments.Patch(c.ctx, "d", tc.typ, []byte(tc.patch), patch)
			if tc.reason != "" {
				refused(t, "patch", err, tc.reason)
				return
			}
			containers := must(d, err).Spec.Template.Spec.Containers
			equal(t, "containers", len(containers), tc.containers)
			equal(t, "defaulted", containers[0].TerminationMessagePath, "/dev/termination-log")
		})
	}
}

func TestServerSideApplyAndScale(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		deployments, app := c.AppsV1().Deployments("default"), map[string]string{"app": "web"}
		intent := appsapply.Deployment("d", "default").WithLabels(app).WithSpec(appsapply.DeploymentSpec().
			WithReplicas(2).WithSelector(metaapply.LabelSelector().WithMatchLabels(app)).
			WithTemplate(coreapply.PodTemplateSpec().WithLabels(app).WithSpec(coreapply.PodSpec().
				WithContainers(coreapply.Container().WithName("main").WithImage("web:1")))))
		options := metav1.ApplyOptions{FieldManager: "operator"}
		first := must(deployments.Apply(c.ctx, intent, options))
		time.Sleep(time.Minute)
		equal(t, "applied again", must(deployments.Apply(c.ctx, intent, options)), first)

		scale := must(deployments.GetScale(c.ctx, "d", get))
		equal(t, "selector", scale.Status.Selector, "app=web")
		scale.Spec.Replicas = 5
		equal(t, "scaled", must(deployments.UpdateScale(c.ctx, "d", scale, update)).Spec.Replicas, 5)
		refused(t, "stale scale", errOf(deployments.UpdateScale(c.ctx, "d", scale, update)), metav1.StatusReasonConflict)
		equal(t, "managers", managers(must(deployments.Get(c.ctx, "d", get))), []string{"operator Apply ", "tester Update scale"})
		refused(t, "apply over the scaler", errOf(deployments.Apply(c.ctx, intent, options)), metav1.StatusReasonConflict)

		intent.Labels, options.Force = nil, true
		forced := must(deployments.Apply(c.ctx, intent, options))
		equal(t, "replicas", *forced.Spec.Replicas, 2)
		equal(t, "labels no longer applied", forced.Labels, nil)
		equal(t, "generation", forced.Generation, 3)
	})
}

func TestDryRunWritesNothing(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		all := []string{metav1.DryRunAll}
		equal(t, "defaults", must(c.pods.Create(c.ctx, newPod("a"), metav1.CreateOptions{DryRun: all})).Spec.ServiceAccountName, "default")
		must(c.pods.Create(c.ctx, newPod("a"), create))
		refused(t, "taken name", errOf(c.pods.Create(c.ctx, newPod("a"), metav1.CreateOptions{DryRun: all})), metav1.StatusReasonAlreadyExists)
		patched := must(c.pods.Patch(c.ctx, "a", types.MergePatchType, []byte(`{"metadata":{"labels":{"x":"y"}}}`), metav1.PatchOptions{DryRun: all}))
		equal(t, "label", patched.Labels["x"], "y")
		ok(c.pods.Delete(c.ctx, "a", metav1.DeleteOptions{DryRun: all}))
		equal(t, "writes", len(c.writes), 1)
	})
}

func TestFieldValidation(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		pods := c.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace("default")
		pod := parse(`{apiVersion: v1, kind: Pod, metadata: {generateName: a}, spec: {colour: red, containers: [{name: a, image: b}]}}`)
		refused(t, "strict", errOf(pods.Create(c.ctx, pod, metav1.CreateOptions{FieldValidation: "Strict"})), metav1.StatusReasonBadRequest)
		must(pods.Create(c.ctx, pod, metav1.CreateOptions{FieldValidation: "Ignore"}))
		equal(t, "warnings when ignoring", c.warnings, nil)
		must(pods.Create(c.ctx, pod, create))
		equal(t, "warnings", c.warnings, []string{`unknown field "spec.colour"`})
	})
}

func TestSizeLimits(t *testing.T) {
	for size, want := range map[int]string{
		1500 << 10: "",
		1600 << 10: "etcdserver: request is too large",
		2500 << 10: "trying to send message larger than max",
		3100 << 10: "Request entity too large: limit is 3145728",
	} {
		c, pod := newCluster(t, apiserver.Options{}), newPod("a")
		pod.Spec.Containers[0].Args = []string{strings.Repeat("x", size)}
		_, err := c.pods.Create(c.ctx, pod, create)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%d bytes: got %v, want %q", size, err, want)
		}
	}
	c, pod := newCluster(t, apiserver.Options{}), newPod("a")
	pod.Annotations = map[string]string{"a": strings.Repeat("x", 256<<10)}
	refused(t, "annotations", errOf(c.pods.Create(c.ctx, pod, create)), metav1.StatusReasonInvalid)
}

func TestEventsShowInBothGroups(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		must(c.EventsV1().Events("default").Create(c.ctx, &eventsv1.Event{
			ObjectMeta: named("e"), Note: "hello", Regarding: corev1.ObjectReference{Kind: "Pod", Namespace: "default", Name: "a"},
			EventTime: metav1.NowMicro(), ReportingController: "test", ReportingInstance: "1", Action: "Greet", Reason: "Met", Type: "Normal",
		}, create))
		event := must(c.CoreV1().Events("default").Patch(c.ctx, "e", types.MergePatchType, []byte(`{"count":2}`), patch))
		equal(t, "message", event.Message, "hello")
		equal(t, "count", must(c.EventsV1().Events("default").List(c.ctx, list)).Items[0].DeprecatedCount, 2)
	})
}

func TestServicesShareNoAddress(t *testing.T) {
	c := newCluster(t, apiserver.Options{})
	add := func(spec corev1.ServiceSpec, nodePort int32) (*corev1.Service, error) {
		spec.Type, spec.Ports = corev1.ServiceTypeNodePort, []corev1.ServicePort{{Port: 80, NodePort: nodePort}}
		return c.CoreV1().Services("default").Create(c.ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{GenerateName: "s"}, Spec: spec}, create)
	}
	// With this many, addresses and ports drawn at random would collide.
	const services = 800
	var last corev1.ServiceSpec
	addresses, ports := map[string]bool{}, map[int32]bool{}
	for range services {
		last = must(add(corev1.ServiceSpec{}, 0)).Spec
		addresses[last.ClusterIP], ports[last.Ports[0].NodePort] = true, true
	}
	equal(t, "addresses", len(addresses), services)
	equal(t, "ports", len(ports), services)
	refused(t, "taken address", errOf(add(corev1.ServiceSpec{ClusterIP: last.ClusterIP}, 0)), metav1.StatusReasonInvalid)
	refused(t, "taken port", errOf(add(corev1.ServiceSpec{}, last.Ports[0].NodePort)), metav1.StatusReasonInvalid)
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		apiserver.New(apiserver.Options{})
	}
}

// BenchmarkPodStatus is the most frequent write of a run: the kubelet's.
func BenchmarkPodStatus(b *testing.B) {
	c := newCluster(b, apiserver.Options{})
	pod := c.run("a", corev1.ConditionTrue)
	b.ReportAllocs()
	for b.Loop() {
		pod = pod.DeepCopy()
		pod.Status.Message = pod.ResourceVersion
		pod = must(c.server.UpdateStatus(c.ctx, pod)).(*corev1.Pod)
		c.writes = c.writes[:0]
	}
}

// BenchmarkPodLifecycle creates, updates, reads and deletes one pod among others.
// It counts the client's share of each request too.
func BenchmarkPodLifecycle(b *testing.B) {
	for _, others := range []int{0, 5000} {
		b.Run(fmt.Sprintf("among %d", others), func(b *testing.B) {
			c := newCluster(b, apiserver.Options{})
			for i := range others {
				c.createPods(fmt.Sprint("other-", i))
			}
			b.ReportAllocs()
			for b.Loop() {
				pod := must(c.pods.Create(c.ctx, newPod("a"), create))
				pod.Labels["revision"] = "2"
				must(c.pods.Update(c.ctx, pod, update))
				must(c.pods.Get(c.ctx, "a", get))
				ok(c.pods.Delete(c.ctx, "a", remove))
				c.writes = c.writes[:0]
			}
		})
	}
}
