package cluster

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

func TestPodStartUp(t *testing.T) {
	const configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {k: v}}`
	for _, test := range []struct{ name, spec, after1s, after2s, remedy, finally string }{
		{"plain", ``, "Pending ContainerCreating", "Running ready", "", "Running ready"},
		{"probed", `containers: [{name: a, image: v1, readinessProbe: {tcpSocket: {port: 1}}}]`, "Running", "Running ready", "", "Running ready"},
		{"init and sidecar", `initContainers: [{name: i, image: v1}, {name: s, image: v1, restartPolicy: Always}]`, "Pending PodInitializing", "Running ready", "", "Running ready"},
		{"bad init image", `initContainers: [{name: i, image: bad}]`, "Pending PodInitializing", "Pending PodInitializing", "", "Pending PodInitializing"},
		{"bad registry", `containers: [{name: a, image: "r.invalid:5000/a"}]`, "Pending ContainerCreating", "Pending ErrImagePull", "", "Pending ImagePullBackOff"},
		{"missing volume", `volumes: [{name: v, configMap: {name: c}}]`, "Pending ContainerCreating", "Pending ContainerCreating", configMap, "Running ready"},
		{"optional volume", `volumes: [{name: v, secret: {secretName: s, optional: true}}]`, "Pending ContainerCreating", "Running ready", "", "Running ready"},
		{"missing env", `containers: [{name: a, image: v1, envFrom: [configMapRef: {name: c}]}]`, "Pending ContainerCreating", "Pending CreateContainerConfigError", configMap, "Running ready"},
		{"missing key", `containers: [{name: a, image: v1, env: [{name: E, valueFrom: {configMapKeyRef: {name: c, key: other}}}]}]`, "Pending ContainerCreating", "Pending CreateContainerConfigError", configMap, "Pending CreateContainerConfigError"},
		{"deadline", `activeDeadlineSeconds: 30`, "Pending ContainerCreating", "Running ready", "", "Failed"},
	} {
		t.Run(test.name, func(t *testing.T) {
			simulate(t, Options{BadImages: []string{"bad"}}, func(w *world) {
				w.createPod("p", test.spec)
				w.advance(time.Second)
				w.equal("after 1s", w.state("p"), test.after1s)
				w.advance(time.Second)
				w.equal("after 2s", w.state("p"), test.after2s)
				if test.remedy != "" {
					w.create("%s", test.remedy)
				}
				w.settle()
				w.equal("finally", w.state("p"), test.finally)
			})
		})
	}
}

func TestPodsGetAddressesOfTheirOwn(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.createPod("a", "")
		w.createPod("b", "")
		w.createPod("c", "hostNetwork: true")
		w.settle()
		w.equal("addresses", w.pods(func(p *corev1.Pod) string { return p.Status.PodIP }), "[192.0.2.3 198.18.0.1 198.18.0.2]")
	})
}

func TestReadinessFollowsGatesAndProbes(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.createPod("p", "readinessGates: [conditionType: example.com/open]")
		w.settle()
		w.equal("gated", w.state("p"), "Running")
		w.must(typed.SetPodCondition(w.Context(), w.API, w.getPod("p"), corev1.PodCondition{Type: "example.com/open", Status: corev1.ConditionTrue}))
		w.settle()
		w.equal("open", w.state("p"), "Running ready")

		w.must(w.SetReady(typed.Pods.Key(ns, "p"), false))
		w.equal("before the kubelet's turn", w.state("p"), "Running ready")
		w.settle()
		w.equal("probe failing", w.state("p"), "Running")
		w.must(w.SetReady(typed.Pods.Key(ns, "p"), true))
		w.settle()
		w.equal("probe passing", w.state("p"), "Running ready")
	})
}

func TestRestarts(t *testing.T) {
	crash := func(w *world) { w.must(w.CrashContainer(typed.Pods.Key(ns, "p"))) }
	setImage := func(image string) func(*world) {
		return func(w *world) { edit(w, typed.Pods, "p", func(p *corev1.Pod) { p.Spec.Containers[0].Image = image }) }
	}
	for _, test := range []struct {
		name, policy string
		act          func(*world)
		want         string
	}{
		{"crash", "Always", crash, "Running restarts=1 ready"},
		{"crash", "OnFailure", crash, "Running restarts=1 ready"},
		{"crash", "Never", crash, "Failed"},
		{"new image", "Never", setImage("v2"), "Running restarts=1 ready"},
		{"bad image", "Always", setImage("r.invalid/a"), "Running ImagePullBackOff"},
	} {
		t.Run(test.name+" "+test.policy, func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				w.createPod("p", "restartPolicy: "+test.policy)
				w.settle()
				test.act(w)
				w.advance(time.Second)
				w.equal("ready meanwhile", podstatus.Ready(w.getPod("p")), "false")
				w.settle()
				w.equal("state", w.state("p"), test.want)
			})
		})
	}
}

func TestAFinalizerKeepsOnlyTheObject(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.createPod("held", "")
		w.createPod("plain", "")
		edit(w, typed.Pods, "held", func(p *corev1.Pod) { p.Finalizers = []string{"example.com/hold"} })
		w.settle()
		w.kill("held")
		w.kill("plain")
		w.advance(time.Second / 2)
		w.equal("while stopping", w.state("plain"), "Running ready")
		w.advance(time.Second / 2)
		w.equal("pods", w.pods(name), "[held]")
		w.equal("state", w.state("held"), "Succeeded")
		edit(w, typed.Pods, "held", func(p *corev1.Pod) { p.Finalizers = nil })
		w.equal("pods", w.pods(name), "[]")
	})
}

func TestNodeLoss(t *testing.T) {
	lose := func(w *world) {
		w.createPod("p", "nodeName: node-a")
		w.createPod("tolerant", "nodeName: node-a, tolerations: [operator: Exists]")
		w.settle()
		w.events(name)
		w.must(w.LoseNode("node-a"))
		w.advance(49 * time.Second)
		w.equal("within the grace period", w.state("p"), "Running ready")
		w.advance(time.Second)
		w.equal("after it", w.state("p"), "Running")
		w.advance(299 * time.Second)
	}
	t.Run("brief", func(t *testing.T) {
		simulate(t, Options{}, func(w *world) {
			lose(w)
			w.must(w.RestoreNode("node-a"))
			w.settle()
			w.equal("events", w.events(name), "!p !tolerant")
			w.equal("taints", get(w, typed.Nodes, "node-a").Spec.Taints, "[]")
		})
	})
	t.Run("long", func(t *testing.T) {
		simulate(t, Options{}, func(w *world) {
			lose(w)
			w.settle()
			w.equal("events", w.events(name), "-p")
			w.equal("pods while it is lost", w.pods(name), "[p tolerant]")
			w.must(w.RestoreNode("node-a"))
			w.settle()
			w.equal("pods", w.pods(name), "[tolerant]")
		})
	})
	t.Run("for good", func(t *testing.T) {
		simulate(t, Options{}, func(w *world) {
			lose(w)
			remove(w, typed.Nodes, "node-a", metav1.DeletePropagationBackground)
			w.settle()
			w.equal("pods", w.pods(name), "[]")
		})
	})
}

func TestFailuresNameWhatIsMissing(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.equal("pod", w.SetReady(typed.Pods.Key(ns, "p"), false), "there is no pod default/p")
		w.equal("node", w.LoseNode("n"), "there is no Node n")
	})
}
