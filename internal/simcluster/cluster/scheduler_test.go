package cluster

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

const (
	byZone = `{labelSelector: {matchLabels: {app: web}}, topologyKey: topology.kubernetes.io/zone}`
	apart  = `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [` + byZone + `]}}`

	claimSpec = `accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}`
	usesClaim = `volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]`
)

// placement is the pod's node, or why it has none.
func placement(pod *corev1.Pod) string {
	if pod.Spec.NodeName != "" {
		return pod.Spec.NodeName
	}
	message, _, _ := strings.Cut(podstatus.Condition(&pod.Status, corev1.PodScheduled).Message, " preemption:")
	return strings.TrimPrefix(message, "0/3 nodes are available: ")
}

func at(minor, patch int) Options {
	return Options{Options: apiserver.Options{Version: kinds.Version{Minor: minor, Patch: patch}}}
}

func (w *world) createClaim(spec string) {
	w.create(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {%s, %s}}`, claimSpec, spec)
}

func TestPlacementOfFourLikePods(t *testing.T) {
	for _, test := range []struct{ name, spec, want string }{
		{"spread", ``, "[node-a node-a node-b node-c]"},
		{"selector", `nodeSelector: {topology.kubernetes.io/zone: zone-b}`, "[node-b node-b node-b node-b]"},
		{"preference", `affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1,
			preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-c]}]}}]}}`, "[node-c node-c node-c node-c]"},
		{"affinity", `affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [` + byZone + `]}}`, "[node-a node-a node-a node-a]"},
		{"anti-affinity", apart, "[3 node(s) didn't match pod anti-affinity rules. node-a node-b node-c]"},
		{"cpu", `containers: [{name: a, image: v1, resources: {requests: {cpu: 40k}}}]`, "[3 Insufficient cpu. node-a node-b node-c]"},
		{"any device", `containers: [{name: a, image: v1, resources: {limits: {example.com/gpu: 8}}}]`, "[node-a node-a node-b node-c]"},
		{"host port", `containers: [{name: a, image: v1, ports: [{containerPort: 80, hostPort: 80}]}]`,
			"[3 node(s) didn't have free ports for the requested pod ports. node-a node-b node-c]"},
		{"skew", `topologySpreadConstraints: [{maxSkew: 1, minDomains: 4, whenUnsatisfiable: DoNotSchedule, ` + byZone[1:] + `]`,
			"[3 node(s) didn't match pod topology spread constraints. node-a node-b node-c]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				for i := range 4 {
					w.createPod(fmt.Sprint("p", i), test.spec)
				}
				w.settle()
				w.equal("placements", w.pods(placement), test.want)
			})
		})
	}
}

func TestAPendingPodIsPlacedOnceItCanBe(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		edit(w, typed.Nodes, "node-a", func(n *corev1.Node) { n.Spec.Unschedulable = true })
		edit(w, typed.Nodes, "node-b", func(n *corev1.Node) { n.Spec.Taints = []corev1.Taint{{Key: "k", Value: "v", Effect: "NoSchedule"}} })
		w.createPod("first", apart)
		w.createPod("second", "schedulingGates: [name: wait]")
		w.settle()
		w.equal("gated", w.pods(node), "[ node-c]")

		edit(w, typed.Pods, "second", func(p *corev1.Pod) { p.Spec.SchedulingGates = nil })
		w.settle()
		w.equal("message", podstatus.Condition(&w.getPod("second").Status, corev1.PodScheduled).Message,
			"0/3 nodes are available: 1 node(s) didn't satisfy existing pods anti-affinity rules, 1 node(s) had untolerated taint {k: v}, 1 node(s) were unschedulable. "+
				"preemption: 0/3 nodes are available: 1 No preemption victims found for incoming pod, 2 Preemption is not helpful for scheduling.")
		w.kill("first")
		w.settle()
		w.equal("placements", w.pods(placement), "[node-c]")
	})
}

func TestOtherSchedulersAreUnmodelled(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.createPod("p", "schedulerName: volcano")
		w.settle()
		w.equal("unmodelled", w.unmodelled, `[the scheduler "volcano"]`)
		w.unmodelled = nil
	})
}

func TestAVolumeTiesPodsToItsZone(t *testing.T) {
	for minor, conflict := range map[int]string{32: "had volume node affinity conflict", 33: "didn't match PersistentVolume's node affinity"} {
		simulate(t, at(minor, 0), func(w *world) {
			w.createClaim("")
			w.settle()
			w.equal("volumes before any pod", names(w, typed.Volumes), "[]")
			w.createPod("p", usesClaim+", nodeSelector: {kubernetes.io/hostname: node-b}")
			w.createPod("q", usesClaim)
			w.createPod("r", usesClaim+", nodeSelector: {kubernetes.io/hostname: node-c}")
			w.settle()
			w.equal("placements", w.pods(node), "[ node-b node-b]")
			if why := placement(w.getPod("r")); !strings.Contains(why, "1 node(s) "+conflict) {
				w.Errorf("1.%d: r is pending because %q", minor, why)
			}
		})
	}
}

func TestClaimsFindTheirVolumes(t *testing.T) {
	const inZoneC = `{key: topology.kubernetes.io/zone, values: [zone-c]`
	class := func(fields string) string {
		return `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: mine}, ` + fields + `}`
	}
	const premade = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: premade}, spec: {storageClassName: mine, capacity: {storage: 2Gi},
  accessModes: [ReadWriteOnce], local: {path: /d}, nodeAffinity: {required: {nodeSelectorTerms: [matchExpressions: [` + inZoneC + `, operator: In}]]}}}}`
	const local = `provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer`
	for _, test := range []struct{ name, storage, want, left string }{
		{"immediate", class(`provisioner: p, allowedTopologies: [matchLabelExpressions: [` + inZoneC + `}]]`), "node-c", "[]"},
		{"delayed", class(`provisioner: p, volumeBindingMode: WaitForFirstConsumer, allowedTopologies: [matchLabelExpressions: [` + inZoneC + `}]]`), "node-c", "[]"},
		{"pre-made", premade, "node-c", "[Released]"},
		{"pre-made and delayed", class(local) + "\n---\n" + premade, "node-c", "[Released]"},
		{"none to be had", class(local), "3 node(s) didn't find available persistent volumes to bind.", "[]"},
		{"no provisioner", class(`provisioner: kubernetes.io/no-provisioner`), "pod has unbound immediate PersistentVolumeClaims.", "[]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				w.createPod("p", usesClaim)
				w.settle()
				w.equal("without the claim", w.pods(placement), `[persistentvolumeclaim "data" not found.]`)
				w.createClaim("storageClassName: mine")
				w.create("%s", test.storage)
				w.settle()
				w.equal("placement", placement(w.getPod("p")), test.want)

				remove(w, typed.Claims, "data", metav1.DeletePropagationBackground)
				w.settle()
				w.equal("claims kept for the pod", len(names(w, typed.Claims)) == 1, fmt.Sprint(test.want == "node-c"))
				w.kill("p")
				w.settle()
				var phases []corev1.PersistentVolumePhase
				for _, v := range typed.Volumes.List(w.API, "") {
					phases = append(phases, v.Status.Phase)
				}
				w.equal("claims left", names(w, typed.Claims), "[]")
				w.equal("volumes left", phases, test.left)
			})
		})
	}
}

func TestPodsThatAvoidEachOtherGetVolumesApart(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		for _, name := range []string{"p", "q", "r"} {
			w.createPod(name, apart+`, volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {`+claimSpec+`}}}}]`)
		}
		w.settle()
		w.equal("placements", w.pods(placement), "[node-a node-b node-c]")
		remove(w, typed.Pods, "q", metav1.DeletePropagationForeground)
		w.settle()
		w.equal("claims", names(w, typed.Claims), "[p-v r-v]")
	})
}
