package cluster

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

func TestPropagationPolicies(t *testing.T) {
	left := func(w *world) string {
		return fmt.Sprint(len(names(w, typed.Deployments)), len(names(w, typed.ReplicaSets)), len(names(w, typed.Pods)))
	}
	for policy, want := range map[metav1.DeletionPropagation][2]string{
		metav1.DeletePropagationBackground: {"0 0 2", "0 0 0"},
		metav1.DeletePropagationForeground: {"1 1 2", "0 0 0"},
		metav1.DeletePropagationOrphan:     {"0 1 2", "0 1 2"},
	} {
		t.Run(string(policy), func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				w.create("%s", workload("Deployment", "replicas: 2"))
				w.settle()
				remove(w, typed.Deployments, "web", policy)
				w.advance(time.Millisecond)
				w.equal("deployments, replica sets and pods while pods stop", left(w), want[0])
				w.settle()
				w.equal("in the end", left(w), want[1])
			})
		})
	}
}

func TestOnlyObjectsWithNoOwnerLeftAreCollected(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		const lost = `{apiVersion: v1, kind: Secret, name: lost, uid: "1"}`
		live := `{apiVersion: v1, kind: Node, name: node-a, uid: ` + string(get(w, typed.Nodes, "node-a").UID) + `}`
		for name, owners := range map[string]string{
			"dangling":     lost,
			"namesake":     `{apiVersion: v1, kind: Node, name: node-a, uid: "2"}`,
			"shared":       lost + ", " + live,
			"unknown-kind": `{apiVersion: example.com/v1, kind: Thing, name: t, uid: "3"}`,
		} {
			w.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, ownerReferences: [%s]}}`, name, owners)
		}
		w.settle()
		w.equal("left", names(w, typed.ConfigMaps), "[shared unknown-kind]")
		w.equal("owners of the shared one", len(get(w, typed.ConfigMaps, "shared").OwnerReferences), "1")
	})
}

func TestANamespaceGoesAfterItsContents(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.create(`{apiVersion: v1, kind: Namespace, metadata: {name: team}}`)
		w.settle()
		w.create(`{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: team}, spec: {containers: [{name: a, image: v1}]}}`)
		w.settle()
		remove(w, typed.Namespaces, "team", metav1.DeletePropagationBackground)
		w.advance(time.Millisecond)
		w.equal("phase while the pod stops", get(w, typed.Namespaces, "team").Status.Phase, "Terminating")
		w.settle()
		w.equal("namespaces", names(w, typed.Namespaces), "[default kube-node-lease kube-public kube-system]")
	})
}

func TestDisruptionBudgetStatus(t *testing.T) {
	for limit, want := range map[string][3]string{
		"minAvailable: 2":   {"4 4 2 2", "4 3 2 1", "6 5 2 3"},
		"minAvailable: 60%": {"4 4 3 1", "4 3 3 0", "6 5 4 1"},
		"maxUnavailable: 1": {"4 4 3 1", "4 3 3 0", "6 5 5 0"},
	} {
		t.Run(limit, func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				check := func(want string) {
					w.Helper()
					w.settle()
					s := get(w, typed.Budgets, "web").Status
					w.equal("expected, healthy, desired, allowed", fmt.Sprint(s.ExpectedPods, s.CurrentHealthy, s.DesiredHealthy, s.DisruptionsAllowed), want)
				}
				w.create("%s", workload("Deployment", "replicas: 4"))
				w.create(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, %s}}`, limit)
				check(want[0])
				w.must(w.SetReady(typed.Pods.Key(ns, w.pods(name)[0]), false))
				check(want[1])
				edit(w, typed.Deployments, "web", func(d *appsv1.Deployment) { *d.Spec.Replicas = 6 })
				check(want[2])
			})
		})
	}
}

func TestOrphansAreAdoptedAndStrangersReleased(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.createPod("orphan", "")
		w.create("%s", workload("ReplicaSet", "replicas: 1"))
		w.settle()
		w.equal("pods", w.pods(name), "[orphan]")
		edit(w, typed.Pods, "orphan", func(p *corev1.Pod) { p.Labels = nil })
		w.settle()
		w.equal("owners", w.pods(func(p *corev1.Pod) string { return fmt.Sprint(len(p.OwnerReferences)) }), "[0 1]")
	})
}
