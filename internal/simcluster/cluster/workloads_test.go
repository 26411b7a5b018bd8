package cluster

import (
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

func (w *world) editDeployment(change func(*appsv1.DeploymentSpec)) {
	edit(w, typed.Deployments, "web", func(d *appsv1.Deployment) { change(&d.Spec) })
	w.settle()
}

func (w *world) rollDeployment(image string) {
	w.editDeployment(func(s *appsv1.DeploymentSpec) { s.Template.Spec.Containers[0].Image = image })
}

// replicaSets gives each one's image, revision and size.
func (w *world) replicaSets() []string {
	var out []string
	for _, rs := range typed.ReplicaSets.List(w.API, ns) {
		out = append(out, fmt.Sprintf("%s#%s=%d", rs.Spec.Template.Spec.Containers[0].Image, rs.Annotations["deployment.kubernetes.io/revision"], *rs.Spec.Replicas))
	}
	slices.Sort(out)
	return out
}

func (w *world) progress() string {
	conditions := get(w, typed.Deployments, "web").Status.Conditions
	return conditions[slices.IndexFunc(conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == appsv1.DeploymentProgressing })].Reason
}

func TestRolloutOrder(t *testing.T) {
	for _, test := range []struct{ kind, spec, want string }{
		{"Deployment", "replicas: 2", "+v2 !v2 -v1 +v2 !v2 -v1"},
		{"Deployment", "replicas: 2, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", "-v1 +v2 !v2 -v1 +v2 !v2"},
		{"Deployment", "replicas: 2, strategy: {type: Recreate}", "-v1 -v1 +v2 +v2 !v2 !v2"},
		{"DaemonSet", "", "-v1 +v2 !v2 -v1 +v2 !v2 -v1 +v2 !v2"},
		{"DaemonSet", "updateStrategy: {rollingUpdate: {maxUnavailable: 50%}}", "-v1 -v1 +v2 +v2 !v2 !v2 -v1 +v2 !v2"},
		{"DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", "+v2 !v2 -v1 +v2 !v2 -v1 +v2 !v2 -v1"},
		{"DaemonSet", "updateStrategy: {type: OnDelete}", ""},
	} {
		t.Run(test.kind+" "+test.spec, func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				w.create("%s", workload(test.kind, test.spec))
				w.settle()
				w.events(image)
				if test.kind == "Deployment" {
					w.rollDeployment("v2")
				} else {
					edit(w, typed.DaemonSets, "web", func(ds *appsv1.DaemonSet) { ds.Spec.Template.Spec.Containers[0].Image = "v2" })
					w.settle()
				}
				w.equal("events", w.events(image), test.want)
			})
		})
	}
}

func TestDeploymentHistoryAndPause(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.create("%s", workload("Deployment", "revisionHistoryLimit: 1"))
		w.settle()
		for _, image := range []string{"v2", "v3", "v2"} {
			w.rollDeployment(image)
		}
		w.equal("after a rollback", w.replicaSets(), "[v2#4=1 v3#3=0]")
		w.equal("revision", get(w, typed.Deployments, "web").Annotations, "map[deployment.kubernetes.io/revision:4]")

		w.editDeployment(func(s *appsv1.DeploymentSpec) { s.Paused, *s.Replicas = true, 2 })
		w.rollDeployment("v4")
		w.equal("paused", w.pods(image), "[v2 v2]")
		w.equal("progress", w.progress(), "DeploymentPaused")
		w.editDeployment(func(s *appsv1.DeploymentSpec) { s.Paused = false })
		w.equal("resumed", w.replicaSets(), "[v2#4=0 v4#5=2]")
		w.equal("progress", w.progress(), "NewReplicaSetAvailable")
	})
}

// The figures are those of "Proportional scaling" in the Kubernetes documentation.
func TestAStuckDeploymentScalesInProportion(t *testing.T) {
	simulate(t, Options{BadImages: []string{"bad"}}, func(w *world) {
		w.create("%s", workload("Deployment", "replicas: 10, strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 2}}"))
		w.settle()
		w.rollDeployment("bad")
		w.equal("stuck", w.replicaSets(), "[bad#2=5 v1#1=8]")
		w.equal("progress", w.progress(), "ProgressDeadlineExceeded")
		w.editDeployment(func(s *appsv1.DeploymentSpec) { *s.Replicas = 15 })
		w.equal("scaled", w.replicaSets(), "[bad#2=7 v1#1=11]")
	})
}

