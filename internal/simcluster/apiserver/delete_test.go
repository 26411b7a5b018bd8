package apiserver_test

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

func (c *cluster) bind(name string) error {
	return c.pods.Bind(c.ctx, &corev1.Binding{ObjectMeta: named(name), Target: corev1.ObjectReference{Name: "node-a"}}, create)
}

// run creates a pod and makes it run on a node.
func (c *cluster) run(name string, ready corev1.ConditionStatus) *corev1.Pod {
	must(c.pods.Create(c.ctx, newPod(name), create))
	ok(c.bind(name))
	pod := must(c.pods.Get(c.ctx, name, get))
	pod.Status.Phase, pod.Status.Conditions = corev1.PodRunning, []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}
	return must(c.pods.UpdateStatus(c.ctx, pod, update))
}

func TestGracefulDelete(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		c.run("a", corev1.ConditionTrue)
		start := time.Now()
		deadline := func(options metav1.DeleteOptions) time.Duration {
			ok(c.pods.Delete(c.ctx, "a", options))
			return must(c.pods.Get(c.ctx, "a", get)).DeletionTimestamp.Sub(start)
		}
		equal(t, "by the spec", deadline(remove), 30*time.Second)
		time.Sleep(5 * time.Second)
		equal(t, "asked for longer", deadline(*metav1.NewDeleteOptions(60)), 30*time.Second)
		equal(t, "asked for shorter", deadline(*metav1.NewDeleteOptions(10)), 10*time.Second)
		refused(t, "other UID", c.pods.Delete(c.ctx, "a", *metav1.NewPreconditionDeleteOptions("other")), metav1.StatusReasonConflict)
		refused(t, "old version", c.pods.Delete(c.ctx, "a", *metav1.NewRVDeletionPrecondition("1")), metav1.StatusReasonConflict)
		ok(c.pods.Delete(c.ctx, "a", *metav1.NewDeleteOptions(0)))
		refused(t, "forced", errOf(c.pods.Get(c.ctx, "a", get)), metav1.StatusReasonNotFound)

		must(c.pods.Create(c.ctx, newPod("unbound"), create))
		ok(c.pods.Delete(c.ctx, "unbound", remove))
		refused(t, "unbound", errOf(c.pods.Get(c.ctx, "unbound", get)), metav1.StatusReasonNotFound)
	})
}

func TestFinalizerHoldsAnObject(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		deployments, d := c.AppsV1().Deployments("default"), newDeployment("d")
		d.Finalizers = []string{"example.com/hold"}
		must(deployments.Create(c.ctx, d, create))
		ok(deployments.Delete(c.ctx, "d", remove))
		time.Sleep(time.Minute)
		ok(deployments.Delete(c.ctx, "d", remove))
		equal(t, "writes", len(c.writes), 2)
		equal(t, "generation", must(deployments.Get(c.ctx, "d", get)).Generation, 2)

		setFinalizers := func(list string) error {
			return errOf(deployments.Patch(c.ctx, "d", types.MergePatchType, []byte(`{"metadata":{"finalizers":`+list+`}}`), patch))
		}
		refused(t, "another finalizer", setFinalizers(`["example.com/late"]`), metav1.StatusReasonInvalid)
		ok(setFinalizers(`null`))
		refused(t, "released", errOf(deployments.Get(c.ctx, "d", get)), metav1.StatusReasonNotFound)
	})
}

func TestPropagationLeavesAFinalizer(t *testing.T) {
	for policy, want := range map[metav1.DeletionPropagation][]string{
		metav1.DeletePropagationOrphan:     {"orphan"},
		metav1.DeletePropagationForeground: {"foregroundDeletion"},
		metav1.DeletePropagationBackground: nil,
		"":                                 {"orphan"}, // a Job's default
	} {
		c, options := newCluster(t, apiserver.Options{}), remove
		job := &batchv1.Job{ObjectMeta: named("j"), Spec: batchv1.JobSpec{Template: newDeployment("").Spec.Template}}
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		must(c.BatchV1().Jobs("default").Create(c.ctx, job, create))
		if policy != "" {
			options.PropagationPolicy = &policy
		}
		ok(c.BatchV1().Jobs("default").Delete(c.ctx, "j", options))
		last := c.writes[len(c.writes)-1]
		equal(t, "finalizers under "+string(policy), last.Object().GetFinalizers(), want)
		equal(t, "gone under "+string(policy), last.After == nil, want == nil)
	}
}

func TestDeleteCollection(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		c.createPods("a", "b", "c")
		ok(c.pods.DeleteCollection(c.ctx, remove, metav1.ListOptions{FieldSelector: "metadata.name!=b"}))
		equal(t, "left", names(must(c.pods.List(c.ctx, list))), []string{"b"})
	})
}

func TestNamespaceLifecycle(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		namespaces := c.CoreV1().Namespaces()
		refused(t, "deleting default", namespaces.Delete(c.ctx, "default", remove), metav1.StatusReasonForbidden)
		must(namespaces.Create(c.ctx, &corev1.Namespace{ObjectMeta: named("n")}, create))
		ok(namespaces.Delete(c.ctx, "n", remove))
		equal(t, "phase", must(namespaces.Get(c.ctx, "n", get)).Status.Phase, corev1.NamespaceTerminating)
		refused(t, "new content", errOf(c.AppsV1().Deployments("n").Create(c.ctx, newDeployment("d"), create)), metav1.StatusReasonForbidden)
		ok(c.server.Finalize(c.ctx, "n"))
		refused(t, "finalized", errOf(namespaces.Get(c.ctx, "n", get)), metav1.StatusReasonNotFound)
	})
}

func TestBinding(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		gated := newPod("gated")
		gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "wait"}}
		must(c.pods.Create(c.ctx, gated, create))
		refused(t, "gated", c.bind("gated"), metav1.StatusReasonConflict)

		c.createPods("a")
		ok(c.bind("a"))
		pod := must(c.pods.Get(c.ctx, "a", get))
		equal(t, "node", pod.Spec.NodeName, "node-a")
		equal(t, "condition", pod.Status.Conditions[0].Type, corev1.PodScheduled)
		refused(t, "twice", c.bind("a"), metav1.StatusReasonConflict)
	})
}

func TestEviction(t *testing.T) {
	type status = policyv1.PodDisruptionBudgetStatus
	for _, tc := range []struct {
		name    string
		ready   corev1.ConditionStatus
		status  status
		evicted bool
		left    int32
	}{
		{"within budget", corev1.ConditionTrue, status{ObservedGeneration: 1, DisruptionsAllowed: 2}, true, 1},
		{"budget spent", corev1.ConditionTrue, status{ObservedGeneration: 1, CurrentHealthy: 1, DesiredHealthy: 1}, false, 0},
		{"budget stale", corev1.ConditionTrue, status{DisruptionsAllowed: 2}, false, 2},
		{"unready, others healthy", corev1.ConditionFalse, status{ObservedGeneration: 1, CurrentHealthy: 1, DesiredHealthy: 1}, true, 0},
		{"unready, too few healthy", corev1.ConditionFalse, status{ObservedGeneration: 1, DesiredHealthy: 1}, false, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c := newCluster(t, apiserver.Options{})
			pod, budgets := c.run("a", tc.ready), c.PolicyV1().PodDisruptionBudgets("default")
			budget := must(budgets.Create(c.ctx, &policyv1.PodDisruptionBudget{ObjectMeta: named("b"), Spec: policyv1.PodDisruptionBudgetSpec{
				MinAvailable: new(intstr.FromInt(1)), Selector: metav1.SetAsLabelSelector(pod.Labels),
			}}, create))
			budget.Status = tc.status
			must(budgets.UpdateStatus(c.ctx, budget, update))

			err := c.CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name("a").SubResource("eviction").
				Body(&policyv1.Eviction{ObjectMeta: named("a")}).MaxRetries(0).Do(c.ctx).Error()
			if tc.evicted {
				ok(err)
				equal(t, "last write", c.writes[len(c.writes)-1].Request, kube.Request{
					Actor: "tester", Verb: kube.Delete, Subresource: "eviction", Key: kube.KeyOf(c.writes[0].After),
				})
			} else {
				refused(t, "eviction", err, metav1.StatusReasonTooManyRequests)
			}
			equal(t, "terminating", must(c.pods.Get(c.ctx, "a", get)).DeletionTimestamp != nil, tc.evicted)
			equal(t, "disruptions left", must(budgets.Get(c.ctx, "b", get)).Status.DisruptionsAllowed, tc.left)
		})
	}
}