func TestRefusedPodsAreReportedAndRetried(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.create("%s", workload("Deployment", ""))
		edit(w, typed.Deployments, "web", func(d *appsv1.Deployment) { d.Spec.Template.Spec.ServiceAccountName = "late" })
		w.advance(time.Minute)
		conditions := get(w, typed.Deployments, "web").Status.Conditions
		w.equal("reason", conditions[len(conditions)-1].Reason, "FailedCreate")
		if n := len(w.refusals); n < 10 || n > 20 {
			w.Errorf("%d attempts in a minute, want a doubling back-off from 5ms", n)
		}
		w.refusals = nil
		w.create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: late}}`)
		w.settle()
		w.equal("pods", w.pods(image), "[v1]")
	})
}

func TestDaemonSetFollowsNodes(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.create("%s", workload("DaemonSet", ""))
		w.settle()
		w.events(node)
		edit(w, typed.Nodes, "node-a", func(n *corev1.Node) { n.Spec.Taints = []corev1.Taint{{Key: "k", Effect: "NoSchedule"}} })
		edit(w, typed.Nodes, "node-b", func(n *corev1.Node) { n.Spec.Taints = []corev1.Taint{{Key: "k", Effect: "NoExecute"}} })
		w.create(`{apiVersion: v1, kind: Node, metadata: {name: node-d}, spec: {unschedulable: true}}`)
		w.settle()
		w.equal("events", w.events(node), "-node-b + !node-d")
		s := get(w, typed.DaemonSets, "web").Status
		w.equal("desired, available, misscheduled", fmt.Sprint(s.DesiredNumberScheduled, s.NumberAvailable, s.NumberMisscheduled), "2 2 1")
	})
}

func TestJobs(t *testing.T) {
	crash := func(w *world) { w.must(w.CrashContainer(typed.Pods.Key(ns, w.pods(name)[0]))) }
	suspend := func(w *world) { edit(w, typed.Jobs, "j", func(j *batchv1.Job) { j.Spec.Suspend = new(true) }) }
	for _, test := range []struct {
		name, spec     string
		act            func(*world)
		events, status string
	}{
		{"in turns", "completions: 3, parallelism: 2", nil, "+ + ! ! + !", "3 0 [SuccessCriteriaMet Complete]"},
		{"indexed", "completions: 2, completionMode: Indexed", nil, "+j-0 !j-0 +j-1 !j-1", "2 0 [SuccessCriteriaMet Complete]"},
		{"retried", "", crash, "+ ! + !", "1 1 [SuccessCriteriaMet Complete]"},
		{"out of retries", "backoffLimit: 0", crash, "+ !", "0 1 [FailureTarget Failed]"},
		{"too slow", "activeDeadlineSeconds: 3", nil, "+ ! -", "0 1 [FailureTarget Failed]"},
		{"suspended", "", suspend, "+ ! -", "0 0 [Suspended]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				w.createJob(test.spec)
				if w.advance(2 * time.Second); test.act != nil {
					test.act(w)
				}
				w.settle()
				w.equal("events", w.events(func(p *corev1.Pod) string { return p.Spec.Hostname }), test.events)
				s := get(w, typed.Jobs, "j").Status
				var conditions []batchv1.JobConditionType
				for _, c := range s.Conditions {
					conditions = append(conditions, c.Type)
				}
				w.equal("succeeded, failed, conditions", fmt.Sprint(s.Succeeded, s.Failed, conditions), test.status)
			})
		})
	}
}

func TestAJobLeavesNoPodsBehind(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.createJob("")
		w.advance(time.Second)
		remove(w, typed.Jobs, "j", metav1.DeletePropagationBackground)
		w.settle()
		w.equal("pods after deletion", w.pods(name), "[]")

		w.createJob("ttlSecondsAfterFinished: 60")
		w.advance(time.Minute)
		w.equal("jobs within the TTL", names(w, typed.Jobs), "[j]")
		w.settle()
		w.equal("jobs and pods after it", append(names(w, typed.Jobs), w.pods(name)...), "[]")
	})
}

func (w *world) createJob(spec string) {
	w.create(`{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: v1}]}}, %s}}`, spec)
}
